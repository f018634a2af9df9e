/** The limits on how an account trades: its open risk, its sides, its holding time and its day's requests. */
import { describe, expect, it } from 'vitest';
import { limitedOn, moveTo, riskOf, ruleOf } from '../guard/limited.js';
import { BUY, EURUSD, KINDS, SELL, hookedAccount, untilPositions } from '../hooks/alerts.js';
import { seedPerson } from '../support/people.mjs';
import { Clock, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({ at: '2051-01-03T00:10:00Z', workers: 2, env: { RATE_LIMIT_PER_MINUTE: 1e6 } });

const order = (type: string, volume: number, more = {}) => ({ symbol: 'EURUSD', type, volume, ...more });
const placed = async (account, asked) => (await bodyOf(account.placeOrder(asked))).result;
const trade = (account, words) =>
  stack.api.post('/v1/trades', { accounts: [account.id], symbol: 'EURUSD', side: 'buy', lots: 0.1, ...words });
const outcomeOf = async (call) => (await call).body.accounts[0];
const waitsOf = async (account) => (await account.positions())[0].plan.waits;
const barsOf = async (account) => (await riskOf(account)).entries_barred_by.map(({ reason }) => reason);
/** Long enough for a worker to have read the price, and for whatever it would send to have been sent. */
const settle = () => stack.time.sleep(1500);

async function hookedWith(limits: object, settings = {}) {
  const hooked = await hookedAccount(stack, settings);
  await bodyOf(hooked.account.put('/limits', limits));
  return hooked;
}

describe.each(['daily_loss', 'max_drawdown'])('the floor of %s', (rule) => {
  it('may not be touched by an entry, a wider stop or a moved order', async () => {
    const account = await limitedOn(stack, { [rule]: { amount: 200 } });
    const touch = { rule, limit: 200, value: 200 };
    expect((await account.placeOrder(order('buy', 1, { sl: 1.0981 }))).body).toMatchObject(touch);
    const { order: ticket } = await placed(account, order('buy_limit', 1, { price: 1.09, sl: 1.08801 }));
    expect((await account.patch(`/orders/${ticket}`, { price: 1.09001 })).body).toMatchObject(touch);
    await account.delete(`/orders/${ticket}`).expect(200);
    const { position } = await placed(account, order('buy', 1, { sl: 1.09811 }));
    expect((await account.patch(`/positions/${position}`, { sl: 1.0981 })).body).toMatchObject(touch);
  });
});

describe('max_open_risk', () => {
  const LIMITS = { max_open_risk: { amount: 300 } };

  it('counts positions, orders and wider stops, up to the limit itself', async () => {
    const account = await limitedOn(stack, LIMITS);
    const { position } = await placed(account, order('buy', 1, { sl: 1.0981 }));
    await bodyOf(account.placeOrder(order('sell_limit', 1, { price: 1.11, sl: 1.111 })));
    expect((await riskOf(account)).gauges.max_open_risk).toEqual({ limit: 300, used: 300, left: 0 });
    expect(await barsOf(account)).toEqual(['max_open_risk']);
    const wider = await account.patch(`/positions/${position}`, { sl: 1.098 });
    expect(wider.body).toMatchObject({ rule: 'max_open_risk', limit: 300, value: 310 });
    expect(await ruleOf(account.patch(`/positions/${position}`, { sl: 1.099 }))).toBe('completed');
    expect(await barsOf(account)).toEqual([]);
  });

  it('gets no room from a price that moves against a trade, nor from profit that a stop has locked in', async () => {
    const account = await limitedOn(stack, LIMITS);
    const { position } = await placed(account, order('buy', 1, { sl: 1.0971 }));
    await moveTo(account, 1.098);
    expect((await account.placeOrder(order('buy', 0.1, { sl: 1.0971 }))).body).toMatchObject({ value: 310 });
    await moveTo(account, 1.11);
    await bodyOf(account.patch(`/positions/${position}`, { sl: 1.105 }));
    expect((await account.placeOrder(order('buy', 1, { sl: 1.107 }))).body).toMatchObject({ value: 310 });
    expect(await ruleOf(account.placeOrder(order('buy', 1, { sl: 1.1071 })))).toBe('completed');
  });

  it('takes a trade without a stop to have no bound', async () => {
    const account = await limitedOn(stack, LIMITS);
    const unbounded = { rule: 'max_open_risk', value: null };
    expect((await account.placeOrder(order('buy', 0.01))).body).toMatchObject(unbounded);
    await account.manual({ action: 'open', ...order('buy', 0.01) });
    expect((await account.placeOrder(order('buy', 0.01, { sl: 1.099 }))).body).toMatchObject(unbounded);
    expect(await barsOf(account)).toEqual(['unbounded_risk']);
  });

  it('holds against entries that come together while the lists lag', async () => {
    const account = await limitedOn(stack, LIMITS);
    await account.inject('lag_all', { count: 8, ms: 3000 });
    const calls = Array.from({ length: 8 }, () => ruleOf(account.placeOrder(order('buy', 1, { sl: 1.0991 }))));
    expect((await Promise.all(calls)).filter((rule) => rule === 'max_open_risk')).toHaveLength(5);
    expect(await account.sends()).toBe(3);
  });
});

describe.each(KINDS)('no_opposite_positions on a %s account', (margin_mode) => {
  const LIMITS = { no_opposite_positions: true };

  it('bars an entry against a pending order, a position or an unlisted entry, on that symbol only', async () => {
    const account = await limitedOn(stack, LIMITS, { margin_mode });
    const { order: ticket } = await placed(account, order('buy_limit', 0.1, { price: 1.09 }));
    expect(await ruleOf(account.placeOrder(order('sell', 0.1)))).toBe('no_opposite_positions');
    await account.inject('lag_all', { count: 2, ms: 3000 });
    await account.delete(`/orders/${ticket}`).expect(200);
    expect(await ruleOf(account.placeOrder(order('sell', 0.1)))).toBe('completed');
    expect(await ruleOf(account.placeOrder(order('buy', 0.2)))).toBe('no_opposite_positions');
    await untilPositions(account, [{ type: 'sell' }]);
    expect(await ruleOf(account.placeOrder(order('buy_stop', 0.1, { price: 1.2 })))).toBe('no_opposite_positions');
    expect(await ruleOf(account.placeOrder(order('buy', 0.1, { symbol: 'GBPUSD' })))).toBe('completed');
    const reducing = margin_mode === 'netting' ? 'completed' : 'no_opposite_positions';
    expect(await ruleOf(account.placeOrder(order('buy', 0.05)))).toBe(reducing);
  });

  it('lets an entry follow the close of the whole position while it is still listed, but not of a part', async () => {
    const account = await limitedOn(stack, LIMITS, { margin_mode });
    const { position } = await placed(account, order('buy', 0.2));
    await bodyOf(account.close(position, { percent: 50 }));
    expect(await ruleOf(account.placeOrder(order('sell', 0.5)))).toBe('no_opposite_positions');
    await account.inject('lag_all', { ms: 20_000 });
    await bodyOf(account.close(position));
    expect(await account.positions()).toMatchObject([{ type: 'buy' }]);
    expect(await ruleOf(account.placeOrder(order('sell', 0.5)))).toBe('completed');
  });

  it('lets a reverse through while the lists lag, and its dry run too', async () => {
    const { account, run, hook } = await hookedWith(LIMITS, { margin_mode });
    await run(BUY);
    await run({ ...BUY, entry: { type: 'limit', price: 1.09 } });
    expect(await account.orders()).toHaveLength(1);
    const reverse = { ...SELL, action: 'reverse' };
    expect((await hook.test(reverse)).deliveries).toMatchObject([{ state: 'done' }]);
    await account.inject('lag_all', { count: 3, ms: 2000 });
    expect(await run(reverse)).toMatchObject({ state: 'done' });
    await untilPositions(account, [{ type: 'sell', volume: 0.1 }]);
  });
});

it.each([
  ['max_open_risk', { max_open_risk: { amount: 30 } }, /All trades together may lose 30 /],
  ['no_opposite_positions', { no_opposite_positions: true }, /on the other side of this symbol/],
  ['max_requests_per_day', { max_requests_per_day: 10 }, /kept for exits/],
])('every source gets the same refusal from %s', async (rule, limits, told) => {
  const { account, run } = await hookedAccount(stack);
  for (let count = 0; count < 3; count++) await bodyOf(account.placeOrder(order('buy', 0.1, { sl: 1.0991 })));
  await bodyOf(account.put('/limits', limits));
  const refusal = { reason: 'limit_exceeded', message: expect.stringMatching(told) };
  const sell = { side: 'sell', lots: 0.1, sl: { pips: 10 } };

  expect(await ruleOf(account.placeOrder(order('sell', 0.1, { sl: 1.101 })))).toBe(rule);
  expect(await ruleOf(account.post('/orders/check', order('sell', 0.1, { sl: 1.101 })))).toBe(rule);
  expect(await outcomeOf(trade(account, sell))).toMatchObject(refusal);
  expect(await outcomeOf(trade(account, { ...sell, test: true }))).toMatchObject(refusal);
  expect(await run({ ...SELL, ...sell })).toMatchObject(refusal);
  await bodyOf(
    account.post('/triggers', { when: { symbol: 'EURUSD', above: 1.101 }, then: { action: 'open', ...sell } }),
  );
  await moveTo(account, 1.101);
  await eventually(async () =>
    expect((await bodyOf(account.get('/triggers'))).items).toMatchObject([
      { outcome: { reason: refusal.reason }, message: refusal.message },
    ]),
  );
  expect(await account.sends()).toBe(3);
});

describe('min_hold_seconds', () => {
  const LIMITS = { min_hold_seconds: 20 };

  it('holds a rung and a stop in profit until the position is old enough, and says so', async () => {
    const account = await limitedOn(stack, LIMITS);
    const openedMs = Clock.nowMs();
    await bodyOf(
      trade(account, { lots: 1, sl: { pips: 50 }, tp: [{ pips: 20, part: 50 }], trailing: { distance: 50 } }),
    );
    await moveTo(account, 1.102);
    await untilPositions(account, [{ volume: 1, sl: 1.097 }]);
    await moveTo(account, 1.11);
    await untilPositions(account, [{ volume: 1, sl: 1.1001 }]);
    const [{ reason, until }] = await waitsOf(account);
    expect([reason, Math.floor((Date.parse(until) - openedMs) / 1000)]).toEqual(['min_hold_seconds', 21]);

    await stack.time.sleep(openedMs + 20_000 - Clock.nowMs());
    expect(await account.positions()).toMatchObject([{ volume: 1, sl: 1.1001 }]);
    await stack.time.sleep(2000);
    expect(await account.positions()).toMatchObject([{ volume: 0.5, sl: 1.105 }]);
    expect(await waitsOf(account)).toBeUndefined();
  });

  it('leaves a rung that the price has left by then', async () => {
    const account = await limitedOn(stack, LIMITS);
    await bodyOf(trade(account, { lots: 1, tp: [{ pips: 20, part: 50 }] }));
    await moveTo(account, 1.11);
    await settle();
    await moveTo(account, 1.1);
    await stack.time.sleep(22_000);
    expect(await account.sends()).toBe(1);
  });

  it('delays no close that someone asks for, now or for a time', async () => {
    const { account, run } = await hookedWith({ min_hold_seconds: 3600 });
    await run({ ...BUY, tp: [{ pips: 20, part: 50 }] });
    await bodyOf(trade(account, { close_at: new Date(Clock.nowMs() + 5000).toISOString() }));
    await moveTo(account, 1.11);
    expect(await run({ action: 'close', ...EURUSD })).toMatchObject({ state: 'done' });
    await untilPositions(account, []);
  });
});

it.each(['bar_entries', 'flatten'])(
  "under %s, holds a plan on an event's symbols in its window, and no close",
  async (action) => {
    const account = await stack.paperAccount({ prices: { EURUSD: [1.1, 1.1001], GBPUSD: [1.3, 1.3001] } });
    const plan = { lots: 1, sl: { pips: 50 }, tp: [{ pips: 20, part: 50 }], trailing: { distance: 50 } };
    for (const symbol of ['EURUSD', 'GBPUSD', 'EURUSD']) await bodyOf(trade(account, { ...plan, symbol }));
    const eventMs = Clock.nowMs() - 45_000;
    const event = { time: new Date(eventMs).toISOString(), currency: 'EUR', title: 'Rate decision' };
    const person = await seedPerson(stack);
    await bodyOf(person.post(`/v1/workspaces/${stack.workspace}/news/events`, event));
    const rule = { impact: 'high', minutes_before: 1, minutes_after: 1, action };
    await bodyOf(person.put(`/v1/accounts/${account.id}/limits`, { news: [rule] }));

    await moveTo(account, 1.11);
    await account.setPrice('GBPUSD', 1.31, 1.3101);
    await settle();
    const held = { volume: 1, sl: 1.0951, plan: { waits: [{ reason: 'news' }] } };
    const positions = await account.positions();
    expect(positions).toMatchObject([held, { volume: 0.5, sl: 1.305 }, held]);
    expect(await ruleOf(account.close(positions[2].ticket))).toBe('completed');

    await stack.time.sleep(eventMs + 59_000 - Clock.nowMs());
    expect(await account.positions()).toMatchObject([held, {}]);
    await stack.time.sleep(2000);
    expect(await account.positions()).toMatchObject([{ volume: 0.5, sl: 1.105 }, {}]);
  },
);

describe('max_requests_per_day', () => {
  const gaugeOf = async (account) => (await riskOf(account)).gauges.max_requests_per_day;
  const heldNotices = async (account) =>
    (await bodyOf((await seedPerson(stack)).get(`/v1/workspaces/${stack.workspace}/attention`))).items.filter(
      ({ facts }) => facts.account === account.id && facts.reason === 'trailing_held',
    );

  it('counts every kind of request that reaches the broker, also from before the limit and a restart', async () => {
    const account = await stack.paperAccount();
    const { position } = await placed(account, order('buy', 0.1));
    await bodyOf(account.put('/limits', { max_requests_per_day: 100, max_lots_per_order: 1 }));
    const { order: ticket } = await placed(account, order('buy_limit', 0.1, { price: 1.09 }));
    await bodyOf(account.patch(`/orders/${ticket}`, { price: 1.08 }));
    await bodyOf(account.delete(`/orders/${ticket}`));
    await bodyOf(account.patch(`/positions/${position}`, { tp: 1.2 }));
    await account.inject('reject');
    expect(await ruleOf(account.placeOrder(order('buy', 0.1)))).toBe('rejected');
    expect(await ruleOf(account.placeOrder(order('buy', 2)))).toBe('max_lots_per_order');
    await bodyOf(account.close(position, { percent: 50 }));
    await stack.gateway.restart();
    expect(await account.sends()).toBe(7);
    await eventually(async () => expect(await gaugeOf(account)).toEqual({ limit: 100, used: 7, left: 90 }));
  });

  it('leaves enough to close all that a burst of entries opened, and lets exits pass the limit', async () => {
    const account = await limitedOn(stack, { max_requests_per_day: 20 });
    const answers = await Promise.all(Array.from({ length: 12 }, () => ruleOf(account.placeOrder(order('buy', 0.1)))));
    expect(answers.filter((rule) => rule === 'max_requests_per_day')).toHaveLength(4);
    expect(await barsOf(account)).toEqual(['max_requests_per_day']);

    const [{ ticket }] = await account.positions();
    const change = (levels) => ruleOf(account.patch(`/positions/${ticket}`, levels));
    const targets = [await change({ tp: 1.2 }), await change({ tp: 1.21 }), await change({ tp: 1.22 })];
    expect(targets).toEqual(['completed', 'completed', 'max_requests_per_day']);
    for (const sl of [1.05, 1.06, 1.07]) expect(await change({ sl })).toBe('completed');
    for (const sl of [1.05, 1.07]) expect(await change({ sl })).toBe('max_requests_per_day');
    for (const position of await account.positions()) await bodyOf(account.close(position.ticket));
    expect(await gaugeOf(account)).toEqual({ limit: 20, used: 21, left: 0 });
  });

  it('notices exits between two entries, although it does not count anew for each', async () => {
    const account = await limitedOn(stack, { max_requests_per_day: 40 });
    const { position } = await placed(account, order('buy', 1));
    for (let count = 0; count < 34; count++) await bodyOf(account.close(position, { volume: 0.01 }));
    expect(await ruleOf(account.placeOrder(order('buy', 1)))).toBe('max_requests_per_day');
  });

  it("keeps requests for a ladder's rungs until they are closed, and refuses a ladder that would not fit", async () => {
    const account = await limitedOn(stack, { max_requests_per_day: 14 });
    const ladder = (rungs: number) => ({
      lots: 1,
      tp: Array.from({ length: rungs }, (_, index) => ({ pips: 10 * (index + 1), part: 10 })),
    });
    await bodyOf(trade(account, ladder(4)));
    expect(await gaugeOf(account)).toMatchObject({ used: 1, left: 6 });
    await moveTo(account, 1.1011);
    await untilPositions(account, [{ volume: 0.9 }]);
    expect(await gaugeOf(account)).toMatchObject({ used: 2, left: 6 });

    for (const test of [true, false])
      expect(await outcomeOf(trade(account, { ...ladder(4), test }))).toMatchObject({ reason: 'limit_exceeded' });
    for (const test of [true, false])
      expect(await outcomeOf(trade(account, { ...ladder(3), test }))).toMatchObject({ state: 'done' });
  });

  it('spreads trailing over the day, stops it at what exits need, tells once, and resumes at the reset', async () => {
    const account = await limitedOn(stack, { max_requests_per_day: 12 });
    await bodyOf(trade(account, { sl: { price: 1.095 }, trailing: { distance: 50 } }));
    let bid = 1.1;
    const climb = async (steps: number) => {
      for (let step = 0; step < steps; step++) {
        await moveTo(account, (bid = Number((bid + 0.001).toFixed(4))));
        await settle();
      }
    };
    // Of the 8 requests that are spare, a quarter may go at once, and then one every 4 hours.
    await climb(5);
    expect(await account.positions()).toMatchObject([{ sl: 1.098 }]);
    expect(await waitsOf(account)).toEqual([{ reason: 'max_requests_per_day', until: '2051-01-03T04:00:00.000Z' }]);
    expect(await heldNotices(account)).toMatchObject([{ title: 'Trailing held back' }]);

    await stack.time.skipTo('2051-01-03T23:00:00Z');
    await untilPositions(account, [{ sl: 1.1 }]);
    await climb(7);
    expect(await gaugeOf(account)).toEqual({ limit: 12, used: 9, left: 0 });
    expect(await waitsOf(account)).toEqual([{ reason: 'max_requests_per_day', until: '2051-01-04T00:00:00.000Z' }]);
    const told = await stack.sql("SELECT id FROM notices WHERE account_id = ? AND kind = 'stops_not_set'", [
      account.id,
    ]);
    expect(told).toHaveLength(1);

    await stack.time.skipTo('2051-01-04T00:00:01Z');
    await untilPositions(account, [{ sl: 1.107 }]);
    expect([await waitsOf(account), await heldNotices(account)]).toEqual([undefined, []]);
  });
});
