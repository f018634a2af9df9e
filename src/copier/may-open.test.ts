import { expect, it } from 'vitest';
import { refuseOpening, unconfirmed } from './may-open.js';

const [PAPER, MT5] = ['paper', 'mt5'].map((driver) => ({ driver, limits: null }));

it.each([
  [MT5, MT5, []],
  [MT5, PAPER, []],
  [PAPER, PAPER, []],
  [PAPER, MT5, ['paper_leader']],
  [MT5, { ...MT5, limits: { copy_in: false } }, ['copy_in']],
  [{ ...MT5, limits: { copy_out: false } }, MT5, ['copy_out']],
  [{ ...MT5, limits: { copy_in: false } }, { ...MT5, limits: { copy_out: false } }, []],
])('from %j to %j, a person must confirm %j', (leader, follower, objections) => {
  expect(unconfirmed({ confirmed: [] }, { leader, follower })).toEqual(objections);
  expect(unconfirmed({ confirmed: objections }, { leader, follower })).toEqual([]);
});

it.each([
  [{}, {}, undefined],
  [{}, { confirmed: ['copy_in'] }, 'unconfirmed'],
  [{ state: 'paused' }, {}, 'target_disabled'],
  [{ state: 'paused', suspension: 'Why.' }, {}, 'suspended'],
  [{ state: 'ending', suspension: 'Why.' }, {}, 'target_disabled'],
  [{}, { state: 'paused' }, 'target_disabled'],
  [{}, { state: 'ending' }, 'target_disabled'],
])('a copier %j with a follower %j is refused as %s', (copier, follower, reason) => {
  const refusal = refuseOpening(
    { state: 'active', suspension: null, ...copier },
    { state: 'active', confirmed: ['paper_leader'], ...follower },
    { leader: PAPER, follower: MT5 },
  );
  expect(refusal?.reason).toBe(reason);
});
