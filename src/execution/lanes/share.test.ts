import { expect, it } from 'vitest';
import { aDeal, aPosition } from '../../orders/requests/requests.fixture.js';
import { aHolding, aLane } from './lanes.fixture.js';
import { shareOf } from './share.js';

const opened = aDeal('1', '1', { volume: 0.4 });
const byPerson = (volume: number) => aDeal('2', '2', { volume, reason: 'client' });
const out = (volume: number, fields = {}) => aDeal('3', '3', { volume, type: 'sell', entry: 'out', ...fields });
const ownOut = (volume: number) => out(volume, { comment: 'Ab3xYz-h_' });
const turned = (type) => aDeal('4', '4', { volume: 0.8, type, entry: 'inout' });
const rollover = [out(0.4, { reason: 'other' }), aDeal('5', '5', { volume: 0.4, reason: 'other' })];

it.each([
  ['alone', [opened], 0.4, 0.4],
  ["beside a person's add", [opened, byPerson(0.1)], 0.5, 0.4],
  ['after its own partial close', [opened, byPerson(0.1), ownOut(0.3)], 0.2, 0.1],
  ['after a close whose tag was wiped', [opened, byPerson(0.1), out(0.3, { comment: '' })], 0.2, 0.1],
  ['after a person closed as much as they added', [opened, byPerson(0.1), out(0.1)], 0.4, 0.4],
  ['after a person closed more', [opened, byPerson(0.1), out(0.2)], 0.3, 0.3],
  ['after a person reversed it twice', [opened, turned('sell'), turned('buy')], 0.4, 0],
  ['after a rollover', [opened, ...rollover], 0.4, 0.4],
])("knows a lane's 0.4 lots %s", (_, deals, volume, lots) => {
  expect(shareOf(aPosition('1', { volume }), aLane([aHolding('1', { lots: 0.4 })]), deals)).toMatchObject({
    lots,
    sure: true,
  });
});

it.each([
  ['all of it, with no history', [], 0.4, 0, 0.4],
  ['no more than it put in', [], 0.5, 0, 0.4],
  ["none of a person's, with no history after its close", [], 0.1, 0.1, 0],
  ["none of a person's, when history lacks its close", [opened, byPerson(0.1)], 0.1, 0, 0],
  ['what is left of its own, when history lacks an add', [opened, ownOut(0.2)], 0.3, 0, 0.2],
  ['none of a position that history has reversed', [opened, turned('sell')], 0.4, 0, 0],
])('while the lists disagree, takes %s', (_, deals, volume, othersLots, lots) => {
  const holdings = [aHolding('1', { lots: 0.4, othersLots })];
  expect(shareOf(aPosition('1', { volume }), aLane(holdings), deals)).toMatchObject({ lots, sure: false });
});

it("counts a close as the lane's own by the source of its owner", () => {
  const deals = [opened, byPerson(0.1), out(0.3, { comment: 'Ab3xYz-m_' })];
  const lotsOf = (source) =>
    shareOf(aPosition('1', { volume: 0.2 }), aLane([aHolding('1')], { owner: { source } }), deals).lots;
  expect([lotsOf('mcp'), lotsOf('hook')]).toEqual([0.1, 0.2]);
});
