import { migrate } from '../../platform/database/data-source.js';
import { createLog } from '../../platform/log.js';
import { findServers } from '../runtime/data-folder.js';
import { Lifetime } from '../runtime/lifetime.js';
import { loadSettings } from '../runtime/settings.js';

export async function migrateDatabase(): Promise<void> {
  const settings = loadSettings();
  const log = await createLog('error', process.stderr);
  await Lifetime.run(log, async (lifetime) => {
    const ran = await migrate((await findServers(settings, lifetime, log)).DATABASE_URL);
    process.stdout.write(ran.length === 0 ? 'The database is up to date.\n' : `Ran ${ran.join(', ')}.\n`);
  });
}
