/** Load from callers who have no credential, for a gateway on loopback. All of it stops by itself. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { connect } from 'node:net';

const LONGEST_MS = 60_000;

const hex = (length) => randomBytes(length / 2).toString('hex');
const bearer = (secret) => ({ path: '/v1/identity', headers: { authorization: `Bearer ${secret}` } });
const FROM_A_PAGE = { 'x-requested-with': 'test' };

/** Each makes a call that no earlier one was like. */
export const STRANGERS = {
  hook: () => ({ method: 'POST', path: `/t/hk_${hex(26)}/whk_${hex(64)}`, body: '{}' }),
  key: () => bearer(`fg_${hex(64)}`),
  operatorKey: () => bearer(`fgo_${hex(64)}`),
  token: () => bearer(hex(44).slice(1)),
  mcp: () => ({ ...bearer(`fg_${hex(64)}`), method: 'POST', path: '/mcp', body: '{}' }),
  cookie: () => ({ path: '/v1/identity', headers: { ...FROM_A_PAGE, cookie: `fillgate_session=${hex(64)}` } }),
  stream: () => ({
    path: '/v1/accounts/acc_1/stream',
    headers: { authorization: `Bearer fgo_${hex(64)}`, connection: 'upgrade', upgrade: 'websocket' },
  }),
  link: () => ({ method: 'POST', path: '/v1/links/read', headers: FROM_A_PAGE, body: `{"token":"${hex(64)}"}` }),
  oauth: () => ({
    method: 'POST',
    path: '/oauth/token',
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
    body: `grant_type=refresh_token&client_id=${hex(20)}&refresh_token=${hex(40)}`,
  }),
  board: () => ({ path: `/v1/public/competitions/c${hex(10)}` }),
  health: () => ({ path: '/health/ready' }),
};

function addressOf(url) {
  const { hostname: host, port } = new URL(url);
  if (host !== '127.0.0.1') throw new Error('Load goes to loopback only.');
  return { host, port: Number(port) };
}

/** Each connection makes one call after another. `statuses` counts the answers so far, and `stop` waits for the last. */
export function flood(url, nextCall, connections) {
  const address = addressOf(url);
  const agent = new Agent({ keepAlive: true });
  const statuses = {};
  let untilMs = performance.now() + LONGEST_MS;

  const call = ({ body, ...options }) =>
    new Promise((resolve) => {
      request({ ...address, ...options, agent, signal: AbortSignal.timeout(LONGEST_MS) }, (response) =>
        response.resume().on('close', () => resolve(response.statusCode)),
      )
        .on('error', () => resolve('none'))
        .end(body);
    });
  const callers = Array.from({ length: connections }, async (_, nth) => {
    while (performance.now() < untilMs) {
      const status = await call(nextCall(nth));
      statuses[status] = (statuses[status] ?? 0) + 1;
    }
  });

  return {
    statuses,
    answered: () => Object.values(statuses).reduce((sum, count) => sum + count, 0),
    async stop() {
      untilMs = 0;
      await Promise.all(callers);
      agent.destroy();
    },
  };
}

/** Posts whose bodies never come. Resolves with the function that hangs up. */
export async function unfinishedPosts(url, path, count, headers = '') {
  const sockets = Array.from({ length: count }, () => connect(addressOf(url)).on('error', () => {}));
  for (const socket of sockets) {
    socket.setTimeout(LONGEST_MS, () => socket.destroy());
    socket.write(`POST ${path} HTTP/1.1\r\nHost: a\r\nContent-Length: 100\r\nExpect: 100-continue\r\n${headers}\r\n`);
  }
  // Node answers "100 Continue" as it takes a request up.
  await Promise.all(sockets.map((socket) => once(socket, 'data')));
  return () => sockets.forEach((socket) => socket.destroy());
}
