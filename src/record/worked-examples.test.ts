/** Trades and periods whose figures are worked out in the comments. A pip of EURUSD is 10 dollars a lot. */
import { describe, expect, it } from 'vitest';
import { netOf } from '../trading/deals.js';
import { tagComment } from '../trading/tag.js';
import { impliedLotValue, rOf } from './pairing/trade-figures.js';
import { secondsOf } from './period.js';
import { Period } from './record.dto.js';
import { performanceOf, TestRecord } from './record.fixture.js';

let tickets = 0;
const BLANK = { profit: 0, commission: 0, swap: 0, fee: 0, volume: 0, price: 0, symbol: '', comment: '', magic: '0' };

function deal({ at = '2027-03-01T12:00Z', ...fields }) {
  const ticket = String(++tickets);
  return {
    ...BLANK,
    ticket,
    order: ticket,
    position_id: '0',
    entry: 'in',
    reason: 'expert',
    time_msc: Date.parse(at),
    ...fields,
  };
}
const dealt =
  (type, entry) =>
  (position, volume, price, more = {}) =>
    deal({ symbol: 'EURUSD', type, entry, position_id: String(position), volume, price, ...more });
const [buy, sell, sellOut, buyOut] = [
  dealt('buy', 'in'),
  dealt('sell', 'in'),
  dealt('sell', 'out'),
  dealt('buy', 'out'),
];
const [reverseToShort, reverseToLong] = [dealt('sell', 'inout'), dealt('buy', 'inout')];
const operation = (type, profit, more = {}) => deal({ type, profit, ...more });
const from = (source) => ({ comment: tagComment('abcdef', source, '') });

/** A whole trade with this result. */
function made(profit: number, at?: string, opening = {}) {
  const position = ++tickets;
  return [buy(position, 1, 1.1, { at, ...opening }), sellOut(position, 1, 1.1, { at, profit })];
}
const recordOf = (deals, terms?) => new TestRecord(terms).add(deals.flat());
const tradesOf = (deals, terms?) =>
  recordOf(deals, terms).trades.map(({ figures }) => ({ ...figures, net: netOf(figures), r: rOf(figures) }));
const summary = (deals, selection?) => performanceOf([recordOf(deals)], selection);

describe('a trade', () => {
  it('with a partial exit and costs', () => {
    // Risk: 25 pips × 0.4 × 10 = 100. Profit: 25 × 0.1 × 10 + 60 × 0.3 × 10 = 205. Net: 205 − 2.80 − 1.35 = 200.85.
    // Exit: (0.1 × 1.1025 + 0.3 × 1.106) / 0.4 = 1.105125.
    const deals = [
      buy(1, 0.4, 1.1, { orderStop: 1.0975, commission: -1.4 }),
      sellOut(1, 0.1, 1.1025, { profit: 25, commission: -0.35 }),
      sellOut(1, 0.3, 1.106, { profit: 180, commission: -1.05, swap: -1.35, reason: 'tp' }),
    ];
    expect(tradesOf(deals)).toMatchObject([
      {
        firstRisk: 100,
        net: 200.85,
        r: 2.01,
        exitPrice: 1.105125,
        partialExits: 1,
        ending: 'take_profit',
        endedBy: null,
      },
    ]);
  });

  it('takes its first risk from all deals of its first order, and from no later one', () => {
    // The first order sold 0.3 at (0.1 × 1.2 + 0.2 × 1.1997) / 0.3 = 1.1998. Risk: 22 pips × 0.3 × 10 = 66.
    // Loss: 66 + 10 × 0.5 × 10 = 116, and 116 / 66 = 1.758.
    const first = { order: '900', orderStop: 1.202 };
    const deals = [sell(1, 0.1, 1.2, first), sell(1, 0.2, 1.1997, first), sell(1, 0.5, 1.201, { orderStop: 1.21 })];
    expect(tradesOf([deals, buyOut(1, 0.8, 1.202, { profit: -116, reason: 'sl' })])).toMatchObject([
      { lots: 0.8, firstStop: 1.202, firstRisk: 66, r: -1.76, partialExits: 0 },
    ]);
  });

  it('has no risk from a stop that lies where it wins', () => {
    const deals = [buy(1, 1, 1.1, { orderStop: 1.101 }), sellOut(1, 1, 1.102, { profit: 200 })];
    expect(tradesOf(deals)).toMatchObject([{ firstStop: null, firstRisk: null, r: null }]);
  });

  it('of a yen pair is valued at the rate that its own profit shows', () => {
    // 0.5 lots from 150 to 151.2 make 60,000 yen, which at 151.2 are 396.83. A lot makes 396.83 / 0.6 for each yen.
    // Risk: 0.5 yen × 0.5 lots × 661.383 = 165.35, and 396.83 / 165.35 = 2.4.
    const yen = { symbol: 'USDJPY' };
    const deals = [buy(1, 0.5, 150, { ...yen, orderStop: 149.5 }), sellOut(1, 0.5, 151.2, { ...yen, profit: 396.83 })];
    const lotValue = impliedLotValue({ fills: recordOf(deals).fills, heldLots: 0 }, 2);
    expect(lotValue).toBeCloseTo(661.383, 3);
    expect(tradesOf(deals, { digits: 2, lotValue })).toMatchObject([{ firstRisk: 165.35, r: 2.4 }]);
  });

  it('in an account without cents is in whole yen', () => {
    // At 150.37 yen to the dollar, risk: 13 pips × 0.07 × 10 × 150.37 = 1368.367. The commission is 525 a lot each
    // way, so of the reversal's 53 the 0.03 new lots pay 37 × 3 / 7 = 15.86, and 37 is left. 2031 / 1368 = 1.485.
    const terms = { digits: 0, lotValue: 15_037_000 };
    const deals = [
      buy(1, 0.07, 1.1, { orderStop: 1.0987, commission: -37 }),
      reverseToShort(1, 0.1, 1.102, { profit: 2105, commission: -53 }),
      buyOut(1, 0.03, 1.103, { profit: -451, commission: -16 }),
    ];
    expect(tradesOf(deals, terms)).toMatchObject([
      { firstRisk: 1368, commission: -74, net: 2031, r: 1.48 },
      { commission: -32, net: -483 },
    ]);
    // (2031 − 483 + 1) / 3 = 516.33.
    expect(performanceOf([recordOf([deals, made(1)], terms)])).toMatchObject({ net: 1549, expectancy: 516 });
  });

  it.each([
    // Long 1, then sell 3: one lot is closed and two are opened, at 4 a lot.
    ['in', -4, -8, [-4, -8]],
    ['out', 0, -4, [-4, 0]],
    ['in and out', -4, -12, [-8, -8]],
  ])('that is reversed pays for its own lots, with commission on the way %s', (_, opening, reversal, paid) => {
    const deals = [
      buy(1, 1, 1.1, { commission: opening }),
      reverseToShort(1, 3, 1.105, { profit: 500, swap: -2, commission: reversal }),
    ];
    expect(tradesOf(deals)).toMatchObject([
      { side: 'buy', lots: 1, profit: 500, swap: -2, commission: paid[0], ending: 'reversed' },
      { side: 'sell', openLots: 2, entryPrice: 1.105, profit: 0, swap: 0, commission: paid[1], ending: null },
    ]);
  });

  it('that is closed and opened again at each rollover stays one trade', () => {
    const rollover = (price, profit) => [
      sellOut(1, 1, price, { reason: 'other', profit }),
      buy(1, 1, price, { reason: 'other' }),
    ];
    const deals = [buy(1, 1, 1.1), rollover(1.101, 100), rollover(1.099, -200), sellOut(1, 1, 1.103, { profit: 400 })];
    expect(tradesOf(deals)).toMatchObject([{ lots: 1, entryPrice: 1.1, exitPrice: 1.103, partialExits: 0, net: 300 }]);
    // The same, of a history that begins after its opening.
    expect(tradesOf([rollover(1.101, 100)])).toMatchObject([{ openLots: 1, ending: null, incomplete: true }]);
  });

  it('that the broker closes, as when a contract expires, was ended by nobody', () => {
    const deals = [buy(1, 1, 1.1), sellOut(1, 1, 1.1, { reason: 'other' })];
    expect(tradesOf(deals)).toMatchObject([{ ending: 'closed', endedBy: null }]);
  });

  it('keeps its id when its opening comes late, and gives it to no other', () => {
    const [first, down, up, added] = [
      buy(1, 1, 1.1),
      reverseToShort(1, 2, 1.1),
      reverseToLong(1, 2, 1.1),
      buy(1, 1, 1.1),
    ];
    const record = recordOf([added]);
    const [{ id }] = record.trades;
    for (const late of [first, down, up]) expect(record.add([late]).fills.at(-1).tradeId).toBe(id);
    expect(record.trades.map(({ figures }) => figures.openLots)).toEqual([0, 0, 2]);
  });
});

describe('a period', () => {
  it('has a win rate, an expectancy, a profit factor and a drawdown', () => {
    // Running: 120, 70, −10.50, −10.50, 189.50, 159.25, 169.25. The deepest fall is from 120 to −10.50.
    // Won 330 and lost 160.75, which is 2.053 times. 3 of 7 are 42.86 %. 169.25 / 7 = 24.179.
    // Two had a stop, at a risk of 100: (1.2 − 0.5) / 2 = 0.35.
    const stopped = [120, -50].map((net) => made(net, undefined, { orderStop: 1.099 }));
    expect(summary([...stopped, ...[-80.5, 0, 200, -30.25, 10].map((net) => made(net))])).toMatchObject({
      net: 169.25,
      trades: 7,
      wins: 3,
      losses: 3,
      win_rate: 42.9,
      expectancy: 24.18,
      profit_factor: 2.05,
      average_r: 0.35,
      max_drawdown: 130.5,
    });
  });

  it('has no ratio without a trade, and no profit factor without a loss', () => {
    expect(summary([])).toMatchObject({
      net: 0,
      win_rate: null,
      expectancy: null,
      profit_factor: null,
      average_r: null,
    });
    expect(summary([made(5)])).toMatchObject({ win_rate: 100, profit_factor: null, max_drawdown: 0 });
  });

  it('of two accounts has the drawdown of their results in the order of time', () => {
    // Together: 100, 40, −30, 60, 20, so 130. One account after the other would give 140, as would their own 80 and 60.
    const at = (hour: number) => `2027-03-01T${hour}:00Z`;
    const one = recordOf([made(100, at(10)), made(-70, at(12)), made(-10, at(14))]);
    const other = recordOf([made(-60, at(11)), made(90, at(13)), made(-30, at(15))]);
    expect(performanceOf([one, other])).toMatchObject({ net: 20, max_drawdown: 130 });
  });

  it('counts a profit that costs have eaten as a loss', () => {
    const deals = [buy(1, 0.1, 1.1, { commission: -0.7 }), sellOut(1, 0.1, 1.1, { profit: 1, swap: -0.2, fee: -0.2 })];
    expect(summary(deals)).toMatchObject({ net: -0.1, profit: 1, trades: 1, wins: 0, losses: 1, dealt_lots: 0.2 });
  });

  it('counts a position closed in parts once, and an open one not at all', () => {
    const part = (profit: number) => sellOut(1, 0.1, 1.1, { profit });
    const deals = [buy(1, 0.2, 1.1), part(0.1), part(0.2), buy(2, 0.1, 1.1, { commission: -1 })];
    expect(summary(deals)).toMatchObject({ net: -0.7, profit: 0.3, trades: 1, wins: 1, losses: 0 });
  });

  it('keeps transfers out of the result and the drawdown, and charges in them', () => {
    const deals = [operation('balance', 1000), operation('balance', -200), operation('charge', -5)];
    expect(summary(deals)).toMatchObject({
      transfers: 800,
      net: -5,
      fee: -5,
      profit: 0,
      max_drawdown: 5,
      by_symbol: [],
    });
  });

  it('gives a result to whoever opened the position', () => {
    const deals = [
      buy(1, 1, 1.1, from('mcp')),
      sellOut(1, 1, 1.1, { ...from('kill_switch'), profit: 5 }),
      buy(2, 1, 5000, { reason: 'mobile', symbol: 'US500' }),
      sellOut(2, 1, 5000, { symbol: 'US500', profit: -2 }),
      buy(3, 1, 1.1, { comment: 'another robot' }),
      sellOut(3, 1, 1.1, { ...from('rest'), profit: 1 }),
    ];
    expect(summary(deals)).toMatchObject({
      by_source: [
        { source: 'mcp', net: 5 },
        { source: 'other', net: 1 },
        { source: 'manual', net: -2 },
      ],
      by_symbol: [
        { symbol: 'EURUSD', net: 6, trades: 2 },
        { symbol: 'US500', net: -2, trades: 1 },
      ],
    });
    expect(summary(deals, { symbol: 'EURUSD', source: 'mcp' })).toMatchObject({ net: 5, trades: 1 });
  });

  it('counts money on the day when it is booked, and the whole trade on the day when it ends', () => {
    const deals = [
      buy(1, 1, 1.1, { at: '2027-03-01T09:00Z', commission: -7 }),
      sellOut(1, 1, 1.1, { at: '2027-03-02T15:00Z', profit: 5 }),
    ];
    expect(summary(deals)).toMatchObject({
      by_day: [
        { day: '2027-03-01', net: -7, trades: 0 },
        { day: '2027-03-02', net: 5, trades: 1, losses: 1, expectancy: -2 },
      ],
      by_hour: [{ hour: 9, net: -2 }],
    });
  });

  it('keeps the latest days and the largest results of a list that is cut', () => {
    const deals = [5, -9, 1].map((net, nth) => made(net, `2027-03-0${nth + 1}T12:00Z`, { magic: String(nth + 1) }));
    expect(performanceOf([recordOf(deals)], {}, 2)).toMatchObject({
      net: -3,
      cut: ['by_strategy', 'by_day'],
      by_day: [{ net: -9 }, { net: 1 }],
      by_strategy: [{ name: 'Another program (magic 1)' }, { name: 'Another program (magic 2)' }],
    });
  });
});

describe('in Prague, where the clocks go back from 03:00 to 02:00 at 01:00 UTC on 31 October 2027', () => {
  const zone = 'Europe/Prague';
  const deals = [
    made(1, '2027-10-30T21:59:59Z'), // 23:59:59 on the 30th
    made(2, '2027-10-30T22:00:00Z'), // 00:00
    made(4, '2027-10-31T00:30:00Z'), // 02:30
    made(8, '2027-10-31T01:30:00Z'), // 02:30 again
    made(16, '2027-10-31T22:59:59Z'), // 23:59:59
    made(32, '2027-10-31T23:00:00Z'), // 00:00 on the 1st
  ];

  it('days and hours are the local ones', () => {
    const { by_day, by_hour } = summary(deals, { zone });
    expect(by_day.map(({ day, net }) => `${day} ${net}`)).toEqual(['2027-10-30 1', '2027-10-31 30', '2027-11-01 32']);
    expect(by_hour.map(({ hour, net }) => `${hour}h ${net}`)).toEqual(['0h 34', '2h 12', '23h 17']);
  });

  it('that date stands for 25 hours', () => {
    const { fromS, toS } = secondsOf(Period.parse({ from: '2027-10-31', to: '2027-10-31', time_zone: zone }), null);
    expect(toS + 1 - fromS).toBe(25 * 3600);
    expect(summary(deals, { zone, fromS, toS })).toMatchObject({ net: 30, trades: 4 });
  });
});
