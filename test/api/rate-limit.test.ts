import { expect, it } from 'vitest';
import { mcpCaller } from '../mcp/rpc.js';
import { apiClient, bodyOf, useStack } from '../support/index.js';
import { BUY, BUY_LIMIT } from './samples.js';

const LIMIT = 20;
const stack = await useStack({ env: { RATE_LIMIT_PER_MINUTE: LIMIT } });
const [reader, spent] = await Promise.all([stack.newKey({ scopes: 'read' }), stack.newKey()]);
const account = await stack.paperAccount();

const spend = (client) => Promise.all(Array.from({ length: LIMIT }, () => client.get('/v1/identity')));
const WITHIN_A_MINUTE = expect.toSatisfy((seconds) => seconds >= 1 && seconds <= 61, 'within a minute');
const LIMITED = { status: 429, body: { error: 'rate_limited' } };

it('counts each key alone, over REST and MCP together, and says so on every answer', async () => {
  const client = apiClient(stack.url, reader.key);
  const answers = [
    await client.get('/v1/identity'),
    await client.get('/v1/nothing'),
    await client.post('/v1/accounts').type('json').send('{'),
    await client.post('/mcp', { jsonrpc: '2.0', id: 1, method: 'ping' }),
  ];
  expect(answers.map(({ headers }) => Number(headers['x-ratelimit-remaining']))).toEqual([19, 18, 17, 16]);
  for (const { headers } of answers) {
    expect(headers['x-ratelimit-limit']).toBe('20');
    expect(headers['x-ratelimit-reset'] - Date.now() / 1000).toEqual(WITHIN_A_MINUTE);
  }
});

it('refuses all but the ways out once a key is over its limit', async () => {
  const ticketOf = async (order: object) => (await bodyOf(account.placeOrder(order))).result.order;
  const [position, order] = [await ticketOf({ ...BUY, sl: 1.09 }), await ticketOf(BUY_LIMIT)];
  const over = account.as(spent.key);
  const mcp = mcpCaller(stack.url, spent.key);
  expect((await spend(apiClient(stack.url, spent.key))).filter(({ ok }) => ok)).toHaveLength(LIMIT);

  const refused = await over.placeOrder(BUY);
  expect(refused).toMatchObject({ ...LIMITED, headers: { 'x-ratelimit-remaining': '0' } });
  expect(Number(refused.headers['retry-after'])).toEqual(WITHIN_A_MINUTE);
  expect(await over.patch(`/positions/${position}`, { sl: 1.08 })).toMatchObject(LIMITED);
  expect(await mcp.call('list_workspaces')).toMatchObject({ ...LIMITED, retry_after: WITHIN_A_MINUTE });
  expect(await account.sends()).toBe(2);

  await over.patch(`/positions/${position}`, { sl: 1.095 }).expect(200);
  const manage = (words: object) => over.post('/positions/manage', { positions: [position], ...words });
  await manage({ sl: { pips: 40 }, trailing: { distance: 100 } }).expect(200);
  for (const words of [
    { sl: { pips: 41 } },
    { trailing: 'clear' },
    { trailing: { distance: 100 } },
    { tp: { pips: 9 } },
  ])
    expect(await manage(words)).toMatchObject(LIMITED);
  await over.delete(`/orders/${order}`).expect(200);
  await over.close(position, { percent: 50 }).expect(200);
  expect(await mcp.call('close_positions', { account: account.id, idempotency_key: 'out' })).toMatchObject({
    body: { done: true },
  });
  await over.post('/kill-switch').expect(200);
});

it('limits a way out that the key may not take, so that refusals cannot flood the audit log', async () => {
  await spend(apiClient(stack.url, reader.key));
  expect(await account.as(reader.key).post('/kill-switch')).toMatchObject(LIMITED);
  expect(await stack.sql('SELECT id FROM audit_entries WHERE actor_id = ?', [reader.id])).toEqual([]);
});

it('limits callers without a key by address, which locks out no good key, sign-in or health check', async () => {
  const nobody = apiClient(stack.url, 'fg_guess');
  await spend(nobody);
  expect(await nobody.get('/v1/identity')).toMatchObject(LIMITED);
  await nobody.get('/health/ready').expect(200);
  await stack.api.get('/v1/identity').expect(200);
  const signIn = apiClient(stack.url).post('/v1/session', { email: 'a@example.com', password: 'not the password' });
  expect((await signIn.set('X-Requested-With', 'test')).body.error).toBe('wrong_password');
});
