/** What becomes of open orders and positions in a blackout, outside the trading hours, around news and at the weekend. */
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { limitedOn, moveTo, riskOf, ruleOf } from '../guard/limited.js';
import { BUY as OPEN, CLOSE, DONE, EURUSD, hookedAccount, untilPositions } from '../hooks/alerts.js';
import { BUY, BUY_POUNDS, begin, untilConnected } from '../promises/trading.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { Clock, apiClient, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';

/** A Tuesday. */
const stack = await useSimulatedStack({ at: '2051-01-03T10:00:00Z' });
const person = await seedPerson(stack);
await stack.sql("UPDATE sessions SET expires_at = '2052-01-01'");

/** EURUSD is at 1.1000 / 1.1001. This order loses 20 dollars at its stop. */
const LIMIT = { ...BUY, type: 'buy_limit', price: 1.099, sl: 1.097 };
const ENTRY = { ...OPEN, entry: { type: 'limit', price: 1.099 } };
const HOUR_S = 3600;

const inS = (seconds: number) => new Date(Clock.nowMs() + seconds * 1000).toISOString();
const blackout = (fromS: number, toS: number, action?: string) => ({ from: inS(fromS), to: inS(toS), action });
const setLimits = (account, limits: object) => bodyOf(person.patch(`/v1/accounts/${account.id}/limits`, limits));
const place = async (account, order: object = LIMIT) => (await bodyOf(account.placeOrder(order))).result.order;
const rowsOf = (account) => stack.sql('SELECT state FROM pulled_orders WHERE account_id = ?', [account.id]);
const toldOf = async (account, kind: string) =>
  (
    await stack.sql('SELECT message FROM notices WHERE account_id = ? AND kind = ? ORDER BY id', [account.id, kind])
  ).map(({ message }) => message);
const untilTold = (account, kind: string, text: RegExp, timeoutMs = 30_000) =>
  eventually(async () => expect(await toldOf(account, kind)).toEqual([expect.stringMatching(text)]), { timeoutMs });
const untilRows = (account, ...states: string[]) =>
  eventually(async () => expect((await rowsOf(account)).map(({ state }) => state)).toEqual(states));

/** Begins a blackout, and resolves once the account's one order is off for it. */
async function pull(account, forS = HOUR_S) {
  await setLimits(account, { blackouts: [blackout(0, forS)] });
  await eventually(async () => expect(await rowsOf(account)).toContainEqual({ state: 'off' }));
}
const fire = (account, then: object) => account.post('/triggers', { when: { at: inS(2) }, then });
const reopen = (account) => setLimits(account, { blackouts: null });

/** Resolves with the account's one order, once that is at the broker under another ticket. */
const untilBack = (account, old: number, timeoutMs = 30_000) =>
  eventually(
    async () => {
      const orders = await account.orders();
      expect(orders.map(({ ticket, pulled }) => [ticket === old, pulled])).toEqual([[false, undefined]]);
      return orders[0];
    },
    { timeoutMs },
  );

async function expectNothingBack(account) {
  const sends = await account.sends();
  await reopen(account);
  await stack.time.sleep(3000);
  expect([await account.orders(), await account.sends()]).toEqual([[], sends]);
  expect(await rowsOf(account)).toEqual([{ state: 'ended' }]);
}

async function withPulled(order: object = LIMIT, forS = HOUR_S) {
  const account = await stack.paperAccount();
  const ticket = await place(account, order);
  await pull(account, forS);
  return { account, ticket };
}

async function whileStopped(account, work: () => Promise<unknown>) {
  await Promise.all([stack.gateway.stop(), stack.host.stop()]);
  await work();
  await Promise.all([stack.host.start(), stack.gateway.start()]);
  await stack.ready();
  await untilConnected(account);
}
const awayUntil = (account, time: string) => whileStopped(account, () => stack.time.skipTo(time));

describe('pull_orders', () => {
  it('takes an order off a minute before, lists it meanwhile, and puts it back as it was', async () => {
    const window = blackout(65, 70);
    const account = await limitedOn(stack, { blackouts: [window], max_entries_per_day: 1 });
    const terms = { tp: 1.105, magic: 77, comment: 'swing' };
    const ticket = await place(account, { ...LIMIT, ...terms, expiration: inS(HOUR_S) });
    const [before] = await account.orders();
    await stack.time.sleep(3000);
    expect(await account.orders()).toEqual([before]);

    await stack.time.sleep(3000);
    const pulled = { by: 'blackouts', until: window.to };
    expect(await account.orders()).toEqual([{ ...before, pulled }]);
    const { accounts } = await bodyOf(stack.api.get(`/v1/overview/summary?account=${account.id}`));
    expect(accounts[0].orders).toMatchObject([{ ticket, pulled }]);
    await moveTo(account, 1.098);
    await moveTo(account, 1.1);

    const after = await untilBack(account, ticket, 70_000);
    expect(Clock.nowMs()).toBeGreaterThanOrEqual(Date.parse(window.to));
    expect(after).toMatchObject({ ...terms, price_open: 1.099, sl: 1.097, expiration: before.expiration });
    expect([await account.positions(), await account.sends()]).toEqual([[], 3]);
    expect((await riskOf(account)).gauges.max_entries_per_day.used).toBe(1);
    await setLimits(account, { max_entries_per_day: 2 });
    expect(await ruleOf(account.placeOrder(BUY))).toBe('completed');
  });

  it('leaves orders alone under bar_entries', async () => {
    const account = await stack.paperAccount();
    await place(account);
    await setLimits(account, { blackouts: [blackout(0, HOUR_S, 'bar_entries')] });
    await stack.time.sleep(2000);
    expect([await rowsOf(account), await account.sends()]).toEqual([[], 1]);
  });

  it('takes off an order that was on its way, and keeps it off through windows that overlap', async () => {
    const account = await limitedOn(stack, { blackouts: [blackout(5, 8), blackout(7, 12)] });
    await account.inject('lag_orders', { ms: 1500 });
    const ticket = await place(account);
    const endMs = Clock.nowMs() + 11_000;
    await untilRows(account, 'off');
    await untilBack(account, ticket);
    expect([Clock.nowMs() > endMs, await account.sends()]).toEqual([true, 3]);
  });

  it('puts back an order of which Fillgate has no request, as of one placed in MT5', async () => {
    const account = await stack.paperAccount();
    const order = { ...BUY, type: 'sell_stop_limit', price: 1.09, stoplimit: 1.091 };
    const ticket = await place(account, order);
    await stack.sql('DELETE FROM trade_requests WHERE account_id = ?', [account.id]);
    await pull(account);
    await reopen(account);
    expect(await untilBack(account, ticket)).toMatchObject({ type: order.type, price_open: 1.09, stoplimit: 1.091 });
  });

  it.each([
    ['timeout_executed', 3],
    ['timeout_not_executed', 4],
    ['reject', 4],
    ['lag_history_orders', 3],
    ['lag_all', 3],
  ])('brings the order back once when its cancel meets %s', async (fault, sends) => {
    const account = await stack.paperAccount();
    const ticket = await place(account);
    await account.inject(fault, { ms: 2000 });
    await pull(account);
    await reopen(account);
    await untilBack(account, ticket);
    expect(await account.sends()).toBe(sends);
  });

  it('says that an order cannot be taken off, and does not put back one that filled', async () => {
    const account = await stack.paperAccount();
    await place(account);
    await account.inject('reject', { count: 1000 });
    await setLimits(account, { blackouts: [blackout(0, HOUR_S)] });
    await untilTold(account, 'sweep_held_up', /buy limit order for 0.1 lots of EURUSD at 1.099 could not be taken off/);
    await moveTo(account, 1.0985);
    await untilRows(account, 'ended');
    await account.clearFaults();
    await expectNothingBack(account);
    expect(await account.positions()).toHaveLength(1);
  });

  it("stops trying before it uses the day's requests that exits need", async () => {
    const account = await limitedOn(stack, { max_requests_per_day: 10 });
    await place(account);
    await account.inject('reject', { count: 1000 });
    await setLimits(account, { blackouts: [blackout(0, HOUR_S)] });
    await stack.time.sleep(45_000);
    // One is kept for the order, and two as a margin.
    expect(await account.sends()).toBe(7);
  });

  it('counts the cancel and the new order among the requests of the day', async () => {
    const account = await limitedOn(stack, { max_requests_per_day: 100 });
    const ticket = await place(account);
    await pull(account);
    await reopen(account);
    await untilBack(account, ticket);
    expect((await riskOf(account)).gauges.max_requests_per_day.used).toBe(3);
  });

  it('keeps orders off from when the news calendar runs out until it is complete again, and closes nothing', async () => {
    const [account, barring] = [await stack.paperAccount(), await stack.paperAccount()];
    const completeFor = (seconds: number) =>
      bodyOf(person.put(`/v1/workspaces/${stack.workspace}/news/completeness`, { complete_until: inS(seconds) }));
    const rule = { impact: 'high', minutes_before: 1, minutes_after: 1 };
    await completeFor(130);
    await setLimits(account, { news: [{ ...rule, action: 'flatten' }] });
    await setLimits(barring, { news: [{ ...rule, action: 'bar_entries' }] });
    await bodyOf(account.placeOrder(BUY));
    const ticket = await place(account);
    await place(barring);
    expect(await rowsOf(account)).toEqual([]);
    await stack.time.sleep(12_000);
    await untilRows(account, 'off');
    await stack.time.skipTo(inS(HOUR_S / 2));
    await stack.time.sleep(6000);
    expect(await account.orders()).toMatchObject([{ ticket, pulled: { by: 'news' } }]);
    await completeFor(HOUR_S);
    await untilBack(account, ticket);
    expect([await account.positions(), await rowsOf(barring)]).toMatchObject([[{ volume: 0.1 }], []]);
    for (const each of [account, barring]) await setLimits(each, { news: null });
  });

  it('forgets an order that stayed at the broker throughout', async () => {
    const account = await stack.paperAccount();
    const ticket = await place(account);
    await account.inject('reject', { count: 1000 });
    await setLimits(account, { blackouts: [blackout(0, 2)] });
    await untilRows(account, 'pulling');
    await untilRows(account);
    expect(await account.orders()).toMatchObject([{ ticket }]);
  });

  it('puts nothing back after a blackout for ever', async () => {
    const account = await stack.paperAccount();
    await place(account);
    await setLimits(account, { blackouts: [{ from: inS(0), to: '9999-12-31T00:00:00.000Z' }] });
    await untilTold(account, 'closed_for_window', /^Fillgate has cancelled 1 pending order for a blackout\.$/);
    expect([await account.orders(), await rowsOf(account)]).toEqual([[], []]);
  });
});

describe('putting back', () => {
  it.each([
    ['the price has passed it', (account) => moveTo(account, 1.098), /price has passed it/],
    ['a limit bars it', (account) => setLimits(account, { max_lots_per_order: 0.05 }), /0\.05/],
    ['the broker refuses it', (account) => account.inject('reject'), /broker rejected it/],
  ])('tells the owner and opens nothing when %s', async (_name, meanwhile, why) => {
    const { account } = await withPulled();
    await meanwhile(account);
    await reopen(account);
    await untilTold(account, 'order_not_put_back', why);
    await untilRows(account, 'ended');
    expect([await account.orders(), await account.positions()]).toEqual([[], []]);
  });

  it('leaves one order of those that the trader places again in MT5 while it is off', async () => {
    const { account } = await withPulled();
    await account.manual({ action: 'open', ...LIMIT });
    await untilRows(account, 'off', 'off');
    await account.manual({ action: 'open', ...LIMIT, price: 1.0991 });
    await untilRows(account, 'off', 'off', 'off');
    await reopen(account);
    await untilRows(account, 'ended', 'ended', 'back');
    expect(await account.orders()).toMatchObject([{ price_open: 1.0991 }]);
    expect(await toldOf(account, 'order_not_put_back')).toEqual(Array(2).fill(expect.stringMatching(/placed in MT5/)));
  });

  it('does not follow a copy from MT5 that has filled', async () => {
    const { account } = await withPulled();
    await setLimits(account, { blackouts: [blackout(0, HOUR_S, 'bar_entries')] });
    await account.manual({ action: 'open', ...LIMIT });
    await moveTo(account, 1.0985);
    await moveTo(account, 1.1);
    await reopen(account);
    await untilTold(account, 'order_not_put_back', /placed in MT5/);
    await untilRows(account, 'ended');
    expect([await account.orders(), await account.positions()]).toMatchObject([[], [{ volume: 0.1 }]]);
  });

  it('brings back orders that were alike from the start, beside one from MT5 at another price', async () => {
    const account = await stack.paperAccount();
    await account.manual({ action: 'open', ...LIMIT });
    await account.manual({ action: 'open', ...LIMIT });
    await pull(account);
    await account.manual({ action: 'open', ...LIMIT, price: 1.098 });
    await untilRows(account, 'off', 'off', 'off');
    await account.inject('comment_blank', { count: 3 });
    await reopen(account);
    await untilRows(account, 'back', 'back', 'back');
  });

  it('tells of an order that expires while it is off', async () => {
    const { account } = await withPulled({ ...LIMIT, expiration: inS(62) }, 64);
    await untilTold(account, 'order_not_put_back', /expired/, 70_000);
    await expectNothingBack(account);
  });

  it('waits for a market that is still closed', async () => {
    const { account, ticket } = await withPulled();
    await account.inject('market_closed', { ms: 10_000 });
    await reopen(account);
    await stack.time.sleep(5000);
    expect(await account.orders()).toMatchObject([{ ticket, pulled: { by: 'blackouts' } }]);
    await untilBack(account, ticket);
    expect(await toldOf(account, 'order_not_put_back')).toEqual([]);
  });

  it('places it once when the answer is lost', async () => {
    const { account, ticket } = await withPulled();
    await account.inject('timeout_executed');
    await reopen(account);
    await untilRows(account, 'back');
    await untilBack(account, ticket);
    expect(await account.sends()).toBe(3);
  });

  it('places it once with two workers', async () => {
    const worker = await stack.addGateway('worker');
    const { account, ticket } = await withPulled(LIMIT, 3);
    await untilBack(account, ticket);
    await worker.stop();
    expect(await account.sends()).toBe(3);
  });

  it.each([
    ['its cancel', "state = 'pulling'", false],
    ['the window', "state = 'off'", false],
    ['the new order', "state = 'returning', new_ticket = NULL, ended_at = NULL", true],
  ])('places it once after a crash that followed %s', async (_step, asLeft, wasPlaced) => {
    const { account, ticket } = await withPulled(LIMIT, 5);
    if (wasPlaced) await untilRows(account, 'back');
    await whileStopped(account, () =>
      stack.sql(`UPDATE pulled_orders SET ${asLeft} WHERE account_id = ?`, [account.id]),
    );
    await untilRows(account, 'back');
    await untilBack(account, ticket);
    expect(await account.sends()).toBe(3);
  });

  it('does not place it long after the window', async () => {
    const { account } = await withPulled(LIMIT, 30);
    await awayUntil(account, inS(400));
    await untilTold(account, 'order_not_put_back', /was away when it was due back/);
    await expectNothingBack(account);
  });
});

describe('an order that is off', () => {
  it.each([
    ['its ticket', (account, ticket) => account.delete(`/orders/${ticket}`), { state: 'completed' }],
    ['close_positions', (account) => account.post('/positions/close', { pending_orders: true }), { done: true }],
    ['a trigger', (account) => fire(account, { action: 'close_all' }), { state: 'waiting' }],
    ['the kill switch', (account) => account.post('/kill-switch'), { flat: true }],
  ])('is cancelled for good by %s', async (_way, cancel, answer) => {
    const { account, ticket } = await withPulled();
    expect(await bodyOf(cancel(account, ticket))).toMatchObject(answer);
    await untilRows(account, 'ended');
    await bodyOf(account.delete('/kill-switch'));
    await expectNothingBack(account);
    expect([await account.sends(), await toldOf(account, 'order_not_put_back')]).toEqual([2, []]);
  });

  it.each([
    ['cancel', { action: 'cancel', ...EURUSD }],
    ['close_all', { action: 'close_all' }],
    ['reverse', { ...OPEN, action: 'reverse', side: 'sell' }],
  ])("is cancelled for good by its hook's %s", async (_action, alert) => {
    const { account, run } = await hookedAccount(stack);
    await run(ENTRY);
    await pull(account);
    await run(alert);
    await expectNothingBack(account);
  });

  it('is gone after a cancel that meets its return', async () => {
    const { account, ticket } = await withPulled();
    await account.inject('slow', { ms: 800 });
    await reopen(account);
    await untilRows(account, 'returning');
    expect((await bodyOf(begin(account.delete(`/orders/${ticket}`)))).state).toBe('completed');
    await untilRows(account, 'back');
    expect([await account.orders(), await account.sends()]).toEqual([[], 4]);
  });

  it('refuses a change and says why, and answers to its first ticket after two windows', async () => {
    const { account, ticket } = await withPulled();
    const { body } = await account.patch(`/orders/${ticket}`, { price: 1.0985 });
    expect(body).toMatchObject({ state: 'not_sent', message: expect.stringContaining('off the broker') });
    await reopen(account);
    const second = await untilBack(account, ticket);
    await pull(account);
    await reopen(account);
    await untilBack(account, second.ticket);
    await bodyOf(account.patch(`/orders/${ticket}`, { price: 1.0985 }));
    expect(await account.orders()).toMatchObject([{ price_open: 1.0985 }]);
    await bodyOf(account.delete(`/orders/${ticket}`));
    expect(await account.orders()).toEqual([]);
  });

  it('goes with its account', async () => {
    const { account } = await withPulled();
    await bodyOf(person.delete(`/v1/accounts/${account.id}`));
    expect(await rowsOf(account)).toEqual([]);
  });

  it.each(['hedging', 'netting'])('keeps its lane and its ladder on a %s account', async (margin_mode) => {
    const { account, run } = await hookedAccount(stack, { margin_mode });
    await run({ ...ENTRY, lots: 1, tag: 'dip', tp: [10, 50].map((pips) => ({ pips, part: 25 })) });
    const [{ ticket }] = await account.orders();
    await pull(account, 65);
    await untilBack(account, ticket, 70_000);
    await moveTo(account, 1.0989);
    await untilPositions(account, [{ volume: 1 }]);
    await moveTo(account, 1.1001);
    await untilPositions(account, [{ volume: 0.75 }]);
    expect(await run({ ...CLOSE, tag: 'dip' })).toMatchObject(DONE);
    expect(await account.positions()).toEqual([]);
  });

  it("stays in its credential's budget, and is not a second entry", async () => {
    const [account, other] = [await stack.paperAccount(), await stack.paperAccount()];
    const { key } = await keyOf(person, { budget: { currency: 'USD', max_risk: 30, max_entries_per_day: 2 } });
    const used = async () => {
      const { gauges } = await riskOf(other.as(key));
      return [gauges['budget.max_risk'].used, gauges['budget.max_entries_per_day'].used];
    };
    const ticket = await place(account.as(key));
    await pull(account);
    expect([await used(), await ruleOf(other.as(key).placeOrder(LIMIT))]).toEqual([[20, 1], 'budget.max_risk']);
    await place(other.as(key), { ...LIMIT, volume: 0.05 });
    await reopen(account);
    await untilBack(account, ticket);
    expect(await used()).toEqual([30, 2]);
  });

  it('keeps its approval, and does not come back for a key that is revoked', async () => {
    const account = await stack.paperAccount();
    const { key, id } = await keyOf(person, { budget: { approval_above_lots: 0.05 } });
    const { request } = (await account.as(key).placeOrder(LIMIT)).body;
    await bodyOf(person.post(`/v1/accounts/${account.id}/requests/${request}/approve`));
    const { result } = await account.settled(request);
    await pull(account);
    await reopen(account);
    await untilBack(account, result.order);
    expect((await account.as(key).placeOrder({ ...BUY, volume: 0.05 })).body.state).toBe('completed');

    await pull(account);
    await bodyOf(person.delete(`/v1/keys/${id}`));
    await reopen(account);
    await untilTold(account, 'order_not_put_back', /may no longer trade/);
  });

  it('is cancelled at its closing time', async () => {
    const account = await stack.paperAccount();
    const api = apiClient(stack.url, (await keyOf(person)).key);
    const trade = { accounts: [account.id], symbol: 'EURUSD', lots: 0.1 };
    await bodyOf(api.post('/v1/trades', { ...trade, side: 'buy', entry: ENTRY.entry, close_at: inS(20) }));
    await pull(account);
    await untilRows(account, 'ended');
    await expectNothingBack(account);
  });
});

describe('flatten', () => {
  it('bars entries and closes a minute before, keeps flat, and puts orders back', async () => {
    const window = blackout(63, 66, 'flatten');
    const account = await limitedOn(stack, { blackouts: [window] });
    await bodyOf(account.placeOrder(BUY));
    const ticket = await place(account);
    await untilTold(account, 'closed_for_window', /^Fillgate has closed 0.1 lots of EURUSD for a blackout\.$/);
    expect(Date.parse(window.from) - Clock.nowMs()).toBeGreaterThan(55_000);
    expect(await ruleOf(account.placeOrder(BUY))).toBe('blackouts');
    await account.manual({ action: 'open', ...BUY });
    await untilPositions(account, []);
    await untilBack(account, ticket, 70_000);
  });

  it('acts on the symbols of the news alone, closes nothing inside its window, and ends with the event', async () => {
    const prices = { EURUSD: [1.1, 1.1001], GBPUSD: [1.3, 1.3001] };
    const account = await stack.paperAccount({ prices });
    const news = `/v1/workspaces/${(await bodyOf(account.get())).workspace}/news`;
    await bodyOf(person.put(`${news}/completeness`, { complete_until: inS(24 * HOUR_S) }));
    await setLimits(account, { news: [{ impact: 'high', minutes_before: 1, minutes_after: 30, action: 'flatten' }] });
    await bodyOf(account.placeOrder(BUY));
    await bodyOf(account.placeOrder(BUY_POUNDS));
    const ticket = await place(account);
    const { id } = await bodyOf(person.post(`${news}/events`, { time: inS(120), currency: 'EUR', title: 'Rates' }));
    await untilPositions(account, [{ symbol: 'GBPUSD' }]);
    expect(await ruleOf(account.placeOrder(BUY))).toBe('news');

    await stack.time.sleep(61_000);
    const { position } = await account.manual({ action: 'open', ...BUY });
    await untilTold(account, 'sweep_held_up', /open in a news window/);
    expect((await bodyOf(account.close(position))).state).toBe('completed');
    await bodyOf(person.delete(`${news}/events/${id}`));
    await untilBack(account, ticket, 3000);
  });

  it('closes each night, and the weekend cancels what is off', async () => {
    const account = await stack.paperAccount();
    await awayUntil(account, '2051-01-05T16:58:50Z');
    const trading_hours = [{ days: ['mon', 'thu', 'fri'], from: '08:00', to: '17:00' }];
    await setLimits(account, { trading_hours, outside_hours: 'flatten', flatten_before_weekend: '20:00' });
    await bodyOf(account.placeOrder(BUY));
    const ticket = await place(account);
    await untilPositions(account, []);
    await untilRows(account, 'off');
    await awayUntil(account, '2051-01-06T07:59:55Z');
    await untilBack(account, ticket);

    await awayUntil(account, '2051-01-06T19:59:50Z');
    await untilRows(account, 'back', 'off');
    await untilRows(account, 'back', 'ended');
    await awayUntil(account, '2051-01-09T08:00:00Z');
    await stack.time.sleep(3000);
    expect([await account.orders(), await account.sends()]).toEqual([[], 6]);
  });
});

it('puts nothing back after a restore, and tells of the orders that were taken off before the backup or since', async () => {
  const [before, since] = [await withPulled(), await stack.paperAccount()];
  const ticket = await place(since);
  const file = join(stack.folder, 'windows.backup');
  await stack.cli('backup', file);
  await bodyOf(before.account.delete(`/orders/${before.ticket}`));
  await pull(since);
  await stack.gateway.stop();
  await stack.cli('restore', file);
  await stack.cli('resume');
  await stack.gateway.start();
  await stack.ready();
  await untilTold(before.account, 'order_not_put_back', /restored from a backup/);
  await untilTold(since, 'order_not_put_back', new RegExp(`ticket ${ticket} was taken off`));
  await expectNothingBack(before.account);
});
