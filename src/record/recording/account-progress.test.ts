import { expect, it } from 'vitest';
import { AccountProgress } from './account-progress.js';

const AGREES = { balance: 100, isShown: true, awaitsRequests: false };
const DIFFERS = { ...AGREES, discrepancy: { balance: 25, positions: 0 }, isShown: false };

/** A pass of one page, which takes no time. */
function pass(progress: AccountProgress, atMs: number, end, found = {}) {
  const state = progress.nextPage(atMs);
  return { reachS: state.reachS, nextInMs: progress.afterPage({ ...state, ...found }, end, atMs) };
}

/** How far back each pass reaches, for as long as the progress asks for another. */
function reachesOf(progress: AccountProgress, end, found = {}): number[] {
  const reaches = [];
  for (let atMs = 0; !Number.isNaN(atMs) && reaches.length < 10;) {
    const { reachS, nextInMs } = pass(progress, atMs, end, found);
    reaches.push(reachS);
    atMs += nextInMs ?? NaN;
  }
  return reaches;
}

it('is current after a pass that began after the question, or well after the last change', () => {
  const progress = new AccountProgress(true);
  expect(progress.isCurrent(0)).toBe(false);
  progress.noteChange(1000);
  pass(progress, 1500, AGREES);
  expect([progress.isCurrent(1400), progress.isCurrent(9000)]).toEqual([true, false]);
  pass(progress, 3000, AGREES);
  expect(progress.isCurrent(9000)).toBe(true);
  pass(progress, 4000, DIFFERS);
  expect(progress.isCurrent(9000)).toBe(false);
});

it('becomes current on an account that trades too fast for its lists ever to agree', () => {
  const progress = new AccountProgress(true);
  pass(progress, 100, DIFFERS, { foundDeals: true });
  expect(progress.isCurrent(50)).toBe(false);
  pass(progress, 400, { ...DIFFERS, discrepancy: { balance: 3, positions: 1 } }, { foundDeals: true });
  expect([progress.isCurrent(50), progress.isCurrent(200)]).toEqual([true, false]);
});

it('searches ever wider and then rests, even while new deals keep coming', () => {
  expect(reachesOf(new AccountProgress(true), AGREES)).toEqual([5]);
  expect(reachesOf(new AccountProgress(true), DIFFERS)).toEqual([5, 3600, 172_800, Infinity]);
  expect(reachesOf(new AccountProgress(true), DIFFERS, { foundDeals: true })).toEqual([5, 5, 3600, 172_800, Infinity]);
  expect(reachesOf(new AccountProgress(true), AGREES, { foundHoles: true })).toEqual([5, 3600]);
});

it('leaves the long searches to a worker', () => {
  expect(reachesOf(new AccountProgress(false), DIFFERS)).toEqual([5, 3600]);
});

it('does not search sooner because someone asks', () => {
  const progress = new AccountProgress(true);
  expect([0, 500, 1000, 2000].map((atMs) => pass(progress, atMs, DIFFERS).reachS)).toEqual([5, 5, 5, 3600]);
});

it('finds a reported balance different only once a pass has read one', () => {
  const progress = new AccountProgress(true);
  expect(progress.differsFrom(100)).toBe(false);
  pass(progress, 0, AGREES);
  expect([progress.differsFrom(100), progress.differsFrom(125)]).toEqual([false, true]);
});
