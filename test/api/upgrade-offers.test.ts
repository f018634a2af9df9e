/** `curl --http2` and Java's client offer HTTP/2 on every call to an http:// address. */
import { once } from 'node:events';
import { Agent, request, type OutgoingHttpHeaders } from 'node:http';
import { afterAll, expect, it } from 'vitest';
import { parsePairing } from '../../dist/protocol/pairing.js';
import { createHook } from '../hooks/hook-client.mjs';
import { openStream } from '../stream/socket.mjs';
import { useStack } from '../support/index.js';
import { BUY } from './samples.js';

const stack = await useStack({ env: { METRICS_TOKEN: 'a-token-for-the-metrics' } });
const H2C = { Connection: 'Upgrade, HTTP2-Settings', Upgrade: 'h2c', 'HTTP2-Settings': 'AAMAAABkAAQCAAAAAAIAAAAA' };
const WEBSOCKET = {
  Connection: 'Upgrade',
  Upgrade: 'websocket',
  'Sec-WebSocket-Version': 13,
  'Sec-WebSocket-Key': 'dGhlIHNhbXBsZSBub25jZQ==',
};
const agent = new Agent({ keepAlive: true, maxSockets: 1 });
afterAll(() => agent.destroy());

interface Sending {
  headers?: OutgoingHttpHeaders;
  chunked?: boolean;
  /** The body leaves only once the gateway has read the headers. */
  late?: boolean;
  url?: string;
}

async function call(route: string, body?: object, { headers, chunked, late, url = stack.url }: Sending = {}) {
  const [method, path] = route.split(' ');
  const text = body ? JSON.stringify(body) : '';
  const sent = request(url + path, {
    method,
    agent,
    headers: {
      Authorization: `Bearer ${stack.key}`,
      'Content-Type': 'application/json',
      ...H2C,
      ...headers,
      ...(chunked ? { 'Transfer-Encoding': 'chunked' } : { 'Content-Length': text.length }),
      ...(late && { Expect: '100-continue' }),
    },
  });
  if (late) await once(sent, 'continue');
  sent.write(text.slice(0, 9));
  const [response] = await once(sent.end(text.slice(9)), 'response');
  const answer = Buffer.concat(await response.toArray()).toString();
  const isJson = response.headers['content-type']?.includes('json');
  return { status: response.statusCode, body: isJson ? JSON.parse(answer) : answer, reused: sent.reusedSocket };
}

it.each<[string, Sending]>([
  ['with its headers', {}],
  ['in chunks', { chunked: true }],
  ['later', { late: true }],
  ['later and in chunks', { late: true, chunked: true }],
  ['with an offer of TLS', { headers: { Connection: 'Upgrade', Upgrade: 'TLS/1.2' } }],
  ['with an offer of a WebSocket', { headers: WEBSOCKET }],
])('trades and engages the kill switch over one connection, when the body comes %s', async (_, sending) => {
  const account = await stack.paperAccount();
  const path = `/v1/accounts/${account.id}`;
  const { body: order } = await call(`POST ${path}/orders`, BUY, sending);
  expect(await account.settled(order.request)).toMatchObject({ state: 'completed', result: { volume: 0.1 } });
  expect(await call(`GET ${path}/positions`)).toMatchObject({ status: 200, body: [{ volume: 0.1 }], reused: true });
  expect(await call(`POST ${path}/kill-switch`, {}, sending)).toMatchObject({ status: 200, reused: true });
  expect(await account.positions()).toEqual([]);
  expect(await account.sends()).toBe(2);
});

it('serves MCP', async () => {
  const { id } = await stack.paperAccount();
  const params = { name: 'place_order', arguments: { account: id, ...BUY, idempotency_key: 'h2c' } };
  const { body } = await call('POST /mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params });
  expect(JSON.stringify(body.result.structuredContent)).toContain('Bought 0.1 lots at 1.1001.');
});

it('serves OAuth', async () => {
  const { body: server } = await call('GET /.well-known/oauth-authorization-server');
  const client = { redirect_uris: ['http://127.0.0.1:9/back'], token_endpoint_auth_method: 'none' };
  const registered = await call(`POST ${new URL(server.registration_endpoint).pathname}`, client, { late: true });
  expect(registered).toMatchObject({ status: 201, body: client });
});

it('takes an alert', async () => {
  const account = await stack.paperAccount();
  const hook = await createHook(stack, { targets: [account] });
  const alert = { action: 'open', symbol: 'EURUSD', side: 'buy', lots: 0.2 };
  await hook.outcome((await call(`POST ${hook.path}`, alert, { chunked: true })).body.alert);
  expect(await account.positions()).toMatchObject([{ volume: 0.2 }]);
});

it('serves the pages, the health check and the metrics, and refuses as usual', async () => {
  const status = async (route: string, headers = {}) => (await call(route, undefined, { headers })).status;
  expect(await status('GET /app/')).toBe(200);
  expect(await status('GET /health/ready', WEBSOCKET)).toBe(200);
  expect(await status('GET /metrics', { Authorization: 'Bearer a-token-for-the-metrics' })).toBe(200);
  expect(await status('GET /v1/accounts', { Authorization: 'Bearer fg_wrong' })).toBe(401);
  expect((await call('POST /v1/accounts', { name: 'x'.repeat(70_000) })).status).toBe(413);
});

it('opens the stream for a WebSocket only', async () => {
  const { id } = await stack.paperAccount();
  expect(await call(`GET /v1/accounts/${id}/stream`)).toMatchObject({
    status: 426,
    body: { error: 'upgrade_required' },
  });
  const { socket, frames } = await openStream(stack.url, stack.key, id);
  expect(frames[0]).toEqual({ type: 'subscribed', account: id });
  socket.close();
});

it('is told by a terminal host what that is, as a call without the offer would be', async () => {
  const url = parsePairing(stack.host.pairing).url.replace(/^ws/, 'http').replace(/\/$/, '');
  expect(await call('GET /', undefined, { url })).toMatchObject({ status: 426, body: { error: 'websocket_required' } });
});
