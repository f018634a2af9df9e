import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** A TCP proxy on loopback in front of `target`, which is what `net.connect` takes. Bytes always keep their order. */
export async function startLink(target) {
  const sockets = new Set();
  let isCut = false;
  let delayMs = 0;
  let trap;
  let stalled;

  function waitFor(chunk) {
    if (!trap?.pattern.test(chunk.toString('latin1'))) return delayMs > 0 ? sleep(delayMs) : stalled;
    const { caught } = trap;
    trap = undefined;
    return new Promise((release) => caught(release));
  }

  function forward(from, to) {
    let line = Promise.resolve();
    const inTurn = (wait, act) => (line = line.then(() => wait).then(act));
    sockets.add(from);
    from.on('error', () => {});
    from.on('data', (chunk) => inTurn(waitFor(chunk), () => to.write(chunk)));
    from.on('close', () => {
      sockets.delete(from);
      inTurn(undefined, () => to.destroySoon());
    });
  }

  function cut() {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  }

  const server = createServer({ noDelay: true }, (client) => {
    if (isCut) return client.resetAndDestroy();
    const upstream = connect({ ...target, noDelay: true });
    forward(client, upstream);
    forward(upstream, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    address: `127.0.0.1:${server.address().port}`,
    /** Drops what is on its way, closes every connection and refuses new ones. */
    cut,
    /** In each direction. */
    delay: (ms) => void (delayMs = ms),
    /** Lets nothing new through for that long. */
    stall: (ms) => void (stalled = sleep(ms)),
    restore() {
      isCut = false;
      delayMs = 0;
    },
    /** Holds up the next bytes that match, and only their connection. Resolves with the function that lets them go. */
    hold: (pattern) => new Promise((caught) => (trap = { pattern, caught })),
    async stop() {
      cut();
      await once(server.close(), 'close');
    },
  };
}
