import { resolve } from 'node:path';
import type { Logger } from 'pino';
import { DATABASE, initialiseIfNew } from './mariadb-init.js';
import { type PrivateServer, runningServerUrl, type ServerKind, startPrivateServer } from './private-server.js';
import type { ServerFiles } from './server-files.js';

/** The options that the first initialisation and every start share. */
function options({ runFolder, socket }: ServerFiles): string[] {
  return [
    '--no-defaults', // Only heeded as the first.
    ...(process.getuid?.() === 0 ? ['--user=root'] : []),
    '--skip-networking',
    `--socket=${socket}`,
    `--pid-file=${runFolder}/pid`,
    // At start MariaDB deletes the temporary tables that it finds, another server's included.
    `--tmpdir=${runFolder}`,
    '--character-set-server=utf8mb4',
    // A request is acknowledged once it is committed, so a commit must be on disk.
    '--innodb-flush-log-at-trx-commit=1',
    // Taken only as the tables grow.
    '--innodb-buffer-pool-size=256M',
    '--innodb-log-file-size=32M',
    // Only system and temporary tables use these two, which default to 128M each.
    '--key-buffer-size=1M',
    '--aria-pagecache-buffer-size=8M',
    '--max-connections=300',
    // The default adds a line for every dropped connection, to a log that nothing rotates.
    '--log-warnings=1',
  ];
}

const MARIADB: ServerKind = {
  name: 'mariadb',
  greeting: '', // The server speaks first.
  url: (socket) => `mysql://root@localhost/${DATABASE}?socketPath=${encodeURIComponent(socket)}`,
  args: (dataDir, files) => [...options(files), `--datadir=${resolve(dataDir, 'mariadb')}`],
  prepare: (dataDir, files, log) => initialiseIfNew(resolve(dataDir, 'mariadb'), options(files), log),
};

export function startMariaDb(dataDir: string, log: Logger): Promise<PrivateServer> {
  return startPrivateServer(MARIADB, dataDir, log);
}

/** For other commands while `up` runs. */
export function runningMariaDbUrl(dataDir: string): Promise<string | undefined> {
  return runningServerUrl(MARIADB, dataDir);
}
