import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

export type ServerName = 'mariadb' | 'redis';

export const SERVERS = {
  mariadb: {
    title: 'MariaDB',
    program: 'mariadbd',
    apt: 'mariadb-server-core',
    brew: 'mariadb',
    setting: 'DATABASE_URL',
  },
  redis: { title: 'Redis', program: 'redis-server', apt: 'redis-server', brew: 'redis', setting: 'REDIS_URL' },
} as const satisfies Record<ServerName, object>;

/** What can be installed: the servers, and the browser that only the tests need. */
export const PROGRAMS = {
  ...SERVERS,
  chromium: { title: 'Chromium', program: 'chromium', apt: 'chromium', brew: 'chromium', setting: 'TEST_CHROMIUM' },
} as const;
export type ProgramName = keyof typeof PROGRAMS;

/** Where packages put servers, and which an ordinary user's PATH often lacks. */
const USUAL_FOLDERS = [
  '/usr/sbin',
  '/usr/libexec',
  '/usr/local/sbin',
  '/usr/local/bin',
  '/opt/homebrew/bin',
  '/home/linuxbrew/.linuxbrew/bin',
];

export function programFolders(): string[] {
  return [...(process.env.PATH ?? '').split(delimiter).filter(isAbsolute), ...USUAL_FOLDERS];
}

export function findProgram(name: string, folders = programFolders()): string | undefined {
  return folders.map((folder) => join(folder, name)).find(isProgram);
}

export function serverProgram(name: ServerName): string {
  const { title, program } = SERVERS[name];
  const path = findProgram(program);
  if (!path) throw new Error(`${title} is not installed: ${program} is neither on PATH nor in the usual folders.`);
  return path;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
