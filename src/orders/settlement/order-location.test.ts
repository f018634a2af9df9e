import { describe, expect, it } from 'vitest';
import { inHistory, LAG_MS, locate } from './order-location.js';

/** Deals of position 1, each written as `order type entry lots`. */
const dealsOf = (...lines: string[]) =>
  lines.map((line) => {
    const [order, type, entry, lots] = line.split(' ');
    return { order, type, entry, volume: Number(lots), position_id: '1', time_msc: Date.now() };
  });

it.each([
  [['1 buy in 1', '2 buy in 1', '3 sell out 1'], 'unseen'],
  [['1 buy in 1', '2 sell inout 3', '3 buy out 1'], 'unseen'],
  [['1 buy in 0.1', '2 buy in 0.2', '3 sell out 0.3'], 'gone'],
  [['1 buy in 1', '2 sell inout 3', '3 buy out 2'], 'gone'],
  [['2 buy in 1', '3 sell out 5'], 'gone'],
  [['2 sell out 1', '3 buy in 1'], 'unseen'],
])('takes the orders of an unlisted position with the deals %j for %s', (lines, state) => {
  const deals = dealsOf(...lines);
  for (const { order } of deals) expect(inHistory(order, [], { deals, orders: [] })).toEqual({ state });
});

describe('a pending order that was placed long ago and is in neither list', () => {
  const long = new Date(Date.now() - 3 * LAG_MS);
  const request = { id: 'req_1', stage: 'completed', orderTicket: '1', intent: {}, createdAt: long, settledAt: long };
  const stateWith = async (history) => {
    const terminal = { brokerS: (ms: number) => ms / 1000, historySince: async (list) => history[list] ?? [] };
    return (await locate(terminal, [request], { positions: [], orders: [] })).get('req_1').state;
  };

  it('is waited for if it has just filled', async () => {
    expect(await stateWith({ historyDeals: dealsOf('1 buy in 1') })).toBe('unseen');
    expect(await stateWith({ historyOrders: [{ ticket: '1', state: 'filled', time_done_msc: Date.now() }] })).toBe(
      'unseen',
    );
  });

  it('is otherwise taken to be gone', async () => {
    expect(await stateWith({})).toBe('gone');
  });
});

describe('two adds to a netted position in one millisecond', () => {
  const time_msc = Date.now();
  const [opening, ...adds] = dealsOf('1 buy in 1', '2 buy in 0.1', '3 buy in 0.2').map((deal, index) => ({
    ...deal,
    time_msc: index === 0 ? time_msc - 86_400_000 : time_msc,
  }));
  const terminal = { brokerS: (ms) => ms / 1000, historySince: async () => adds, call: async () => [opening, ...adds] };
  const requests = adds.map(({ order }) => ({
    id: order,
    stage: 'completed',
    orderTicket: order,
    intent: {},
    sent: { action: 'deal' },
    createdAt: new Date(),
    settledAt: new Date(),
  }));

  it.each([
    [1.1, ['listed', 'unseen']],
    [1.3, ['listed', 'listed']],
  ])('are told apart by the lots that the list shows, %d', async (volume, states) => {
    const positions = [{ identifier: '1', type: 'buy', volume, comment: '', time_update_msc: time_msc }];
    const places = await locate(terminal, requests, { positions, orders: [] });
    expect([...places.values()].map(({ state }) => state)).toEqual(states);
  });
});
