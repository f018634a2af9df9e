import { describe, expect, it } from 'vitest';
import { recordWithoutHistory } from '../losses/loss-record.js';
import { positionsToClose } from './closing-plan.js';
import { lastChanceMs, presumedLastChanceMs } from './last-chance.js';

const [MINUTE_MS, DAY_MS] = [60_000, 86_400_000];
const RESET_MS = Date.parse('2027-01-08T23:00:00Z');
const limits = { daily_loss: { amount: 5000, basis: 'balance' } } as const;
const opening = recordWithoutHistory(limits, { balance: 100_000, equity: 100_000, credit: 0 }, RESET_MS - DAY_MS);

/** The account has won 3,000 today. Gold shuts an hour before the reset. */
function closed(minutesBefore: number, results: Record<string, number>, { refused = [], balance = 103_000 } = {}) {
  const positions = Object.entries(results).map(([symbol, profit]) => ({
    symbol,
    identifier: symbol,
    profit,
    swap: 0,
  }));
  const equity = positions.reduce((total, { profit }) => total + profit, balance);
  const state = {
    limits,
    record: { ...opening, balance },
    funds: { balance, equity, credit: 0 },
    positions,
    fifo: false,
    nowMs: RESET_MS - minutesBefore * MINUTE_MS,
    resetMs: RESET_MS,
    lastChances: new Map([['GOLD', RESET_MS - 60 * MINUTE_MS]]),
  };
  return positionsToClose(state, { underWay: new Set(), refused: new Set(refused) }).map(({ symbol }) => symbol);
}

describe('what is closed before the reset', () => {
  it('is nothing while the next day would have any room, and a loss that touches its floor', () => {
    expect(closed(5, { EURUSD: -4999.99 })).toEqual([]);
    expect(closed(5, { EURUSD: -5000 })).toEqual(['EURUSD']);
  });

  it('is nothing if the floor does not rise', () => {
    expect(closed(65, { GOLD: -4900 }, { balance: 100_000 })).toEqual([]);
  });

  it('is never a winner, and as many losers as it takes', () => {
    expect(closed(5, { A: 2000, B: -1900, C: -1800, D: -1700, E: -1600, F: -900 })).toEqual(['B', 'F']);
  });

  it('goes in the last minutes of a market that shuts first, with some room for the swap', () => {
    expect(closed(71, { GOLD: -6000 })).toEqual([]);
    expect(closed(70, { GOLD: -6000 })).toEqual(['GOLD']);
    expect(closed(65, { GOLD: -4800 })).toEqual(['GOLD']);
  });

  it('waits for the market that stays open, if closing there is enough', () => {
    expect(closed(65, { GOLD: -3000, EURUSD: -3000 })).toEqual([]);
    expect(closed(5, { GOLD: -2500, EURUSD: -3500 })).toEqual(['EURUSD']);
  });

  it('is tried in a market that should be shut only at the very end', () => {
    expect(closed(30, { GOLD: -6000 })).toEqual([]);
    expect(closed(5, { GOLD: -6000 })).toEqual(['GOLD']);
  });

  it('is another position where the broker refuses the first', () => {
    expect(closed(5, { EURUSD: -2500, GBPUSD: -3500 })).toEqual(['EURUSD']);
    expect(closed(5, { EURUSD: -2500, GBPUSD: -3500 }, { refused: ['EURUSD'] })).toEqual(['GBPUSD']);
  });
});

describe('the last chance to close', () => {
  /** For how many minutes the market had been shut at this hour one, two and three weeks ago. */
  async function minutesEarly(shutFor: (number | undefined)[]) {
    const terminal = {
      brokerS: (ms: number) => ms / 1000 + 7200,
      call: async (_method: string, { query: { toS } }) => {
        const minutes = shutFor[Math.round((RESET_MS / 1000 - toS) / 604_800) - 1];
        return minutes === undefined ? [] : [{ time: toS + 1 - 60 * (minutes + 1) }];
      },
    };
    const atMs = await lastChanceMs(terminal, 'GOLD', RESET_MS);
    return atMs && (RESET_MS - atMs) / MINUTE_MS;
  }

  it.each([
    ['the reset in an open market', [0, 0, 0], 0],
    ["Friday's close", [60, 60, 60], 60],
    ['as usual after two holidays', [1500, 1500, 70], 70],
    ['not moved by a minute without a price', [2, 0, 0], 0],
    ['unknown without candles', [], undefined],
  ])('is %s', async (_name, shutFor, expected) => expect(await minutesEarly(shutFor)).toBe(expected));

  it("is presumed to be the currency market's on a Friday, and the reset on a Thursday", () => {
    expect(presumedLastChanceMs(RESET_MS)).toBe(Date.parse('2027-01-08T21:55:00Z'));
    expect(presumedLastChanceMs(RESET_MS - DAY_MS)).toBe(RESET_MS - DAY_MS);
  });
});
