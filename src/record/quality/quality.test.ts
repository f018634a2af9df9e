import { describe, expect, it } from 'vitest';
import { newOrders, ordersOf } from './measured-orders.js';
import { qualityFigures } from './quality-figures.js';
import { reportOn } from './quality-report.js';

const NOW_MS = Date.UTC(2027, 2, 2);
let tickets = 0;

function fill(quality, { order = String(++tickets), symbol = 'EURUSD', price = 1.1, point = 0.00001, ...more } = {}) {
  const deal = { ticket: String(++tickets), order, symbol, price, type: 'buy' };
  const own = { accountId: 'a', tradeId: 'trd_1', strategy: 'manual', at: new Date(NOW_MS), lots: 1 };
  return { ...own, deal, facts: { point }, quality, ...more };
}
const slip = (points: number, money: number | null = points) => ({ againstSignal: { price: 1.1, points, money } });

it.each([
  [[7], 7, 7],
  [[100, 9, 20], 20, 100],
  [[1, 2, 4, 1000], 3, 1000],
  [Array.from({ length: 20 }, (_, index) => 20 - index), 10.5, 19],
  [Array.from({ length: 21 }, (_, index) => index + 1), 11, 20],
])('finds the median and the 95th percentile of %j', (delays, median, p95) => {
  const { send_to_answer_ms } = qualityFigures(delays.map((ms) => fill({ sendToAnswerMs: ms })));
  expect(send_to_answer_ms).toEqual({ count: delays.length, median, p95 });
});

it("weights an order's deals by their lots, and keeps two accounts' orders of one ticket apart", () => {
  const deals = [
    fill({ sendToAnswerMs: 80, ...slip(10, 3) }, { order: '9', lots: 0.3, price: 1.1001 }),
    fill({ sendToAnswerMs: 80, ...slip(50, 5) }, { order: '9', lots: 0.1, price: 1.1005 }),
    fill(slip(0), { order: '9', accountId: 'b' }),
  ];
  expect(ordersOf(deals)).toMatchObject([
    { lots: 0.4, price: 1.1002, quality: { sendToAnswerMs: 80, ...slip(20, 8) } },
    { accountId: 'b' },
  ]);
});

it('adds money to the cent, and says how many orders it lacks', () => {
  expect(qualityFigures([fill(slip(1, 0.1)), fill(slip(2, 0.2)), fill(slip(-4, null)), fill(slip(0))])).toEqual({
    orders: 4,
    against_signal: {
      count: 4,
      worse: 2,
      better: 1,
      points: { average: -0.3, median: 0.5, p95: 2 },
      money: 0.3,
      unpriced: 1,
    },
  });
});

describe('a report', () => {
  const accounts = new Map([
    ['a', { name: 'A', server: 'One-Live' }],
    ['b', { name: 'B', server: 'Two-Live' }],
  ]);
  const orders = ordersOf([
    fill({ ...slip(30, 30), sendToAnswerMs: 900 }, { symbol: 'XAUUSD', point: 0.01 }),
    fill({ ...slip(-10, -10), sendToAnswerMs: 50, arrivalToSendMs: 900 }, { symbol: 'XAUUSD', point: 0.01 }),
    fill(slip(200, 20), { symbol: 'XAUUSD', point: 0.001, accountId: 'b' }),
  ]);

  it('gives points only where they are of one size', () => {
    expect(reportOn(orders, accounts, new Map(), 10)).toMatchObject({
      against_signal: { points: null, money: 40 },
      by_broker: [
        { broker: 'One-Live', against_signal: { points: { average: 10 }, money: 20 } },
        { broker: 'Two-Live', against_signal: { points: { average: 200 }, money: 20 } },
      ],
      by_symbol: [{ point: 0.01 }, { point: 0.001 }],
      worst: [{ account_name: 'A' }, { account_name: 'B' }],
      slowest: [{ execution: { send_to_answer_ms: 50 } }, { execution: { send_to_answer_ms: 900 } }],
    });
  });

  it('says which lists it has cut, and keeps its total whole', () => {
    const report = reportOn(orders, accounts, new Map(), 1);
    expect(report).toMatchObject({ orders: 3, cut: ['by_broker', 'by_symbol'], by_broker: [{ orders: 2 }] });
  });
});

describe('the metrics', () => {
  const stop = fill(slip(1));
  const sent = (agoMs: number) => fill(slip(1), { facts: { origin: { dealing: { sentMs: NOW_MS - agoMs } } } });
  const DAY_MS = 86_400_000;

  it.each([
    ['a new fill', [stop], [], true, 1],
    ['a fill of the back-fill', [stop], [], false, 0],
    ['an order that was sent during the back-fill', [sent(500)], [], false, 1],
    ['an old order', [sent(DAY_MS)], [], true, 0],
    ['an old fill that a wider search has found', [{ ...stop, at: new Date(NOW_MS - DAY_MS) }], [], true, 0],
    ['a fill that is stored again', [stop], [stop], true, 0],
    ['a later deal of an order', [fill(slip(2), { order: stop.deal.order })], [stop], true, 0],
    ['a fill whose request has only now been found', [stop], [{ ...stop, quality: null }], true, 1],
  ])('count %s at most once', (_, added, known, isBackFilled, count) => {
    expect(newOrders(added, known, isBackFilled, NOW_MS)).toHaveLength(count);
  });
});
