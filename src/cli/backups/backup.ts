import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Clock } from '../../clock/clock.js';
import { takeBackup } from '../../operations/backup/take-backup.js';
import { createLog } from '../../platform/log.js';
import { findServers } from '../runtime/data-folder.js';
import { Lifetime } from '../runtime/lifetime.js';
import { print, printable, type OutputOptions } from '../runtime/output.js';
import { loadSettings } from '../runtime/settings.js';

export async function backup(named: string | undefined, flags: OutputOptions): Promise<void> {
  const settings = loadSettings();
  const file = choosePath(named ?? '.');
  const log = await createLog('error', process.stderr);
  await Lifetime.run(log, async (lifetime) => {
    const { DATABASE_URL } = await findServers(settings, lifetime, log);
    const { takenAt, rows } = await takeBackup(DATABASE_URL, file, lifetime.signal);
    print(
      flags,
      { file, taken_at: takenAt, rows },
      `Wrote ${rows} rows to ${printable(file)}.\n` +
        "It does not hold SECRET_KEY, which a restore needs, nor the hosts' journals and paper books.",
    );
  });
}

function choosePath(named: string): string {
  const isFolder = named.endsWith('/') || statSync(named, { throwIfNoEntry: false })?.isDirectory();
  const time = Clock.now()
    .toISOString()
    .replace(/[-:]|\.\d+/g, '');
  const path = resolve(isFolder ? join(named, `fillgate-${time}.backup.gz`) : named);
  if (!existsSync(dirname(path))) throw new Error(`There is no folder ${dirname(path)}.`);
  if (existsSync(path)) throw new Error(`${path} exists already, and a backup replaces nothing.`);
  return path;
}
