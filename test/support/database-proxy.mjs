import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Stands between the gateway and MySQL on loopback, so that a test can break the link and leave the server up. */
export async function startDatabaseProxy(databaseUrl) {
  const url = new URL(databaseUrl);
  const socketPath = url.searchParams.get('socketPath');
  const target = socketPath ? { path: socketPath } : { host: url.hostname, port: Number(url.port || 3306) };

  /** Each open socket, and the one that it feeds. */
  const links = new Map();
  let state = 'open';

  function link(from, to) {
    links.set(from, to);
    from
      .on('error', () => {})
      .on('close', () => {
        links.delete(from);
        to.destroySoon();
      });
    if (state === 'open') from.pipe(to);
  }

  function become(next) {
    state = next;
    for (const [from, to] of links) {
      from.unpipe(to);
      if (next === 'open') from.pipe(to);
      if (next === 'cut') from.destroy();
    }
  }

  const server = createServer({ noDelay: true }, (client) => {
    if (state === 'cut') return client.resetAndDestroy();
    const upstream = connect({ ...target, noDelay: true });
    link(client, upstream);
    link(upstream, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  url.host = `127.0.0.1:${server.address().port}`;
  url.searchParams.delete('socketPath');
  return {
    url: url.href,
    /** Closes every connection and refuses new ones, like a server that has died. */
    cut: () => become('cut'),
    /** Connections stay open and nothing passes. As with TCP, what was held up arrives after `restore`. */
    blackHole: () => become('black-hole'),
    restore: () => become('open'),
    async stop() {
      become('cut');
      await once(server.close(), 'close');
    },
  };
}
