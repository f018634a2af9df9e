import { expect, it } from 'vitest';
import { aPosition } from '../../orders/requests/requests.fixture.js';
import { PLAIN_WORDING } from '../instructions/owner.js';
import { aLane, owning } from '../lanes/lanes.fixture.js';
import { refuseSharing, sideToAddTo } from './entry-room.js';

it.each([
  [['sell'], 'sell'],
  [[], 'nothing_open'],
  [['buy', 'sell'], 'ambiguous_side'],
])('adds to a lane that holds %j: %s', (sides, expected) => {
  const side = sideToAddTo([owning(sides.map((type, index) => aPosition(`${index + 1}`, { type })))], PLAIN_WORDING);
  expect(side.reason ?? side).toBe(expected);
});

it('names the lane that has taken a netted symbol', () => {
  const positions = [aPosition('1')];
  const lanes = [owning(positions, { lane: aLane([], { tag: 'ema' }) })];
  expect(refuseSharing(aLane([]), { lanes, positions }, ({ kind }) => ({ owner: kind })).message).toContain(
    '(hook hk, tag `ema`)',
  );
});
