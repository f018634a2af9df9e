/** Delays and slippage on the paper broker. A lot of EURUSD makes 10 USD a pip, and a pip is 10 points. */
import { describe, expect, it } from 'vitest';
import { BUY, CLOSE, DONE, SELL, hookedAccount, refused, strategy } from '../hooks/alerts.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { Clock, apiClient, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';
import { close, copyingOn, holds, moveTo, NETTING, open } from './copying.js';

const METRICS_TOKEN = 'm'.repeat(40);
const stack = await useSimulatedStack({ env: { METRICS_TOKEN, RATE_LIMIT_PER_MINUTE: 1e6 } });
const { accounts, copier } = copyingOn(stack);

const qualityOf = (account, query = '') => bodyOf(stack.api.get(`/v1/execution?account=${account.id}${query}`));
const msAgo = (ms: number) => new Date(Clock.nowMs() - ms).toISOString();
const between = (least: number, most: number) => expect.toSatisfy((value) => value >= least && value <= most);
const slipped = (price: number, points: number, money: number) => ({ price, points, money });

/** Of each fill, oldest first. */
async function executionsOf(account) {
  const { items } = await bodyOf(stack.api.get(`/v1/trades?account=${account.id}`));
  const trades = await Promise.all(items.map(({ id }) => bodyOf(stack.api.get(`/v1/trades/${id}`))));
  const fills = trades.flatMap((trade) => trade.fills).sort((a, b) => a.deal - b.deal);
  return fills.map(({ execution }) => execution);
}

async function metric(series: string) {
  const { text } = await apiClient(stack.url, METRICS_TOKEN).get('/metrics');
  const line = text.split('\n').find((each) => each.startsWith(`fillgate_fill_${series} `));
  return Number(line?.split(' ')[1] ?? 0);
}

describe('an alert', () => {
  it('that came 4 s late and slipped 12 pips says so, in its log, its trade, the report and the metrics', async () => {
    const { account, hook, send, outcome } = await hookedAccount(stack, { hook: { name: 'Breakout' } });
    await moveTo([account], 1.101);
    await account.inject('slow', { ms: 2000 });
    const alert = await send({ ...BUY, lots: 0.5, price: 1.1, sent_at: msAgo(4200) });
    await eventually(async () => expect(await account.sends()).toBe(1));
    await moveTo([account], 1.1011);

    expect((await outcome(alert)).execution).toMatch(
      /^It arrived 4\.2 s after its signal\. Its entry was filled 2(\.\d)? s later, at 1\.1012, 12 pips worse than the signal's 1\.1\.$/,
    );
    expect((await bodyOf(hook.get('/alerts'))).items).toMatchObject([{ slippage_pips: 12 }]);
    const execution = {
      signal_to_arrival_ms: between(4200, 4249),
      arrival_to_send_ms: between(0, 300),
      send_to_answer_ms: between(2000, 2300),
      against_signal: slipped(1.1, 120, 60),
      against_quote: slipped(1.1011, 10, 5),
    };
    expect(await executionsOf(account)).toEqual([execution]);
    const figures = { orders: 1, against_signal: { count: 1, worse: 1, points: { median: 120 }, money: 60 } };
    expect(await qualityOf(account)).toMatchObject({
      ...figures,
      currency: 'USD',
      money: 'paper',
      by_broker: [figures],
      by_symbol: [{ symbol: 'EURUSD', point: 0.00001, ...figures }],
      by_strategy: [{ strategy: hook.id, name: 'Breakout', ...figures }],
      worst: [{ trade: expect.stringMatching(/^trd_/), side: 'buy', lots: 0.5, price: 1.1012, execution }],
    });
    expect(await qualityOf(account, '&symbol=gbpusd')).toMatchObject({ orders: 0, by_symbol: [], worst: [] });
    expect(await qualityOf(account, `&to=${msAgo(60_000)}`)).toMatchObject({ orders: 0 });

    const labels = 'source="hook",money="paper"';
    expect(await metric(`delay_seconds_sum{stage="signal_to_arrival",${labels}}`)).toEqual(between(4.2, 4.25));
    // 0.0012 of 1.1
    expect(await metric(`slippage_basis_points_sum{against="signal",${labels}}`)).toBeCloseTo(10.909, 3);
  });

  it('counts once where it reverses a netted position in several deals', async () => {
    const { account, run } = await hookedAccount(stack, NETTING);
    const counted = () => metric('delay_seconds_count{stage="send_to_answer",source="hook",money="paper"}');
    const before = await counted();
    await moveTo([account], 1.1);
    await run({ ...BUY, price: 1.1 });
    await account.inject('several_deals');
    await run({ ...SELL, lots: 0.6, price: 1.1003 });

    expect(await executionsOf(account)).toHaveLength(5);
    // 1 pip on 0.1 lots, and 3 pips on 0.6.
    const against_signal = { count: 2, points: { average: 20, median: 20, p95: 30 }, money: 19 };
    expect(await qualityOf(account)).toMatchObject({ orders: 2, send_to_answer_ms: { count: 2 }, against_signal });
    expect((await counted()) - before).toBe(2);
  });

  it("says what it can of a close, of TradingView's whole seconds, and of a clock that is ahead", async () => {
    const { account, run } = await hookedAccount(stack);
    await moveTo([account], 1.1);
    expect((await run({ ...BUY, sent_at: msAgo(-5000) })).execution).toMatch(
      /^Its entry was filled \d+ ms after the alert arrived, at 1\.1001\. There is no signal price/,
    );
    await stack.time.sleep(8000);
    expect((await run({ ...CLOSE, price: 1.0998, sent_at: msAgo(2000).replace(/\.\d+/, '') })).execution).toMatch(
      /^It arrived up to [23](\.\d)? s after its signal\. Its close .* at 1\.1, 2 pips better than the signal's 1\.0998\.$/,
    );
    const [entry, exit] = await executionsOf(account);
    expect(entry).not.toHaveProperty('signal_to_arrival_ms');
    expect(exit.against_signal).toEqual(slipped(1.0998, -20, -2));
  });
});

it('keeps currencies apart, and measures a stop loss against its level', async () => {
  const both = await accounts({}, { currency: 'EUR' });
  await moveTo(both, 1.1);
  for (const account of both) await open(account, 1, { sl: 1.09 });
  await moveTo(both, 1.0895);
  const report = await bodyOf(stack.api.get(`/v1/execution?accounts=${both[0].id}&accounts=${both[1].id}`));
  expect(report).toMatchObject({
    currency: 'USD',
    against_level: { count: 1, points: { median: 50 }, money: 50 },
    by_strategy: [{ name: 'By hand' }],
    others: [{ currency: 'EUR', against_level: { count: 1, money: between(45.4, 45.9) } }],
  });
});

it('reports the latest fills of a period that has too many, and says so', async () => {
  const { account, run } = await hookedAccount(stack);
  await run(BUY);
  await stack.time.sleep(1000);
  const { slowest } = await qualityOf(account);
  const copies = Array.from({ length: 20_000 }, (_, index) => index + 1);
  // One a second, back from the real one.
  await stack.sql(
    `INSERT INTO fills SELECT account_id, ticket + n, effect, trade_id, ends, at - INTERVAL n SECOND, time_assumed, lots, 0, 0, 0, 0,
       JSON_SET(deal, '$.order', CONCAT(n)), facts, quality
     FROM fills, JSON_TABLE(?, '$[*]' COLUMNS (n INT PATH '$')) AS copies WHERE account_id = ?`,
    [JSON.stringify(copies), account.id],
  );
  expect(await qualityOf(account)).toMatchObject({
    orders: 20_000,
    from_utc: new Date(Date.parse(slowest[0].at) - 20_000_000 + 1).toISOString(),
    period_cut: expect.stringContaining('too many fills'),
  });
  expect(await qualityOf(account, `&from=${msAgo(60_000)}`)).not.toHaveProperty('period_cut');
});

it("measures a copy from its leader's fill, in and out, and a top-up from nothing", async () => {
  const [leader, same, reversing, late] = await accounts({}, {}, {}, {});
  await moveTo([leader], 1.1);
  await moveTo([same, reversing, late], 1.1002);
  await copier(leader, [same, { account: reversing, reverse: true }]);
  const position = await open(leader, 1);
  await Promise.all([holds(same, [1]), holds(reversing, [-1])]);
  await copier(leader, [late], { copy_open: true });
  await holds(late, [1]);
  await close(leader, position);
  for (const follower of [same, reversing, late]) await holds(follower, []);

  // The leader bought at 1.1001 and sold at 1.1. The followers are quoted 1.1002 / 1.1003.
  const copied = (...slippage) => ({ signal_to_arrival_ms: between(0, 2000), against_signal: slipped(...slippage) });
  expect(await executionsOf(same)).toMatchObject([copied(1.1001, 20, 20), copied(1.1, -20, -20)]);
  expect(await executionsOf(reversing)).toMatchObject([copied(1.1001, -10, -10), copied(1.1, 30, 30)]);
  expect(Object.keys((await executionsOf(late))[0])).toEqual([
    'arrival_to_send_ms',
    'send_to_answer_ms',
    'against_quote',
  ]);
});

it("measures a trigger from its level, and only on the level's own symbol", async () => {
  const [account] = await accounts({});
  await moveTo([account], 1.1);
  await account.setPrice('GBPUSD', 1.12, 1.1201);
  await open(account, 1, { symbol: 'GBPUSD' });
  const trigger = (when, then) => bodyOf(account.post('/triggers', { when: { symbol: 'EURUSD', ...when }, then }));
  await trigger({ above: 1.101 }, { action: 'open', side: 'buy', lots: 0.1 });
  await trigger({ below: 1.099 }, { action: 'close_all' });
  await stack.time.sleep(1000);
  await moveTo([account], 1.1014);
  await holds(account, [0.1, 1]);
  await moveTo([account], 1.0987);
  await holds(account, []);

  const { by_symbol } = await qualityOf(account);
  // It bought at 1.1015 and sold at 1.0987.
  const against_signal = { count: 2, points: { median: 40, p95: 50 }, money: 8 };
  expect(by_symbol).toMatchObject([
    { symbol: 'EURUSD', signal_to_arrival_ms: { count: 2, p95: between(0, 1000) }, against_signal },
    { symbol: 'GBPUSD', signal_to_arrival_ms: { count: 1 } },
  ]);
  expect(by_symbol[1]).not.toHaveProperty('against_signal');
});

it("does not count a person's wait before approving", async () => {
  const [account] = await accounts({});
  const owner = await seedPerson(stack);
  const agent = apiClient(stack.url, (await keyOf(owner, { budget: { approval_above_lots: 0.5 } })).key);
  const order = { symbol: 'EURUSD', type: 'buy', volume: 1 };
  const { request } = await bodyOf(agent.post(`/v1/accounts/${account.id}/orders`, order, { key: 'a' }));
  const trade = { accounts: [account.id], symbol: 'EURUSD', side: 'buy', lots: 2 };
  const { instruction } = await bodyOf(agent.post('/v1/trades', trade, { key: 'b' }));
  await stack.time.sleep(20_000);
  await bodyOf(owner.post(`/v1/accounts/${account.id}/requests/${request}/approve`));
  await bodyOf(owner.post(`/v1/instructions/${instruction}/approve`));
  await holds(account, [1, 2]);
  expect(await qualityOf(account)).toMatchObject({
    send_to_answer_ms: { count: 2 },
    arrival_to_send_ms: { count: 1, p95: between(0, 1000) },
  });
});

describe("a hook's limit on a price move", () => {
  const FIVE_PIPS = { unit: 'pips', value: 5 };
  async function limited({ hook = {}, ...more } = {}) {
    const hooked = await hookedAccount(stack, { hook: { maxMove: FIVE_PIPS, ...hook }, ...more });
    await hooked.account.setPrice('EURUSD', 1.1, 1.1003);
    return hooked;
  }

  it('goes by the bid, either way, and refuses an entry that has no price', async () => {
    const { hook, run, held } = await limited();
    expect(await run({ ...BUY, price: 1.0995 })).toMatchObject(DONE);
    expect(await run({ ...BUY, price: 1.09949 })).toMatchObject({
      ...refused('price_moved'),
      message: "The bid, 1.1, is 5.1 pips above the signal's price, 1.09949, and the hook allows a move of 5 pips.",
      cure: { tool: 'update_hook' },
      execution: null,
    });
    expect(await run({ ...BUY, price: 1.1006 })).toMatchObject(refused('price_moved', /6 pips below/));
    expect(await run({ ...SELL, price: 1.1006 })).toMatchObject(refused('price_moved'));
    for (const price of [undefined, '{{close}}', 'NaN', 0])
      expect(await run({ ...BUY, price })).toMatchObject(refused('invalid', /has none. Add `"price"/));
    expect(await held()).toEqual(['buy 0.1']);

    await bodyOf(hook.patch('', { maxMove: { unit: 'percent', value: 0.1 } }));
    expect(await run({ ...BUY, price: 1.099 })).toMatchObject(DONE);
    expect(await run({ ...BUY, price: 1.0988 })).toMatchObject(refused('price_moved', /0\.11% above/));
    expect((await bodyOf(hook.patch('', { name: 'Kept' }))).maxMove).toEqual({ unit: 'percent', value: 0.1 });
    expect((await stack.cli('hooks', 'set', hook.id, '--max-move', 'off')).stdout).toContain('Kept has no limit');
    expect(await run(BUY)).toMatchObject(DONE);
  });

  it('stops no exit, nor the closing part of a reversal', async () => {
    const { run, held } = await limited();
    const skipped = (reason: string) => ({ state: 'partial', reason });
    for (const [exit, outcome] of [
      [CLOSE, DONE],
      [{ ...CLOSE, price: 1.2 }, DONE],
      [strategy('long', 1, 'flat', 0), DONE],
      [{ ...SELL, action: 'reverse', price: 1.11 }, skipped('price_moved')],
      [{ ...SELL, action: 'reverse' }, skipped('invalid')],
      [strategy('long', 1, 'short', 1, { price: 1.11 }), skipped('price_moved')],
    ]) {
      expect(await run({ ...BUY, price: 1.1 })).toMatchObject(DONE);
      expect(await run(exit)).toMatchObject(outcome);
      expect(await held()).toEqual([]);
    }
  });

  it('lets an opposite order close a netted position, and not turn it round', async () => {
    const { run, held } = await limited(NETTING);
    await run({ ...BUY, lots: 0.3, price: 1.1 });
    expect(await run(SELL)).toMatchObject(DONE);
    expect(await held()).toEqual(['buy 0.2']);
    const turn = { ...SELL, lots: 0.5, price: 1.11, sl: { pips: 20 } };
    expect(await run(turn)).toMatchObject({ state: 'partial', reason: 'price_moved' });
    expect(await held()).toEqual([]);
    expect(await run(turn)).toMatchObject(refused('price_moved'));
  });

  it("does not make up for a strategy's skipped entry", async () => {
    const { run, held } = await limited({ settings: { lotsPerContract: 0.1 } });
    expect(await run(strategy('flat', 0, 'long', 3, { price: 1.09 }))).toMatchObject(refused('price_moved'));
    expect(await run(strategy('long', 3, 'long', 2))).toMatchObject({ state: 'nothing_to_do' });
    expect(await run(strategy('long', 2, 'long', 3, { price: 1.1 }))).toMatchObject(DONE);
    expect(await held()).toEqual(['buy 0.1']);
  });

  it('holds a pending order whose level counts from the market, and not one at a stated price', async () => {
    const { run } = await limited();
    expect(await run({ ...BUY, entry: { type: 'limit', price: 1.09 } })).toMatchObject({ ...DONE, execution: null });
    const fromMarket = { ...BUY, entry: { type: 'limit', offset_pips: 20 }, price: 1.09 };
    expect(await run(fromMarket)).toMatchObject(refused('price_moved'));
  });

  it('is checked again before a retry', async () => {
    const { account, send, outcome, held } = await limited();
    await account.inject('requote');
    const alert = await send({ ...BUY, price: 1.1 });
    await eventually(async () => expect(await account.sends()).toBe(1));
    await moveTo([account], 1.101);
    expect(await outcome(alert)).toMatchObject({ reason: 'price_moved' });
    expect(await held()).toEqual([]);
  });

  it('holds in a dry run unless the price is a sample, and not for an alert that is sent again', async () => {
    const { account, hook, send, outcome } = await limited();
    const far = { ...BUY, price: 1.09 };
    expect(await outcome((await hook.test(far)).id)).toMatchObject(refused('price_moved'));
    const sampled = await hook.test({ ...BUY, price: 1 });
    expect(sampled.message).toMatch(/was not checked/);
    expect(await outcome(sampled.id)).toMatchObject(DONE);
    expect(await outcome(await send({ ...BUY, price: 1 }))).toMatchObject(refused('price_moved'));

    const alert = await send(far);
    await outcome(alert);
    const resent = await bodyOf(hook.post(`/alerts/${alert}/resend`, { accounts: [account.id] }, { key: 'again' }));
    expect(await outcome(resent.id)).toMatchObject(DONE);
    expect((await executionsOf(account))[0]).not.toHaveProperty('against_signal');
  });

  it("takes PineConnector's and TradersPost's prices", async () => {
    const pine = await limited({ hook: { format: 'pineconnector' } });
    expect(await pine.run('1,buy,EURUSD,vol_lots=0.1,price=1.09')).toMatchObject(refused('price_moved'));
    expect((await pine.run('1,buy,EURUSD,vol_lots=0.1,price=1.1')).execution).toMatch(/3 pips worse/);
    expect((await pine.run('1,closelong,EURUSD,price=1.1001')).execution).toMatch(/1 pip worse/);

    const { run, held } = await limited({ hook: { format: 'traderspost' } });
    const buy = { ticker: 'EURUSD', action: 'buy', quantity: 0.1 };
    expect(await run({ ...buy, price: 1.09 })).toMatchObject(refused('price_moved'));
    expect((await run({ ...buy, signalPrice: 1.1 })).execution).toMatch(/3 pips worse/);
    // It closes the long at the market, and its price is only where the new order waits.
    expect((await run({ ...buy, action: 'sell', orderType: 'limit', price: 1.11 })).execution).toMatch(
      /no signal price/,
    );
    expect(await held()).toEqual([]);
  });
});
