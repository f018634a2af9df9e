import { runNode } from './lib/run.mjs';
import { setUpWithServers } from './lib/set-up.mjs';

await setUpWithServers();
await runNode(['test/chaos/main.mjs', ...process.argv.slice(2)]);
