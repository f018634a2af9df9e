import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { BUY, BUY_LIMIT } from '../api/samples.js';
import { createHook } from '../hooks/hook-client.mjs';
import { mcpCaller } from '../mcp/rpc.js';
import { accountClient, bodyOf, eventually, useStack } from '../support/index.js';
import { seedPerson } from '../support/people.mjs';
import { limitedOn, ruleOf } from './limited.js';

const PATIENT = { ANSWER_WAIT_MS: 10_000, ENTRY_DEADLINE_MS: 120_000 };
const stack = await useStack({ env: PATIENT });
const second = await stack.addGateway();
await stack.ready();
const owner = await seedPerson(stack);
const mcp = mcpCaller(second.url, stack.key);
const OPEN = { action: 'open', symbol: 'EURUSD', side: 'buy', lots: 0.1 };

const limited = (limits: object, settings = {}) => limitedOn(stack, limits, settings);
const lotsOf = async (account) =>
  (await account.positions()).reduce((total, { volume }) => total + Math.round(volume * 100), 0) / 100;
const inHours = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString();

it.each([
  ['max_total_lots', { max_total_lots: 2 }, 'hedging'],
  ['max_total_lots', { max_total_lots: 2 }, 'netting'],
  ['max_entries_per_day', { max_entries_per_day: 20 }, 'hedging'],
])('100 orders at once, by REST, MCP and alerts on two nodes, stay within %s', async (rule, limits, margin_mode) => {
  const account = await limited(limits, { margin_mode });
  const hook = await createHook(stack, { targets: [account], maxAgeS: 120 });
  // The position list lags too, so that it alone would show room.
  await account.inject('lag_positions', { count: 3, ms: 300 });
  const doors = [
    async () => account.settled((await account.placeOrder(BUY)).body.request),
    async () =>
      account.settled(
        (await mcp.call('place_order', { ...BUY, account: account.id, idempotency_key: randomUUID() })).body.request,
      ),
    async () =>
      (await hook.run({ ...OPEN, symbol: 'GBPUSD', event_id: randomUUID() }, { timeoutMs: 90_000, intervalMs: 500 }))
        .deliveries[0],
  ];
  const outcomes = await Promise.all(Array.from({ length: 100 }, (_, index) => doors[index % 3]()));
  expect(outcomes.filter(({ state }) => state === 'completed' || state === 'done')).toHaveLength(20);
  expect(
    outcomes.filter(
      ({ state, message }) => !['completed', 'done'].includes(state) && !message.includes(`The ${rule} limit bars it`),
    ),
  ).toEqual([]);
  expect(await account.sends()).toBe(20);
  await eventually(async () => expect(await lotsOf(account)).toBe(2));
});

describe('a refusal', () => {
  it.each([
    [{ max_lots_per_order: 0.05 }, BUY, 0.05, 0.1],
    [{ max_lots_per_symbol: 0.05 }, BUY_LIMIT, 0.05, 0.1],
    [{ allowed_symbols: ['GBPUSD'] }, BUY, ['GBPUSD'], 'EURUSD'],
    [{ require_stop: true }, BUY, true, false],
    [{ max_risk_per_trade: { percent: 1 } }, { ...BUY, sl: 1.09 }, 100, 101],
    [{ max_risk_per_trade: { amount: 50 } }, { ...BUY, sl: 1.09, price: 1.0901 }, 50, 101],
    [{ max_risk_per_trade: { amount: 50 } }, BUY, 50, null],
    [{ max_spread_points: 9 }, BUY, 9, 10],
    [{ daily_loss: { percent: 1 } }, { ...BUY, sl: 1.09 }, 100, 101],
    [{ max_drawdown: { amount: 200, buffer_percent: 50 } }, { ...BUY, sl: 1.09 }, 100, 101],
    [{ blackouts: [{ from: inHours(-1), to: inHours(1) }] }, BUY, expect.any(String), expect.any(String)],
    [
      {
        trading_hours: [
          {
            days: ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'],
            from: inHours(2).slice(11, 16),
            to: inHours(3).slice(11, 16),
          },
        ],
      },
      BUY,
      expect.any(Array),
      expect.any(String),
    ],
  ])('by %j names the rule, the limit and the value, as the check does', async (limits, order, limit, value) => {
    const account = await limited(limits);
    const refusal = { error: 'limit_exceeded', rule: Object.keys(limits)[0], limit, value };
    const { status, body } = await account.placeOrder(order);
    expect([status, body]).toMatchObject([422, { state: 'not_sent', ...refusal }]);
    expect(await bodyOf(account.post('/orders/check', order))).toMatchObject({ result: { passed: false }, ...refusal });
    expect(await account.sends()).toBe(0);
  });

  it('is the same for an alert and for its dry run', async () => {
    const hook = await createHook(stack, { targets: [await limited({ max_total_lots: 0.05 })] });
    for (const { deliveries } of [await hook.test(OPEN), await hook.run(OPEN)]) {
      expect(deliveries).toMatchObject([
        { reason: 'limit_exceeded', message: expect.stringMatching(/max_total_lots.*0\.05.*0\.1/) },
      ]);
    }
  });

  it('comes when the terminal cannot be read', async () => {
    const account = await limited({ max_total_lots: 5 });
    await account.inject('read_none', { count: 1000 });
    expect((await account.placeOrder(BUY)).body).toMatchObject({ rule: 'max_total_lots', value: null });
    await account.clearFaults();
    expect(await ruleOf(account.placeOrder(BUY))).toBe('completed');
  });
});

it('counts pending orders and unknown entries, and frees what is closed, cancelled or rejected', async () => {
  const account = await limited({ max_open_positions: 3, max_entries_per_day: 5 });
  const pending = await bodyOf(account.placeOrder(BUY_LIMIT));
  const filled = await bodyOf(account.placeOrder(BUY));
  expect(await ruleOf(account.placeOrder({ ...BUY, sl: 2 }))).toBe('rejected');
  await account.inject('timeout_not_executed');
  expect(await ruleOf(account.placeOrder({ ...BUY, symbol: 'GBPUSD' }))).toBe('unknown');
  expect(await ruleOf(account.placeOrder(BUY))).toBe('max_open_positions');

  await bodyOf(account.delete(`/orders/${pending.result.order}`));
  await bodyOf(account.close(filled.result.position));
  await bodyOf(account.close((await bodyOf(account.placeOrder(BUY))).result.position));
  expect((await mcp.call('get_risk_status', { account: account.id })).body.gauges).toEqual({
    max_open_positions: { limit: 3, used: 1, left: 2 },
    max_entries_per_day: { limit: 5, used: 4, left: 1 },
  });
});

it('counts what was opened just before the limit was set', async () => {
  const account = await stack.paperAccount();
  await account.inject('lag_all', { ms: 60_000 });
  await bodyOf(account.placeOrder(BUY));
  await bodyOf(account.put('/limits', { max_total_lots: 0.1 }));
  expect(await ruleOf(account.placeOrder(BUY))).toBe('max_total_lots');
});

it('counts the risk that is already open against what is left of the day', async () => {
  const account = await limited({ daily_loss: { amount: 250 } });
  const order = () => ruleOf(account.placeOrder({ ...BUY, sl: 1.09 }));
  expect([await order(), await order(), await order()]).toEqual(['completed', 'completed', 'daily_loss']);
});

it('keeps a required stop from being removed or widened too far, and lets every exit pass', async () => {
  const account = await limited({ require_stop: true, max_risk_per_trade: { amount: 150 } });
  const { position } = (await bodyOf(account.placeOrder({ ...BUY, sl: 1.09 }))).result;
  const { order } = (await bodyOf(account.placeOrder({ ...BUY_LIMIT, sl: 1.04 }))).result;
  const setStop = (sl: number) => ruleOf(account.patch(`/positions/${position}`, { sl }));
  expect([await setStop(0), await setStop(1.08), await setStop(1.086)]).toEqual([
    'require_stop',
    'max_risk_per_trade',
    'completed',
  ]);
  expect(await ruleOf(account.patch(`/orders/${order}`, { sl: 0 }))).toBe('require_stop');
  expect(await ruleOf(account.patch(`/orders/${order}`, { price: 1.07 }))).toBe('max_risk_per_trade');

  await bodyOf(
    owner.put(`/v1/accounts/${account.id}/limits`, {
      allowed_symbols: ['US500'],
      max_risk_per_trade: { amount: 1 },
      blackouts: [{ from: inHours(-1), to: inHours(1) }],
    }),
  );
  expect([
    await setStop(1.087),
    await ruleOf(account.delete(`/orders/${order}`)),
    await ruleOf(account.close(position)),
  ]).toEqual(Array(3).fill('completed'));
});

it('is not misled by a stop-limit price on an order that has none', async () => {
  const account = await limited({ max_risk_per_trade: { amount: 150 } });
  const { order } = (await bodyOf(account.placeOrder({ ...BUY_LIMIT, sl: 1.04 }))).result;
  expect(await ruleOf(account.patch(`/orders/${order}`, { sl: 1, stoplimit: 1 }))).toBe('max_risk_per_trade');
});

it("judges an order's stop as that of the whole netted position", async () => {
  const account = await limited({ max_risk_per_trade: { amount: 150 } }, { margin_mode: 'netting' });
  await bodyOf(account.placeOrder({ ...BUY, sl: 1.09 }));
  const small = { ...BUY_LIMIT, volume: 0.01, price: 1.095 };
  expect(await ruleOf(account.placeOrder({ ...small, price: 1.08, sl: 1.01 }))).toBe('max_risk_per_trade');
  const { order } = (await bodyOf(account.placeOrder({ ...small, price: 1.089, sl: 1.088 }))).result;
  expect(await ruleOf(account.patch(`/orders/${order}`, { sl: 1.01 }))).toBe('max_risk_per_trade');
});

it('counts a widened stop that the list does not show yet', async () => {
  const account = await limited({ daily_loss: { amount: 500 } });
  const { position } = (await bodyOf(account.placeOrder({ ...BUY, sl: 1.09 }))).result;
  await account.inject('timeout_not_executed');
  expect(await ruleOf(account.patch(`/positions/${position}`, { sl: 1.055 }))).toBe('unknown');
  expect(await ruleOf(account.placeOrder({ ...BUY, sl: 1.09 }))).toBe('daily_loss');
});

it('lets an exit pass an entry whose inspection is slow', async () => {
  const account = await limited({ max_total_lots: 5 });
  const { position } = (await bodyOf(account.placeOrder(BUY))).result;
  // The guard then waits for a first price, until the fault is cleared.
  await account.inject('zero_tick', { count: 10_000 });
  const entering = account.placeOrder(BUY).then(({ body }) => body);
  await eventually(async () => expect((await bodyOf(account.get('/requests?state=pending'))).items).toHaveLength(1));
  const closed = await bodyOf(account.close(position, { price: 1.1 }));
  await account.clearFaults();
  expect(closed.handed_at < (await entering).settled_at).toBe(true);
});

it('lets a credential tighten a limit, and only a person relax one or put it out of action', async () => {
  const limits = { max_total_lots: 2, daily_loss: { percent: 4 } };
  const account = await limited(limits);
  await bodyOf(account.put('/limits', { ...limits, max_total_lots: 1, require_stop: true }));
  expect((await account.put('/limits', limits)).body).toMatchObject({
    error: 'person_required',
    rules: ['max_total_lots', 'require_stop'],
  });
  for (const call of [account.put('/limits', {}), account.post('/stop'), account.post('/restart'), account.delete()])
    expect((await call).status).toBe(403);

  await stack.cli(
    'limits',
    'set',
    account.id,
    'max_total_lots=3',
    'require_stop=off',
    'daily_loss.percent=5',
    'reset_time=7:00',
    'allowed_symbols=EURUSD, US500',
  );
  await expect(stack.cli('limits', 'set', account.id, 'max_drawdown.amount=1.000')).rejects.toThrow('two ways');
  expect(await bodyOf(account.get('/limits'))).toEqual({
    max_total_lots: 3,
    daily_loss: { percent: 5 },
    reset_time: '07:00',
    allowed_symbols: ['EURUSD', 'US500'],
  });
  await bodyOf(owner.put(`/v1/accounts/${account.id}/limits`, {}));
  expect(await ruleOf(accountClient(second.url, stack.key, account.id).placeOrder({ ...BUY, volume: 5 }))).toBe(
    'completed',
  );
});

it.each([
  [{ daily_loss: { percent: 4, amount: 100 } }, /daily_loss takes either/],
  [{ max_total_lot: 2 }, /max_total_lot\b/],
  [{ zone: 'Prague' }, /^zone/],
  [{ reset_time: '5pm' }, /24-hour/],
  [{ blackouts: [{ from: '2027-01-08 13:25', to: '2027-01-08 13:35' }] }, /offset/],
])('refuses the limits %j by name, and keeps the old ones', async (limits, message) => {
  const account = await limited({ require_stop: true });
  expect((await owner.put(`/v1/accounts/${account.id}/limits`, limits)).body.message).toMatch(message);
  expect(await bodyOf(account.get('/limits'))).toEqual({ require_stop: true });
});
