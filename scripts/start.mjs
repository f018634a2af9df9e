import { MAIN } from './lib/dist.mjs';
import { runNode } from './lib/run.mjs';
import { setUp } from './lib/set-up.mjs';

await setUp();
await runNode([MAIN, 'up', ...process.argv.slice(2)]);
