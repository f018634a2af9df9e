import type { Logger } from 'pino';
import { type PrivateServer, runningServerUrl, type ServerKind, startPrivateServer } from './private-server.js';

const REDIS: ServerKind = {
  name: 'redis',
  greeting: 'PING\r\n',
  url: (socket) => `redis://localhost?path=${encodeURIComponent(socket)}`,
  args: (_dataDir, { socket, runFolder }) =>
    Object.entries({
      port: '0',
      unixsocket: socket,
      unixsocketperm: '700',
      dir: runFolder,
      // MySQL is the record, so there is nothing here to keep.
      save: '',
      appendonly: 'no',
      // BullMQ's keys refer to each other, and losing some of them is worse than losing all.
      'maxmemory-policy': 'noeviction',
    }).flatMap(([option, value]) => [`--${option}`, value]),
};

export function startRedis(dataDir: string, log: Logger): Promise<PrivateServer> {
  return startPrivateServer(REDIS, dataDir, log);
}

/** For other commands while `up` runs. */
export function runningRedisUrl(dataDir: string): Promise<string | undefined> {
  return runningServerUrl(REDIS, dataDir);
}
