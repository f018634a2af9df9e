import { expect, it } from 'vitest';
import { anOrder } from '../../orders/requests/requests.fixture.js';
import { aHolding, aLane } from './lanes.fixture.js';
import { withNewTickets } from './put-back.js';

it('keeps the filled part of an order with its position, and follows the rest through two windows', () => {
  const successors = new Map([
    ['1', { ticket: '2', before: anOrder('1', { volume_initial: 1, volume_current: 0.7 }) }],
    ['2', { ticket: '3', before: anOrder('2', { volume_initial: 0.7, volume_current: 0.7 }) }],
  ]);
  const follow = (lane) => withNewTickets(lane, { successors }, ({ order }) => order);
  const lane = follow(aLane([aHolding('1', { pending: true, lots: 1, identifier: '1' })]));
  expect(lane.holdings.map(({ order, identifier, pending, lots }) => [order, identifier, pending, lots])).toEqual([
    ['1', '1', false, 0.3],
    ['3', undefined, true, 0.7],
  ]);
  expect(follow(lane)).toEqual(lane);
});
