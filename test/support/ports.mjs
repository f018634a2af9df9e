import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { eventually } from './eventually.mjs';

const handedOut = new Set();

/** Below the range that the system gives to outgoing connections, one of which could take it during a restart. */
export function freePort() {
  return eventually(async () => {
    const port = randomInt(15_000, 32_000);
    if (handedOut.has(port)) throw new Error(`Port ${port} is spoken for`);
    handedOut.add(port);
    const server = createServer();
    await once(server.listen(port, '127.0.0.1'), 'listening');
    await once(server.close(), 'close');
    return port;
  });
}
