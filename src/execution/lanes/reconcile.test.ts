import { expect, it } from 'vitest';
import { aDeal, aPosition, aRequest, anOrder } from '../../orders/requests/requests.fixture.js';
import { aHolding, aLane } from './lanes.fixture.js';
import { positionsBeingNettedOff, reconcile } from './reconcile.js';

const LATER = 100_000;
const unsent = aHolding('1', { order: undefined, identifier: undefined });
const filled = aHolding('1');
const pending = aHolding('1', { pending: true, identifier: undefined });
const lost = { ...filled, missingSinceMs: 0 };
const positions = [aPosition('1')];
const request = (fields) => ({ requests: new Map([['k1', aRequest(fields)]]) });
const dealt = (...deals) => ({ deals: new Map([['1', deals]]) });
const [opened, closed] = [aDeal('1', '1'), aDeal('2', '2', { type: 'sell', entry: 'out' })];

function read(holdings, records) {
  const nothing = { requests: new Map(), orders: [], positions: [], deals: new Map(), historyOrders: [] };
  return reconcile(aLane(holdings), { ...nothing, netting: false, nowMs: 0, ...records });
}

it.each([
  ['a step not yet taken', unsent, {}, 'unresolved'],
  ['an unknown entry', unsent, request({ stage: 'unknown' }), 'unresolved'],
  ['a rejected one', unsent, request({ stage: 'rejected' }), 'gone'],
  ['a presumed one that is still looked for', unsent, request({ stage: 'presumed', followAt: new Date() }), 'dormant'],
  ['a fill', unsent, { ...request({ stage: 'completed', orderTicket: '1' }), positions }, 'positions'],
  [
    'one settled by hand',
    unsent,
    { ...request({ stage: 'executed' }), historyOrders: [anOrder('1')], positions },
    'positions',
  ],
  ['a position with a new ticket', filled, { positions: [aPosition('1', { ticket: '9' })] }, 'positions'],
  ['a fill that no list shows yet', filled, { positions: [aPosition('2')] }, 'unresolved'],
  ['a fill that only history shows', lost, { ...dealt(opened), nowMs: LATER }, 'unresolved'],
  ['a fill that never shows', lost, { nowMs: LATER }, 'dormant'],
  ['the same, a day on', lost, { nowMs: 86_400_001 }, 'gone'],
  ['a closed position', filled, dealt(opened, closed), 'gone'],
  ['a working order', pending, { orders: [anOrder('1')] }, 'orders'],
  ['an order that filled', pending, { positions }, 'positions'],
  ['one that expired', pending, { historyOrders: [anOrder('1', { state: 'expired', volume_current: 1 })] }, 'gone'],
  ["a person's lots, with no history", { ...filled, othersLots: 1 }, { netting: true, positions }, 'unresolved'],
])('takes %s for what it is', (_, holding, records, expected) => {
  const live = read([holding], records);
  const lists = ['positions', 'orders', 'unresolved', 'dormant'].filter((list) => live[list].length > 0);
  expect([lists, live.lane.holdings.length]).toEqual(expected === 'gone' ? [[], 0] : [[expected], 1]);
});

it("remembers a person's lots in a netted position through a history that cannot be read", () => {
  const before = read([filled], { netting: true, positions: [aPosition('1', { volume: 1.5 })] });
  const after = read(before.lane.holdings, { netting: true, positions: [aPosition('1', { volume: 0.5 })] });
  expect([before.positions, after.positions]).toMatchObject([[{ lots: 1 }], []]);
});

it('waits for a netted position to show an add that history has', () => {
  const added = aDeal('2', '2', { position_id: '1', time_msc: 2000 });
  const live = read([filled, aHolding('2', { identifier: undefined })], {
    netting: true,
    positions,
    ...dealt(opened, added),
  });
  expect(live).toMatchObject({ positions: [{ lots: 1 }], unresolved: [{ key: 'k2' }] });
});

it.each([
  ['sell', false, ['1']],
  ['buy', false, []],
  ['sell', true, []],
])('counts an unsettled %s (pending: %s) as a close of the netted positions %j', (side, isPending, expected) => {
  const entry = { ...unsent, key: 'k2', side, pending: isPending };
  expect(positionsBeingNettedOff(read([filled, entry], { netting: true, positions, ...dealt(opened) }))).toEqual(
    expected.map((identifier) => ({ identifier, sinceMs: 0 })),
  );
});
