import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sum } from '../../trading/grid.js';
import type { Deal } from '../../trading/records.js';
import { aDeal, ago, anOrder, aPosition, aRequest, BUY, NOW } from '../requests/requests.fixture.js';
import { judgeMoney, moneyUse } from './money-verdict.js';
import { ownShare } from './own-share.js';
import { ownTrades, type AccountRecords } from './own-trades.js';

const LONG_AGO = ago(3_600_000);
const filled = (fields = {}) =>
  aRequest({ intent: { ...BUY, sl: 1.09 }, stage: 'completed', orderTicket: '7', settledAt: LONG_AGO, ...fields });
const records = (fields: Partial<AccountRecords>): AccountRecords => ({
  positions: [],
  orders: [],
  deals: [],
  netting: false,
  readAtMs: NOW.getTime(),
  withdrawn: new Set(),
  ownCloses: new Set(),
  ...fields,
});
const OPENING = aDeal('1', '7', { commission: -3 });
const closing = (fields: Partial<Deal>) => aDeal('2', '8', { position_id: '7', type: 'sell', entry: 'out', ...fields });

describe("a credential's trades", () => {
  it('count closed lots as open until the history shows what they lost', () => {
    const positions = [aPosition('7', { volume: 0.4, sl: 1.09 })];
    expect(ownTrades([filled()], records({ positions, deals: [OPENING] }), 0).stakes).toMatchObject([{ lots: 1 }]);
    expect(ownTrades([filled()], records({ positions }), 0).stakes).toMatchObject([{ lots: 1 }]);
    const deals = [OPENING, closing({ volume: 0.6, profit: -60 })];
    expect(ownTrades([filled()], records({ positions, deals }), 0)).toMatchObject({
      stakes: [{ lots: 0.4 }],
      bookedToday: -63,
    });
  });

  it('count a price that has jumped past the stop', () => {
    const positions = [aPosition('7', { sl: 1.09, price_current: 1.07 })];
    expect(ownTrades([filled()], records({ positions, deals: [OPENING] }), 0).stakes).toMatchObject([{ sl: 1.07 }]);
  });

  it('count both parts of a pending order that has filled in part', () => {
    const lists = {
      positions: [aPosition('7', { volume: 0.3, sl: 1.09 })],
      orders: [anOrder('7', { type: 'buy_limit', volume_current: 0.7, sl: 1.09 })],
      deals: [aDeal('1', '7', { volume: 0.3 })],
    };
    expect(ownTrades([filled()], records(lists), 0).stakes).toMatchObject([{ lots: 0.3 }, { lots: 0.7 }]);
  });

  it.each([
    ['has left no trace', {}, {}, 'missing'],
    ['is in the history as open, and is not listed', {}, { deals: [OPENING] }, 'missing'],
    ['has been missing for five minutes', { absentSince: ago(300_000) }, {}, 'ended_today'],
    ['was cancelled', {}, { withdrawn: new Set(['7']) }, 'ended'],
    ['closed yesterday', {}, { deals: [OPENING, closing({})] }, 'ended'],
    ['closed today', {}, { deals: [OPENING, closing({ time_msc: 5000 })] }, 'ended_today'],
    ['has only just filled', { settledAt: NOW }, {}, 'live'],
  ])('tell an order that %s', (_, fields, found, state) => {
    expect([...ownTrades([filled(fields)], records(found), 5000).states.values()]).toEqual([state]);
  });
});

describe('a share of a netted position', () => {
  it('stays with its owner when the broker reopens the position', () => {
    const deals = [
      OPENING,
      closing({ reason: 'other', profit: -20 }),
      aDeal('3', '9', { position_id: '7', reason: 'other' }),
    ];
    expect(ownShare(deals, ({ order }) => order === '7', 0)).toMatchObject({
      lots: 1,
      isShared: false,
      bookedToday: -23,
    });
  });

  it('makes or loses exactly the difference between what it paid and got, however others trade beside it', () => {
    const trade = fc.record({
      isOwn: fc.boolean(),
      closes: fc.boolean(),
      lots: fc.integer({ min: 1, max: 5 }),
      price: fc.integer({ min: 90, max: 110 }),
    });
    fc.assert(
      fc.property(fc.array(trade, { maxLength: 30 }), (trades) => {
        // Each closes only lots of its own, and the broker books every close at the average price of all.
        const deals: Deal[] = [];
        let [own, others, average, cash] = [0, 0, 0, 0];
        for (const { isOwn, closes, lots, price } of trades) {
          const volume = closes ? Math.min(lots, isOwn ? own : others) : lots;
          if (volume === 0) continue;
          const profit = closes ? (price - average) * volume : 0;
          if (!closes) average = (average * (own + others) + price * volume) / (own + others + volume);
          deals.push(
            aDeal('1', isOwn ? 'own' : 'other', {
              type: closes ? 'sell' : 'buy',
              volume,
              price,
              profit,
              commission: -1,
            }),
          );
          const added = closes ? -volume : volume;
          if (isOwn) [own, cash] = [own + added, cash - added * price - 1];
          else others += added;
        }
        const share = ownShare(deals, ({ order }) => order === 'own', 0);
        const closed = sum(share.closedToday.map(({ lots, price, closePrice }) => lots * (closePrice - price)));
        expect(share.lots).toBe(own);
        expect(share.bookedToday + closed).toBeCloseTo(cash + own * share.price, 5);
      }),
      { seed: 9, numRuns: 300 },
    );
  });
});

describe('a budget in money', () => {
  const budget = { max_risk: 100, max_daily_loss: 150, currency: 'EUR' };
  const judge = (...uses: Parameters<typeof moneyUse>[0]) => judgeMoney(budget, moneyUse(uses));

  it('allows exactly its limit, and rounds a fraction of a cent against the trade', () => {
    expect(judge({ atRisk: 200, bookedToday: -100, rate: 0.5 })).toBeUndefined();
    expect(judge({ atRisk: 200.001, bookedToday: 0, rate: 0.5 })).toMatchObject({
      rule: 'budget.max_risk',
      value: 100.01,
    });
  });

  it("lets no account's gain pay for another's loss", () => {
    const breach = judge({ atRisk: 60, bookedToday: 900, rate: 1 }, { atRisk: 0, bookedToday: -100, rate: 1 });
    expect(breach).toEqual({ rule: 'budget.max_daily_loss', limit: 150, value: 160, currency: 'EUR' });
  });

  it('is broken by one account that cannot be measured', () => {
    const unmeasured = { cause: 'no_rate', account: 'acc_2' } as const;
    expect(judge({ atRisk: 0, bookedToday: 0, rate: 0 }, unmeasured)).toMatchObject({ value: null, unmeasured });
  });
});
