import { describe, expect, it } from 'vitest';
import { isOnGrid } from '../../trading/grid.js';
import { TIMEFRAMES } from '../../trading/vocabulary.js';
import { CONTRACTS } from './instruments.js';
import { START_BROKER_S, START_UTC_MS, paperAccount } from './paper.fixture.js';
import { RandomWalk } from './random-walk.js';

const START_S = START_UTC_MS / 1000;
const DAY_S = 86_400;
const range = (length) => Array.from({ length }, (_, index) => index);

describe.each(CONTRACTS)('the walk of $code', (contract) => {
  const walk = new RandomWalk(7, contract);

  it('stays near its usual price and moves as much as its volatility says', () => {
    const { high, low } = walk.extremes(START_S, START_S + 3650 * DAY_S);
    expect(Math.log(high / contract.usualPrice)).toBeLessThan(contract.yearlyVolatility);
    expect(Math.log(contract.usualPrice / low)).toBeLessThan(contract.yearlyVolatility);

    const at = (hour) => walk.bidAt(START_S + hour * 3600);
    const squares = range(8760).map((hour) => Math.log(at(hour + 1) / at(hour)) ** 2);
    expect(Math.sqrt(squares.reduce((a, b) => a + b)) / contract.yearlyVolatility).toBeCloseTo(1, 1);
  });

  it('finds the same extremes as looking at every second', () => {
    // The last stretch crosses from one of the walk's spans into the next.
    for (const fromS of [...range(20).map((nth) => START_S + nth * 7919), 1700 * 2 ** 20 - 500]) {
      const bids = range(1000).map((second) => walk.bidAt(fromS + second));
      expect(walk.extremes(fromS, fromS + 999)).toEqual({ high: Math.max(...bids), low: Math.min(...bids) });
    }
  });

  it('depends on the seed', () => {
    const days = (seed) => range(5).map((day) => new RandomWalk(seed, contract).bidAt(START_S + day * DAY_S));
    expect(days(7)).toEqual(days(7));
    expect(days(7)).not.toEqual(days(8));
  });
});

describe('a quote', () => {
  it("is on the symbol's grid, and the same after a restart", async () => {
    const account = await paperAccount();
    const symbols = await account.terminal.symbols();
    const ticks = () => Promise.all(symbols.map(({ name }) => account.terminal.tick(name)));
    const before = await ticks();
    for (const [index, { bid, ask, time_msc }] of before.entries()) {
      expect([bid, ask].every((price) => isOnGrid(price, symbols[index].tick_size))).toBe(true);
      expect(ask).toBeGreaterThan(bid);
      expect(time_msc).toBe(START_BROKER_S * 1000);
    }
    await account.reboot();
    expect(await ticks()).toEqual(before);
  });

  it('is held for one account until it is let go', async () => {
    const account = await paperAccount();
    const other = account.driver.open('acc_other', { login: '2', settings: account.settings }, account.listener);
    await other.start();
    account.hold('XAUUSD', 1000, 1001);
    account.pass(60_000);
    expect(await account.terminal.tick('XAUUSD')).toMatchObject({ bid: 1000, ask: 1001 });
    expect(account.terminal.paperState().heldPrices).toContainEqual({ symbol: 'XAUUSD', bid: 1000, ask: 1001 });
    expect((await other.tick('XAUUSD')).bid).toBeGreaterThan(2000);
    account.terminal.setPrice('XAUUSD', null);
    expect(await account.terminal.tick('XAUUSD')).toEqual(await other.tick('XAUUSD'));
  });

  it.each([
    ['NOPE', 1, 1, 'no_such_symbol'],
    ['US500', 5000.1, 5000.5, 'bad_command'],
    ['EURUSD', 1.2, 1.1, 'bad_command'],
    ['EURUSD', 0, 1.1, 'bad_command'],
    ['EURUSD', 1.1, 1e308, 'bad_command'],
  ])('of %s cannot be held at %d / %d', async (symbol, bid, ask, code) => {
    const account = await paperAccount();
    expect(() => account.hold(symbol, bid, ask)).toThrow(expect.objectContaining({ code }));
  });
});

describe('candles', () => {
  it('agree with the ticks', async () => {
    const account = await paperAccount();
    const bids = [];
    for (let second = 0; second < 90; second++) {
      bids.push((await account.terminal.tick('BTCUSD')).bid);
      if (second < 89) account.pass(1000);
    }
    const candleOf = (time, ticks) => ({
      time,
      open: ticks[0],
      high: Math.max(...ticks),
      low: Math.min(...ticks),
      close: ticks.at(-1),
      tick_volume: ticks.length,
    });
    expect(await account.terminal.candles('BTCUSD', { timeframe: 'M1', count: 2 })).toMatchObject([
      candleOf(START_BROKER_S, bids.slice(0, 60)),
      candleOf(START_BROKER_S + 60, bids.slice(60)),
    ]);
  });

  it.each(TIMEFRAMES)('of %s end with the one that is forming, at a held price too', async (timeframe) => {
    const { terminal } = await paperAccount();
    const candles = await terminal.candles('EURUSD', { timeframe, count: 3 });
    expect(candles).toHaveLength(3);
    expect(candles[1].time + candles[1].tick_volume).toBe(candles[2].time);
    expect(candles[2].time + candles[2].tick_volume - 1).toBe(START_BROKER_S);
    expect(candles[2].close).toBe(1.1);
    for (const { open, high, low, close } of candles) {
      expect(high).toBeGreaterThanOrEqual(Math.max(open, close));
      expect(low).toBeLessThanOrEqual(Math.min(open, close));
    }
  });

  it.each([
    ['D1', '2026-07-01'],
    ['W1', '2026-06-28'],
    ['MN1', '2026-07-01'],
  ])("of %s open at the broker's midnight on %s", async (timeframe, day) => {
    const { terminal } = await paperAccount();
    expect(await terminal.candles('GBPUSD', { timeframe, count: 1 })).toMatchObject([{ time: Date.parse(day) / 1000 }]);
  });

  it.each([
    ['2026-03-08', 23],
    ['2026-06-01', 24],
    ['2025-11-02', 24],
  ])('of the hours of %s add up to its day', async (date, count) => {
    const { terminal } = await paperAccount();
    const toS = Date.parse(date) / 1000 + DAY_S - 1;
    const hours = await terminal.candles('XAUUSD', { timeframe: 'H1', count, toS });
    expect(await terminal.candles('XAUUSD', { timeframe: 'D1', count: 1, toS })).toMatchObject([
      {
        time: hours[0].time,
        open: hours[0].open,
        high: Math.max(...hours.map((hour) => hour.high)),
        low: Math.min(...hours.map((hour) => hour.low)),
        close: hours.at(-1).close,
      },
    ]);
  });

  it('reach neither into the future nor back past 2010', async () => {
    const { terminal } = await paperAccount();
    const months = await terminal.candles('EURUSD', { timeframe: 'MN1', count: 5000, toS: Number.MAX_SAFE_INTEGER });
    expect([months[0].time, months.at(-1).time]).toEqual([Date.UTC(2010, 0) / 1000, Date.UTC(2026, 6) / 1000]);
    expect(await terminal.candles('EURUSD', { timeframe: 'M1', count: 5, toS: -1e15 })).toEqual([]);
    await expect(terminal.candles('NOPE', { timeframe: 'M1', count: 1 })).rejects.toMatchObject({
      code: 'no_such_symbol',
    });
  });
});
