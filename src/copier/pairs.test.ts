import { expect, it } from 'vitest';
import { requireNewPairs, requireNoEarlierCopies } from './pairs.js';

const copier = (leaderId: string, accountId: string, state = 'active', followerState = 'active') => ({
  id: `${leaderId} to ${accountId}`,
  leaderId,
  state,
  followers: [{ accountId, state: followerState }],
});

function codeOf(check: () => void) {
  try {
    check();
    return 'allowed';
  } catch (error) {
    return error.code;
  }
}

it.each([
  ['itself', [], ['a'], 'copy_cycle'],
  ['its own leader', [copier('b', 'a')], ['b'], 'copy_cycle'],
  ["its leader's leader", [copier('b', 'c'), copier('c', 'a')], ['d', 'b'], 'copy_cycle'],
  ['the leader of a paused copier', [copier('b', 'a', 'paused')], ['b'], 'copy_cycle'],
  ['the leader of a deleted copier', [copier('b', 'a', 'ending')], ['b'], 'allowed'],
  ['a leader that it was taken off', [copier('b', 'a', 'active', 'ending')], ['b'], 'allowed'],
  ['one account twice', [], ['b', 'b'], 'already_exists'],
  ['its follower again', [copier('a', 'b', 'active', 'paused')], ['b'], 'already_exists'],
  ["another leader's follower", [copier('c', 'b')], ['b'], 'allowed'],
  ["its follower's follower, which gets no copy of a copy", [copier('a', 'b'), copier('b', 'c')], ['c'], 'allowed'],
])('an account that is to lead %s', (_, copiers, followers, code) => {
  expect(codeOf(() => requireNewPairs(copiers, 'a', followers))).toBe(code);
});

it("refuses to copy what is open only to an account that holds it from another copier of the leader's", () => {
  const ending = copier('a', 'b', 'ending');
  const check = (added, account: string) => codeOf(() => requireNoEarlierCopies([ending], added, [account]));
  expect(check({ id: 'new', leaderId: 'a' }, 'b')).toBe('already_exists');
  expect([
    check({ id: 'new', leaderId: 'a' }, 'c'),
    check({ id: 'new', leaderId: 'c' }, 'b'),
    check(ending, 'b'),
  ]).toEqual(Array(3).fill('allowed'));
});
