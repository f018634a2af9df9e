import { runNode } from './lib/run.mjs';
import { setUpWithServers } from './lib/set-up.mjs';

await setUpWithServers({ browser: true });
await runNode(['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)]);
