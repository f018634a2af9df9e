/** The data source for TypeORM's own command line: see "Changing it" in docs/architecture.md. */
import { loadSettings } from './src/cli/runtime/settings.js';
import { ENTITIES } from './src/gateway/entities.js';
import { createDataSource } from './src/platform/database/data-source.js';

const { DATABASE_URL } = loadSettings();
if (!DATABASE_URL) throw new Error('Set DATABASE_URL to the database that TypeORM is to work on.');

const probe = await createDataSource(DATABASE_URL, []).initialize();
const [server] = await probe.query<{ version: string }[]>('SELECT VERSION() AS version').finally(() => probe.destroy());

export default createDataSource(DATABASE_URL, ENTITIES, server?.version.includes('MariaDB') ? 'mariadb' : 'mysql');
