import { Redis } from 'ioredis';
import { pino } from 'pino';
import { startRedis } from '../../dist/cli/servers/redis.js';

/** A private Redis that a test can take away. It comes back empty, at the same URL. */
export async function startTestRedis(scratchPath) {
  const log = pino({ level: 'warn' });
  let server = await startRedis(scratchPath, log);
  const { url } = server;

  async function command(name, ...args) {
    const client = new Redis(url, { lazyConnect: true, retryStrategy: null });
    client.on('error', () => {}); // The rejection says it too.
    try {
      await client.connect();
      return await client.call(name, ...args);
    } finally {
      client.disconnect();
    }
  }

  return {
    url,
    command,
    flush: () => command('FLUSHALL'),
    async stop() {
      await server?.stop();
      server = undefined;
    },
    async start() {
      server ??= await startRedis(scratchPath, log);
    },
  };
}
