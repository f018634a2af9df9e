import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mcpCaller } from '../mcp/rpc.js';
import { bodyOf, useStack } from '../support/index.js';
import { loadApi } from './openapi.js';
import { BUY, BUY_LIMIT, fieldsOfTool, furnishedAccount, sampleFields } from './samples.js';

const stack = await useStack({ env: { RATE_LIMIT_PER_MINUTE: 1e6, LOG_LEVEL: 'warn' } });
const api = await loadApi(stack.url);
const mcp = mcpCaller(stack.url, stack.key);
const account = await stack.paperAccount();
const forReading = await furnishedAccount(stack, stack.workspace);

const HOSTILE = [
  -1,
  0,
  0.5,
  5e-324,
  2 ** 31,
  1e9,
  1e12,
  2 ** 53 - 1,
  1e308,
  true,
  [1],
  { toString: 1 },
  ' ',
  'x'.repeat(3000),
  "' OR 1=1 -- ?",
  '\0',
  '\ud800',
  '💶',
  '__proto__',
  '18446744073709551616',
  '9999-12-31',
];

async function rowCount() {
  const tables = ['accounts', 'trade_requests', 'close_batches', 'audit_entries', 'hooks', 'alerts', 'copiers'];
  return (await stack.sql(`SELECT ${tables.map((table) => `(SELECT COUNT(*) FROM ${table})`).join(' + ')} AS n`))[0].n;
}

/** A stored request is the broker's refusal, not ours. */
const isRefusal = ({ status, body }) => status >= 400 && body?.request === undefined;

describe('a hostile value in any one field', () => {
  const swept = api.operations.filter(({ fields }) => fields.length > 0);

  it.each(swept)('of $id is taken or refused by name, and a refusal stores nothing', async ({ id, method, fields }) => {
    // It would stop and empty the accounts of the other tests.
    const workspace = id === 'engage_all_kill_switches' ? await stack.newWorkspace() : stack;
    const { names } =
      method === 'GET' ? forReading : await furnishedAccount(workspace, workspace.id ?? stack.workspace, id);
    const sample = sampleFields(id, fields, names);
    const refused = [];
    for (const { name, in: place } of fields) {
      // The account is found by one piece of code for all.
      const values = name === 'account' ? HOSTILE.slice(-4) : HOSTILE;
      for (const value of values.filter(
        (each) => place !== 'header' || /^[ -~]+$/.test(typeof each === 'string' ? each : '0'),
      )) {
        const given = { ...sample, [name]: value };
        const answer = await api.send(workspace.key, id, given);
        const seen = `${name}=${JSON.stringify(value).slice(0, 40)}: ${JSON.stringify(answer.body)}`;
        expect.soft(answer.status, seen).toBeLessThan(500);
        if (answer.body?.error !== 'invalid_request') continue;
        expect.soft(answer.body.message, seen).toContain(place === 'header' ? 'idempotency_key' : name);
        refused.push(given);
      }
    }
    const before = await rowCount();
    await Promise.all(refused.map((given) => api.send(workspace.key, id, given)));
    expect(await rowCount()).toBe(before);
  });
});

describe('seeded mixes of hostile arguments', async () => {
  it.each(await mcp.tools())('never make $name fail', async (tool) => {
    const { names } = tool.annotations.readOnlyHint
      ? forReading
      : await furnishedAccount(stack, stack.workspace, tool.name);
    const fields = fieldsOfTool(tool);
    const value = fc.oneof(fc.constantFrom(...HOSTILE), fc.double({ min: 0, max: 2 }), fc.jsonValue({ maxDepth: 2 }));
    const name = fc.constantFrom('extra', ...fields.map((field) => field.name));
    for (const change of fc.sample(fc.dictionary(name, value, { minKeys: 1, maxKeys: 3 }), { seed: 2, numRuns: 15 })) {
      const answer = await mcp.call(tool.name, { ...sampleFields(tool.name, fields, names), ...change });
      expect(answer.status, JSON.stringify({ change, answer })).toBeLessThan(500);
      if (isRefusal(answer)) expect(answer.body.error).toMatch(/^[a-z_]+$/);
    }
  });
});

describe('a request that is not well made', () => {
  const post = (body, type = 'application/json') => account.post('/orders').type(type).send(body);
  const order = JSON.stringify(BUY);
  const zipped = (text: string) =>
    account
      .post('/orders')
      .type('json')
      .set('Content-Encoding', 'gzip')
      .serialize((bytes) => bytes)
      .send(gzipSync(text));

  it.each([
    ['cut-off JSON', () => post('{"symbol":'), 422, 'invalid_request', /JSON/],
    ['a list', () => post(`[${order}]`), 422, 'invalid_request', /object/],
    ['a bare string', () => post('"buy"'), 422, 'invalid_request', /object/],
    ['a form', () => post('symbol=EURUSD&type=buy&volume=1', 'form'), 422, 'invalid_request', /JSON/],
    ['no body', () => account.post('/orders'), 422, 'invalid_request', /symbol is required/],
    ['an infinite number', () => post(order.replace('0.1', '1e999')), 422, 'invalid_request', /^volume/],
    ['a quoted number', () => post({ ...BUY, volume: '0,1' }), 422, 'invalid_request', /^volume .* without quotes/],
    ['a misspelt field', () => post({ ...BUY, stop_loss: 1.09 }), 422, 'invalid_request', /"stop_loss".* sl,/],
    ['__proto__', () => post(order.replace('{', '{"__proto__":{"sl":1},')), 422, 'invalid_request', /__proto__/],
    ['a second account', () => post({ ...BUY, account: account.id }), 422, 'invalid_request', /account/],
    ['a key in the body', () => post({ ...BUY, idempotency_key: 'a' }), 422, 'invalid_request', /Idempotency-Key/],
    ['a stop in the query', () => account.post('/orders?sl=1.09', BUY), 422, 'invalid_request', /sl/],
    ['a reserved key', () => account.placeOrder(BUY, { key: 'hk:1' }), 422, 'invalid_request', /^idempotency_key/],
    ['a limit with no price', () => post({ ...BUY, type: 'buy_limit' }), 422, 'invalid_request', /^price/],
    ['no expiration', () => post({ ...BUY_LIMIT, type_time: 'specified' }), 422, 'invalid_request', /^expiration/],
    ['milliseconds', () => post({ ...BUY_LIMIT, expiration: 4e12 }), 422, 'invalid_request', /milliseconds/],
    ['a negative expiration', () => post({ ...BUY_LIMIT, expiration: -1 }), 422, 'invalid_request', /^expiration/],
    ['type close_by', () => post({ ...BUY, type: 'close_by' }), 422, 'invalid_request', /^type/],
    ['a repeated query value', () => account.get('/positions?limit=1&limit=2'), 422, 'invalid_request', /^limit/],
    ['a cursor of another list', () => account.get('/requests?before=2'), 422, 'invalid_request', /^before/],
    ['absurd nesting', () => post(`{"sl":${'['.repeat(9999)}${']'.repeat(9999)}}`), 422, 'invalid_request', /nested/],
    ['over 64 KB', () => post(order.padEnd(65_537)), 413, 'payload_too_large', /64/],
    ['a compressed body', () => zipped(order.padEnd(10e6)), 422, 'invalid_request', /uncompressed/],
    ['an unknown character set', () => post(order, 'application/json; charset=x'), 422, 'invalid_request', /./],
    ['a broken escape', () => account.get('/symbols/%E0%A4%A'), 422, 'invalid_request', /escape/],
    ['an unknown route', () => stack.api.get('/v1/nothing'), 404, 'no_such_route', /./],
    ['an unknown method', () => account.put('/orders', BUY), 404, 'no_such_route', /./],
  ])('%s', async (_, request, status, error, message) => {
    const before = await rowCount();
    const answer = await request();
    expect([answer.status, answer.body]).toEqual([status, { error, message: expect.stringMatching(message) }]);
    expect(answer.headers['x-ratelimit-remaining']).toMatch(/^\d+$/);
    expect(await rowCount()).toBe(before);
  });

  it.each(['abc', '-1', '1.5', '1e3', '%20'])('the ticket %s gets an empty 400 on all five routes', async (ticket) => {
    const answers = await Promise.all([
      account.patch(`/orders/${ticket}`, { price: 1 }),
      account.delete(`/orders/${ticket}`),
      account.patch(`/positions/${ticket}`, { sl: 1 }),
      account.close(ticket),
      account.post(`/positions/${ticket}/close-by`, { position_by: 1 }),
    ]);
    expect(answers.map(({ status, text }) => [status, text])).toEqual(Array(5).fill([400, '']));
  });

  it('is refused for its key before its body', async () => {
    const answer = await account.as('fg_unknown').post('/orders').type('json').send('{');
    expect(answer.body.error).toBe('invalid_api_key');
  });

  it.each([
    ["curl's default content type", () => post(order, 'application/x-www-form-urlencoded')],
    ["fetch's default content type", () => post(order, 'text/plain;charset=UTF-8')],
    ['a byte order mark', () => post(`\ufeff${order}`)],
    ['exactly 64 KB', () => post(order.padEnd(65_536))],
    ['capitals and stray spaces', () => post({ ...BUY, symbol: ' EURUSD ', type: 'BUY', magic: '7' })],
    ['a trailing slash', () => account.post('/orders/', BUY)],
    ['a lower-case scheme', () => post(order).set('Authorization', `bearer  ${stack.key}`)],
  ])('but %s is fine', async (_, request) => {
    expect(await bodyOf(request())).toMatchObject({ state: 'completed', sent: BUY });
  });
});
