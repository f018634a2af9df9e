import { spawnSync } from 'node:child_process';
import { windowsPrograms } from './lib/conda.mjs';
import { runNode } from './lib/run.mjs';
import { setUpWithServers } from './lib/set-up.mjs';

if (spawnSync('wine', ['--version']).error) {
  console.error('This needs 64-bit Wine. On Debian: sudo apt-get install --no-install-recommends wine wine64');
  process.exit(1);
}
await setUpWithServers();
await runNode(['test/windows/main.mjs', await windowsPrograms(['python=3.12', 'pip', 'nodejs=22'])]);
