/** A refusal holds what its reader needs to get the next call right. */
import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { mcpCaller } from '../mcp/rpc.js';
import { open, PATIENT } from '../promises/trading.js';
import { bodyOf, useStack } from '../support/index.js';

const stack = await useStack({ env: PATIENT });
const mcp = mcpCaller(stack.url, stack.key);
const BUY = { symbol: 'EURUSD', type: 'buy', volume: 0.1 };
const INDEX = { symbol: 'US500', type: 'buy', volume: 1 };
const PRICES = { EURUSD: [1.1, 1.1001], US500: [5000, 5000.5] };

const doors = {
  'POST /orders': async (account, order) => (await account.placeOrder(order)).body.message,
  'POST /orders/check': async (account, order) => (await account.post('/orders/check', order)).body.message,
  place_order: async (account, order) =>
    JSON.stringify(await mcp.call('place_order', { account: account.id, idempotency_key: randomUUID(), ...order })),
  check_order: async (account, order) =>
    JSON.stringify(await mcp.call('check_order', { account: account.id, ...order })),
};

describe.each(Object.entries(doors))('%s', (_name, ask) => {
  it("names the broker's spelling", async () => {
    const account = await stack.paperAccount({ symbol_suffix: '.r' });
    expect(await ask(account, BUY)).toContain('It has EURUSD.r.');
    expect(await account.positions()).toEqual([]);
  });

  it('names the volume step, the tick size and the nearest legal price', async () => {
    const account = await stack.paperAccount({ prices: PRICES });
    for (const [order, told] of [
      [{ ...BUY, volume: 0.015 }, 'in steps of 0.01. The nearest legal volume to 0.015 is 0.01 or 0.02.'],
      [{ ...INDEX, volume: 0.05 }, 'in steps of 0.1. The nearest legal volume to 0.05 is 0.1.'],
      [{ ...BUY, sl: 1.09995 }, 'at least 0.0002 below the bid, 1.1: the nearest legal one is 1.0998.'],
      [{ ...BUY, type: 'sell', tp: 1.1 }, 'below the ask, 1.1001: the nearest legal one is 1.0999.'],
      [{ ...BUY, type: 'buy_limit', price: 1.2 }, 'below the ask, 1.1001: the nearest legal one is 1.0999.'],
      [{ ...INDEX, sl: 4990.1 }, 'the nearest legal one is 4990 or 4990.25. The tick size is 0.25.'],
    ]) {
      expect(await ask(account, order)).toContain(told);
    }
    expect([await account.positions(), await account.orders()]).toEqual([[], []]);
  });
});

it('names a stop that the broker then takes, and says the same on a replay', async () => {
  const account = await stack.paperAccount();
  const position = await open(account, BUY);
  const setStop = (sl: number, key: string) =>
    account.patch(`/positions/${position}`, { sl }).set('Idempotency-Key', key);

  const { body } = await setStop(1.09999, 'too near');
  expect(body).toMatchObject({ state: 'rejected', message: expect.stringContaining('nearest legal one is 1.0998.') });
  expect((await setStop(1.0998, 'nearest')).body.state).toBe('completed');

  await account.setPrice('EURUSD', 1.2, 1.2001);
  expect((await setStop(1.09999, 'too near')).body).toMatchObject({
    replayed: true,
    message: expect.stringContaining(body.message),
  });
});

it('names the nearest legal stop of a pending order, and the step of a partial close', async () => {
  const account = await stack.paperAccount();
  const position = await open(account, BUY);
  await bodyOf(account.placeOrder({ ...BUY, type: 'sell_limit', price: 1.2 }));
  const [{ ticket }] = await account.orders();

  expect((await account.patch(`/orders/${ticket}`, { sl: 1.19 })).body.message).toContain(
    "above the order's price, 1.2: the nearest legal one is 1.2002.",
  );
  expect((await account.close(position, { volume: 0.035 })).body.message).toContain('is 0.03 or 0.04.');
});

it('names the spelling when a limit refuses the misspelt symbol first', async () => {
  const account = await stack.paperAccount({ symbol_suffix: '.r' });
  await bodyOf(account.put('/limits', { allowed_symbols: ['EURUSD.r'] }));
  expect((await account.placeOrder(BUY)).body.message).toContain('It has EURUSD.r.');
});

it('does not say that a misspelt symbol has nothing open', async () => {
  const account = await stack.paperAccount({ symbol_suffix: '.r' });
  await open(account, { ...BUY, symbol: 'EURUSD.r' });
  const misspelt = { error: 'no_such_symbol', message: expect.stringContaining('EURUSD.r') };

  expect((await account.get('/positions?symbol=EURUSD')).body).toEqual(misspelt);
  expect((await account.post('/positions/close', { symbol: 'EURUSD' })).body).toEqual(misspelt);
  expect(await bodyOf(account.get('/positions?symbol=GBPUSD.r'))).toEqual([]);
  expect(await account.positions()).toHaveLength(1);
});

describe('a long candle', async () => {
  const account = await stack.paperAccount();
  const candles = (query: object) => bodyOf(account.get('/symbols/GBPUSD/candles').query(query));

  it('names its trading day, and is asked for by it', async () => {
    const query = { timeframe: 'D1', from: '2024-01-10', to: '2024-01-11' };
    const days = [
      { trading_day: '2024-01-10', time_utc: expect.stringMatching(/^2024-01-09T22:00/) },
      { trading_day: '2024-01-11', time_utc: expect.stringMatching(/^2024-01-10T22:00/) },
    ];
    expect(await candles(query)).toMatchObject(days);
    const answer = await mcp.call('get_candles', { account: account.id, symbol: 'GBPUSD', ...query });
    expect(answer.body).toMatchObject(days);
  });

  it('names the days of its week or month', async () => {
    expect(await candles({ timeframe: 'W1', to: '2024-01-10', limit: 1 })).toMatchObject([
      { first_day: '2024-01-07', last_day: '2024-01-13' },
    ]);
    expect(await candles({ timeframe: 'MN1', to: '2024-02-10', limit: 1 })).toMatchObject([
      { first_day: '2024-02-01', last_day: '2024-02-29' },
    ]);
  });
});
