/** Real clients, and the protocol around the tools. */
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as V1Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as V1Transport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { BUY } from '../api/samples.js';
import { apiClient, useStack } from '../support/index.js';

const run = promisify(execFile);
const stack = await useStack({ env: { PUBLIC_URL: 'https://trade.example.com' } });
const endpoint = new URL('/mcp', stack.url);
const authorization = `Bearer ${stack.key}`;
const INFO = { name: 'test', version: '1' };
const PING = { jsonrpc: '2.0', id: 1, method: 'ping' };

async function connect(client, Transport, era: string) {
  const transport = new Transport(endpoint, { requestInit: { headers: { authorization } } });
  await client.connect(transport);
  onTestFinished(() => client.close());
  expect(transport.protocolVersion).toBe(era);
  expect(client.getInstructions()).toContain('can place');
  return client;
}

async function curl(method: string, params?: object) {
  const { stdout } = await run('curl', [
    '-s',
    '--noproxy',
    '*',
    endpoint.href,
    '-H',
    `Authorization: ${authorization}`,
    '-H',
    'Content-Type: application/json',
    '-d',
    JSON.stringify({ ...PING, method, params }),
  ]);
  return JSON.parse(stdout).result;
}

const v2 = (mode) => new Client(INFO, { versionNegotiation: { mode } });

it.each([
  ['the v1 client', () => connect(new V1Client(INFO), V1Transport, '2025-11-25')],
  ['the v2 client in the legacy era', () => connect(new Client(INFO), StreamableHTTPClientTransport, '2025-11-25')],
  ['the v2 client in the modern era', () => connect(v2('auto'), StreamableHTTPClientTransport, '2026-07-28')],
  ['curl', () => ({ listTools: () => curl('tools/list'), callTool: (call) => curl('tools/call', call) })],
])('%s lists tools, trades, and can read a refusal', async (_, open) => {
  const [client, account] = [await open(), await stack.paperAccount()];
  const call = (name: string, args: object) => client.callTool({ name, arguments: { account: account.id, ...args } });
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('place_order');

  const placed = await call('place_order', { ...BUY, idempotency_key: 'open' });
  expect(placed).toMatchObject({ isError: false, structuredContent: { status: 200, body: { state: 'completed' } } });
  expect(JSON.parse(placed.content[0].text)).toEqual(placed.structuredContent);
  const [{ ticket }] = (await call('list_positions', {})).structuredContent.body;
  await call('close_position', { position: String(ticket), idempotency_key: 'close' });
  expect([await account.positions(), await account.sends()]).toEqual([[], 2]);

  expect(await call('place_order', { ...BUY, volume: -1, idempotency_key: 'bad' })).toMatchObject({
    isError: true,
    structuredContent: { status: 422, retry_after: null, body: { error: 'invalid_request' } },
  });
});

it.each([
  ['legacy', '2025-11-25'],
  ['auto', '2026-07-28'],
])('a client in %s mode finds and reads the views', async (mode, era) => {
  const client = await connect(v2(mode), StreamableHTTPClientTransport, era);
  const mimeType = 'text/html;profile=mcp-app';
  expect(client.getServerCapabilities().extensions).toEqual({
    'io.modelcontextprotocol/ui': { mimeTypes: [mimeType] },
  });
  const withView = (await client.listTools()).tools.filter(({ _meta }) => _meta);
  expect(withView.map(({ name }) => name).sort()).toEqual(['get_overview', 'get_performance', 'open_trade']);
  const uris = withView.map(({ _meta }) => _meta.ui.resourceUri);
  expect((await client.listResources()).resources.map(({ uri }) => uri).sort()).toEqual(uris.sort());
  expect((await client.listResourceTemplates()).resourceTemplates).toEqual([]);

  for (const uri of [...uris, 'ui://fillgate/trade-00000000']) {
    const { contents } = await client.readResource({ uri });
    const text = expect.stringMatching(/^<!doctype html>/);
    expect(contents).toEqual([{ uri, mimeType, text, _meta: { ui: { prefersBorder: true } } }]);
    expect(contents[0].text.length).toBeLessThan(50_000);
  }
  await expect(client.readResource({ uri: 'ui://fillgate/../package-0' })).rejects.toThrow('No view has this address');
});

describe('the endpoint', () => {
  const visitor = apiClient(stack.url);
  const post = (message) => stack.api.post('/mcp').type('json').send(message);

  it('describes itself to a plain GET, without a key', async () => {
    expect((await visitor.get('/mcp').expect(200)).body).toMatchObject({
      server: { name: 'fillgate' },
      transport: 'streamable-http',
      protocolVersion: expect.any(String),
      hint: expect.stringContaining('tools/list'),
    });
  });

  it('offers no stream and no session', async () => {
    const refused = { status: 405, headers: { allow: 'GET, POST' }, body: { error: 'method_not_allowed' } };
    expect(await stack.api.get('/mcp').accept('text/event-stream')).toMatchObject(refused);
    expect(await stack.api.delete('/mcp')).toMatchObject(refused);
    await post({ jsonrpc: '2.0', method: 'notifications/initialized' }).expect(202);
  });

  it('asks for a key', async () => {
    await visitor
      .post('/mcp', PING)
      .expect(401)
      .expect('WWW-Authenticate', /^Bearer/);
    await visitor.post('/mcp').type('json').send('{').expect(401);
  });

  it.each([
    ['https://trade.example.com', 200],
    ['http://localhost:6274', 200],
    ['https://trade.example.com.example.org', 403],
    ['null', 403],
  ])('answers a page on %s with %i', async (origin, status) => {
    await post(PING).set('Origin', origin).expect(status);
  });

  it('runs nothing of a batch, or of a call that asks for no answer', async () => {
    const account = await stack.paperAccount();
    const params = { name: 'place_order', arguments: { account: account.id, ...BUY, idempotency_key: 'a' } };
    const call = { ...PING, method: 'tools/call', params };
    expect(await post([call])).toMatchObject({ status: 400, body: { error: { code: -32600 } } });
    await post({ ...call, id: undefined });
    expect((await post(call)).body.result.structuredContent.body).not.toHaveProperty('replayed');
    expect(await account.sends()).toBe(1);
  });

  it.each([
    ['cut-off JSON', '{"jsonrpc":'],
    ['no body', ''],
    ['null', 'null'],
    ['a bare string', '"ping"'],
    ['no method', { jsonrpc: '2.0', id: 1 }],
    ['an unknown method', { ...PING, method: 'trade' }],
    ['an unknown tool', { ...PING, method: 'tools/call', params: { name: 'constructor' } }],
    ['a route that is no tool', { ...PING, method: 'tools/call', params: { name: 'create_key' } }],
    ['arguments in a list', { ...PING, method: 'tools/call', params: { name: 'list_accounts', arguments: [] } }],
  ])("answers %s with a JSON-RPC error that is the caller's", async (_, message) => {
    const { status, body } = await post(message);
    expect(status).toBeOneOf([200, 400]);
    expect(body.error.code).toBeOneOf([-32700, -32600, -32601, -32602]);
  });
});

describe('the conformance suite', async () => {
  // The suite cannot send a credential, so this adds one and changes nothing else.
  const proxy = createServer((request, response) => {
    const options = { method: request.method, headers: { ...request.headers, authorization } };
    const upstream = forward(endpoint, options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(upstream.on('error', () => response.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  afterAll(() => void proxy.close().closeAllConnections());

  // The other scenarios need prompts, resources or tools that are made for them.
  it.each(['server-initialize', 'ping', 'tools-list', 'prompts-list', 'resources-list', 'dns-rebinding-protection'])(
    'passes %s',
    async (scenario) => {
      const program = join(import.meta.dirname, '../../node_modules/.bin/conformance');
      const args = [program, 'server', '--url', `http://127.0.0.1:${proxy.address().port}/mcp`, '--scenario', scenario];
      const { stdout } = await run(process.execPath, args, { cwd: stack.folder });
      expect(stdout).toMatch(/Passed: ([1-9])\/\1, 0 failed/);
    },
  );
});
