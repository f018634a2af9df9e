import { programInVersion } from './lib/conda.mjs';
import { run } from './lib/run.mjs';
import { setUpWithServers } from './lib/set-up.mjs';

await setUpWithServers();
// Only now, because it needs a package that the line above may have installed.
const { MYSQL_VERSION, NODE_VERSION } = await import('../test/compose/compose-file.mjs');
const mysqld = await programInVersion({ program: 'mysqld', version: MYSQL_VERSION, condaPackage: 'mysql-server' });
const node = await programInVersion({ program: 'node', version: NODE_VERSION, condaPackage: 'nodejs' });
await run(node, ['test/compose/main.mjs', mysqld]);
