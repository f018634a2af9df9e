/** What Fillgate adds to the contract's reads. */
import { describe, expect, it } from 'vitest';
import { mcpCaller } from '../mcp/rpc.js';
import { bodyOf, useStack } from '../support/index.js';
import { BUY } from './samples.js';

const stack = await useStack();
const idle = await stack.paperAccount({ prices: { EURUSD: [1.1, 1.1001], USDJPY: [150, 150.012] } });
const read = (path: string, query: object = {}, account = idle) => bodyOf(account.get(path).query(query));

describe('candles', () => {
  const candles = (query: object) => read('/symbols/GBPUSD/candles', query);

  it('are the last 100 hours unless told otherwise, oldest first', async () => {
    const all = await candles({});
    expect(all.map(({ time }) => time - all[0].time)).toEqual(Array.from({ length: 100 }, (_, hour) => hour * 3600));
    for (const { open, high, low, close } of all) {
      expect([Math.min(open, high, low, close), Math.max(open, high, low, close)]).toEqual([low, high]);
    }
    expect(Math.abs(Date.now() - Date.parse(all.at(-1).time_utc))).toBeLessThan(2 * 3_600_000);
  });

  it('take a range with both ends included, and keep the latest under a limit', async () => {
    const range = { timeframe: 'm15', from: '2024-01-10 09:00', to: '2024-01-10T10:30:00+01:00' };
    const clockTimes = async (query) => (await candles(query)).map(({ time_utc }) => time_utc.slice(11, 16));
    expect(await clockTimes(range)).toEqual(['09:00', '09:15', '09:30']);
    expect(await clockTimes({ ...range, limit: 2 })).toEqual(['09:15', '09:30']);
    expect(await candles({ to: 0 })).toEqual([]);
  });
});

describe('symbols', () => {
  it('are searched in any case', async () => {
    expect((await read('/symbols', { search: 'jpy' })).map(({ name }) => name).sort()).toEqual(['EURJPY', 'USDJPY']);
  });

  it('are specified by name, with the missing ones told apart', async () => {
    expect(await read('/broker-symbols', { names: 'USDJPY, GOLD,' })).toMatchObject({
      names: ['USDJPY'],
      symbols: [{ name: 'USDJPY', pip_size: 0.01 }],
      missing: ['GOLD'],
    });
  });

  it.each(['eurusd', 'EUR/USD', 'EURUSD'])(
    "that is typed as %s is answered with the broker's spelling",
    async (typed) => {
      const account = await stack.paperAccount({ symbol_suffix: 'm' });
      const path = `/symbols/${encodeURIComponent(typed)}`;
      const sizing = account.post('/orders/size', { symbol: typed, side: 'buy', risk_amount: 10, sl_pips: 10 });
      for (const request of [account.get(path), account.get(`${path}/tick`), account.get(`${path}/candles`), sizing]) {
        expect((await request).body).toEqual({ error: 'no_such_symbol', message: expect.stringContaining('EURUSDm') });
      }
    },
  );
});

describe('get_profit', () => {
  const trade = { side: 'buy', volume: 0.2, price_open: 1.1001 };

  it.each([
    [{ price_close: 1.0951 }, { profit: -100, commission: -1.4, net: -101.4 }],
    [
      { side: 'sell', price_close: 1.0951 },
      { profit: 100, commission: -1.4, net: 98.6 },
    ],
  ])('of %j is %j', async (asked, answer) => {
    const account = await stack.paperAccount({ commission_per_lot: 7 });
    expect(await read('/symbols/EURUSD/profit', { ...trade, ...asked }, account)).toEqual(answer);
  });

  it.each(['', 'high', '0', '-1'])('refuses %j as a price', async (price_close) => {
    await idle
      .get('/symbols/EURUSD/profit')
      .query({ ...trade, price_close })
      .expect(422);
  });
});

it("lists one position's deals, with their commission", async () => {
  const account = await stack.paperAccount({ commission_per_lot: 7 });
  await bodyOf(account.placeOrder(BUY));
  const { position } = (await bodyOf(account.placeOrder({ ...BUY, volume: 1 }))).result;
  await bodyOf(account.close(position, { volume: 0.4 }));
  expect(await read(`/positions/${position}/deals`, {}, account)).toMatchObject([
    { entry: 'in', volume: 1, commission: -7 },
    { entry: 'out', volume: 0.4, commission: 0 },
  ]);
});

it("says when a stopped account's figures were read", async () => {
  const account = await stack.paperAccount();
  const beforeMs = Date.now();
  await bodyOf(account.post('/stop'));
  const afterMs = Date.now();
  const { figures_at, balance } = await read('', {}, account);
  expect([balance, beforeMs <= Date.parse(figures_at), Date.parse(figures_at) <= afterMs]).toEqual([
    10_000,
    true,
    true,
  ]);
});

describe('size_order', () => {
  const size = (asked: object) => idle.post('/orders/size', { symbol: 'EURUSD', side: 'buy', ...asked });

  it.each([
    [
      { risk_percent: 1, sl_pips: 25 },
      { volume: 0.4, price: 1.1001, sl: 1.0976, risk: 100, loss_per_lot: 250 },
    ],
    [
      { risk_amount: 100, sl_points: 300, side: 'SELL' },
      { volume: 0.33, price: 1.1, sl: 1.103, risk: 99 },
    ],
    [
      { risk_amount: 100, price: 1.05, sl: 1.048, commission_per_lot: 7 },
      { volume: 0.48, risk: 99.36 },
    ],
  ])('%j comes to %j', async (asked, answer) => {
    const view = await bodyOf(size(asked));
    expect(view).toMatchObject({ ...answer, risk_asked: 100, currency: 'USD', warnings: [] });
    expect(view.calculation).toContain(`rounded down to ${answer.volume}`);
  });

  it('loses what it said when the stop is hit, in another currency too', async () => {
    const account = await stack.paperAccount({ prices: { USDJPY: [150, 150] } });
    const asked = { symbol: 'USDJPY', side: 'buy', risk_amount: 200, sl_pips: 50 };
    const { volume, sl, risk } = await bodyOf(account.post('/orders/size', asked));
    await bodyOf(account.placeOrder({ symbol: 'USDJPY', type: 'buy', volume, sl }));
    await account.setPrice('USDJPY', sl, sl);
    expect(10_000 - (await read('', {}, account)).balance).toBeCloseTo(risk, 1);
    expect(risk).toBeLessThanOrEqual(200);
  });

  it('warns of an order that the broker would refuse', async () => {
    expect((await bodyOf(size({ risk_percent: 50, sl_pips: 10 }))).warnings).toEqual([expect.stringMatching(/margin/)]);
    expect((await bodyOf(size({ risk_amount: 10, sl_pips: 2 }))).warnings).toEqual([
      expect.stringMatching(/nearest legal one is 1\.0998/),
    ]);
  });

  it.each([
    [{ risk_amount: 0.5, sl_pips: 25 }, 'size_too_small', /minimum of 0.01/],
    [{ risk_amount: 1e6, sl_pips: 25 }, 'size_too_large', /maximum of 100/],
    [{ risk_amount: 100, sl: 25 }, 'invalid_request', /^sl /],
    [{ risk_amount: 100, price: 1.1000000001, sl: 1.1 }, 'invalid_request', /^sl /],
    [{ sl_pips: 25 }, 'invalid_request', /risk_percent and risk_amount/],
    [{ risk_amount: 100, sl: 1.09, sl_pips: 25 }, 'invalid_request', /sl, sl_pips and sl_points/],
  ])('refuses %j', async (asked, error, message) => {
    expect(await size(asked)).toMatchObject({ status: 422, body: { error, message: expect.stringMatching(message) } });
  });
});

it('get_performance is net of commission, by symbol and by who opened the position', async () => {
  const account = await stack.paperAccount({
    commission_per_lot: 7,
    prices: { EURUSD: [1.1, 1.1], GBPUSD: [1.25, 1.25] },
  });
  const byRest = await bodyOf(account.placeOrder({ ...BUY, volume: 1 }));
  const order = { account: account.id, symbol: 'GBPUSD', type: 'sell', volume: 0.5, idempotency_key: 'a' };
  const byMcp = (await mcpCaller(stack.url, stack.key).call('place_order', order)).body;
  await bodyOf(account.placeOrder(BUY));
  await account.setPrice('EURUSD', 1.102, 1.102);
  await account.setPrice('GBPUSD', 1.251, 1.251);
  for (const { result } of [byRest, byMcp]) await bodyOf(account.close(result.order));

  expect(await read('/performance', {}, account)).toMatchObject({
    currency: 'USD',
    net: 138.8,
    profit: 150,
    commission: -11.2,
    trades: 2,
    wins: 1,
    losses: 1,
    transfers: 10_000,
    open_profit: 20,
    by_symbol: [
      { symbol: 'EURUSD', net: 192.3 },
      { symbol: 'GBPUSD', net: -53.5 },
    ],
    by_source: [
      { source: 'rest', net: 192.3 },
      { source: 'mcp', net: -53.5 },
    ],
  });
  expect((await read('', {}, account)).balance).toBe(10_138.8);
  expect(await read('/performance', { from: '2024-01-01', to: '2024-01-31' }, account)).toMatchObject({
    net: 0,
    trades: 0,
    by_symbol: [],
    from_utc: '2024-01-01T00:00:00.000Z',
    to_utc: '2024-01-31T23:59:59.000Z',
  });
});

it('list_requests pages from the newest, undisturbed by new ones, and filters', async () => {
  const account = await stack.paperAccount();
  const made = [];
  for (const change of [{}, { volume: 0.015 }, { symbol: 'GBPUSD' }, {}]) {
    made.unshift((await account.placeOrder({ ...BUY, ...change })).body);
  }
  const first = await read('/requests', { limit: 2 }, account);
  await bodyOf(account.placeOrder(BUY));
  expect(first.items).toEqual(made.slice(0, 2));
  expect(await read('/requests', { limit: 2, before: first.next }, account)).toEqual({
    items: made.slice(2),
    next: null,
  });
  expect((await read('/requests', { state: 'rejected' }, account)).items).toEqual([made[2]]);
  expect((await read('/requests', { symbol: 'GBPUSD' }, account)).items).toEqual([made[1]]);
  expect(await read('/requests')).toEqual({ items: [], next: null });
});
