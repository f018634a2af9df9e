import { runNode } from './lib/run.mjs';
import { setUpWithServers } from './lib/set-up.mjs';

const args = process.argv.slice(2);
// Only the end-to-end tests open a browser.
await setUpWithServers({ browser: !args.includes('--project') || args.includes('e2e') });
await runNode(['node_modules/vitest/vitest.mjs', 'run', ...args]);
