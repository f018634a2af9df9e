import { expect, it } from 'vitest';
import { OWNER, firing } from './lanes.fixture.js';
import { laterMarks, voids, withMark } from './marks.js';
import { NOTHING_OWNED, type Mark } from './ownership.js';

const CLOSE: Mark = { ownerId: 'hk', tag: '', ticker: 'EURUSD', kind: 'close', side: 'buy', firing: firing(5) };
const kept = (...changes: Partial<Mark>[]) =>
  changes.reduce((ownership, change) => withMark(ownership, { ...CLOSE, ...change }), NOTHING_OWNED).marks;

it('keeps the last fired of each kind, for as long as an entry can be in time', () => {
  expect(kept({}, { firing: firing(6) }, { firing: firing(4) })).toMatchObject([{ firing: { id: 'a6' } }]);
  expect(kept({}, { side: 'sell', firing: firing(6, { receivedMs: 3_600_000 }) })).toHaveLength(2);
  expect(kept({}, { side: 'sell', firing: firing(6, { receivedMs: 4_000_000 }) })).toHaveLength(1);
});

it('keeps the mark of a whole close beside that of a later partial one', () => {
  expect(kept({}, { partial: true, firing: firing(6) }).map(({ partial }) => partial)).toEqual([undefined, true]);
});

it.each([
  [{}, 1],
  [{ tag: null, ticker: null }, 1],
  [{ tag: 'b' }, 0],
  [{ ticker: 'GBPUSD' }, 0],
  [{ ownerId: 'other' }, 0],
  [{ firing: firing(3) }, 0],
])('counts a mark with %j against the fourth alert %i times', (change, count) => {
  expect(laterMarks({ lanes: [], marks: kept(change) }, { owner: OWNER, firing: firing(4) }, CLOSE)).toHaveLength(
    count,
  );
});

it.each([
  [{ kind: 'close' }, undefined, true],
  [{ kind: 'close', side: 'sell' }, undefined, false],
  [{ kind: 'cancel' }, 'limit', true],
  [{ kind: 'cancel' }, undefined, false],
  [{ kind: 'cancel', orderType: 'stop' }, 'stop', true],
  [{ kind: 'cancel', orderType: 'stop' }, 'limit', false],
  [{ kind: 'modify', side: null }, 'limit', false],
] as const)('%j voids a buy whose order type is %s: %s', (mark, orderType, expected) => {
  expect(voids({ ...CLOSE, ...mark }, { side: 'buy', orderType })).toBe(expected);
});
