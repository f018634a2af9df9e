import { describe, expect, it } from 'vitest';
import { BUY, TAG, aDeal, aPosition, aRequest, anOrder, closeOf, targeting } from '../requests/requests.fixture.js';
import { examine } from './evidence.js';

const SINCE_MSC = 500;
const search = (records, request = {}) =>
  examine(aRequest(request), { orders: [], historyOrders: [], deals: [], positions: [], ...records }, SINCE_MSC);

describe('a market order', () => {
  it('is executed for the sum of its deals, at their mean price', () => {
    const deals = [aDeal('1', '5', { volume: 0.7, price: 1.1 }), aDeal('2', '5', { volume: 0.3, price: 1.2 })];
    expect(search({ deals: [...deals, aDeal('3', '6', { comment: 'Other1-r_' })] })).toEqual({
      kind: 'executed',
      evidence: { order: '5', deal: '1', position: '5', volume: 1, price: 1.13 },
    });
  });

  it('is executed in part only once history says that the rest was dropped', () => {
    const deals = [aDeal('1', '5', { volume: 0.4 })];
    expect(search({ deals }).kind).toBe('under_way');
    expect(search({ deals, historyOrders: [anOrder('5')] }).kind).toBe('under_way');
    expect(
      search({ deals, historyOrders: [anOrder('5', { state: 'canceled', volume_current: 0.6 })] }).evidence.volume,
    ).toBe(0.4);
  });

  it.each([
    ['works', { orders: [anOrder('5', { state: 'placed', volume_current: 1 })] }, 'under_way'],
    ['is filled while its deals lag', { historyOrders: [anOrder('5')] }, 'under_way'],
    [
      'was cancelled after a fill whose deal lags',
      { historyOrders: [anOrder('5', { state: 'canceled', volume_current: 0.5 })] },
      'under_way',
    ],
    ['was rejected', { historyOrders: [anOrder('5', { state: 'rejected', volume_current: 1 })] }, 'unfilled'],
    ['shows only as a position', { positions: [aPosition('5', { comment: TAG })] }, 'absent'],
    ["lent its comment to a stop's deal", { deals: [aDeal('1', '9', { reason: 'sl' })] }, 'absent'],
  ])('that %s', (_what, records, kind) => {
    expect(search(records).kind).toBe(kind);
  });

  it('is found by its ticket without a tag, and is then no other order', () => {
    const records = { historyOrders: [anOrder('5', { comment: '' })], deals: [aDeal('1', '5', { comment: '' })] };
    expect(search(records, { orderTicket: '5' }).kind).toBe('executed');
    expect(search(records, { orderTicket: '6' }).kind).toBe('absent');
  });

  it('takes as candidates only untagged orders like it from after it was sent', () => {
    const unlike = [
      { comment: 'Other1-r_' },
      { symbol: 'GBPUSD' },
      { type: 'sell' },
      { volume_initial: 2 },
      { reason: 'client' },
      { time_setup_msc: SINCE_MSC - 1 },
    ];
    const historyOrders = [{}, ...unlike].map((change, nth) => anOrder(`${nth + 5}`, { comment: 'dealer', ...change }));
    expect(search({ historyOrders })).toEqual({ kind: 'candidates', tickets: ['5'] });
  });
});

it('takes a smaller untagged close of the same position as a candidate', () => {
  const historyOrders = [anOrder('9', { type: 'sell', comment: '', volume_initial: 0.5, position_id: '7' })];
  expect(search({ historyOrders }, { intent: closeOf('7') }).kind).toBe('candidates');
  expect(search({ historyOrders }, { intent: closeOf('8') }).kind).toBe('absent');
});

it("knows a close-by by its pair, and counts one position's deal", () => {
  const intent = { kind: 'close_by', ...targeting('7'), position_by: '8', identifier_by: '8', comment: TAG };
  const historyOrders = [anOrder('9', { type: 'close_by', comment: '', position_id: '7', position_by_id: '8' })];
  const deals = ['8', '7'].map((position_id) => aDeal(`1${position_id}`, '9', { position_id, comment: '' }));
  expect(search({ historyOrders, deals }, { intent }).evidence).toMatchObject({ position: '7', volume: 1 });
});

it.each([
  ['placed', 'executed'],
  ['expired', 'executed'],
  ['started', 'under_way'],
  ['rejected', 'unfilled'],
])('finds a pending order in the state %s %s', (state, kind) => {
  const intent = { ...BUY, type: 'buy_limit', price: 1 };
  expect(search({ historyOrders: [anOrder('5', { type: 'buy_limit', state })] }, { intent }).kind).toBe(kind);
});

it('judges a cancel by how the order ended', () => {
  const kindFor = (records) => search(records, { intent: { kind: 'cancel', order: '5', symbol: 'EURUSD' } }).kind;
  expect(kindFor({ historyOrders: [anOrder('5', { state: 'canceled' })] })).toBe('executed');
  expect(kindFor({ historyOrders: [anOrder('5')] })).toBe('unfilled');
  expect(kindFor({})).toBe('absent');
});

it('judges a change by whether all that it asked for stands', () => {
  const records = {
    positions: [aPosition('7', { sl: 1.05, tp: 1.2 })],
    orders: [anOrder('5', { price_open: 1.05, sl: 1 })],
  };
  const levels = (change) => search(records, { intent: { kind: 'levels', ...targeting('7'), ...change } }).kind;
  const modify = (change) =>
    search(records, { intent: { kind: 'modify', order: '5', symbol: 'EURUSD', ...change } }).kind;
  expect([levels({ sl: 1.05 }), levels({ sl: 1.05, tp: 0 })]).toEqual(['executed', 'absent']);
  expect([modify({ price: 1.05 }), modify({ price: 1.05, sl: 0 })]).toEqual(['executed', 'absent']);
});
