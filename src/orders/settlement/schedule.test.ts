import { expect, it } from 'vitest';
import { NOW, aRequest, ago } from '../requests/requests.fixture.js';
import { absentSince, isWatchedLongEnough, nextSearch } from './schedule.js';

it.each([
  ['unknown', 0, 250],
  ['unknown', 20_000, 2000],
  ['unknown', 3_600_000, 5000],
  ['presumed', 3_600_000, 60_000],
])('looks at a request that is %s and %i ms old again in %i ms', (stage, ageMs, waitMs) => {
  expect(nextSearch(aRequest({ stage, handedAt: ago(ageMs) }), NOW) - NOW).toBe(waitMs);
});

it('watches a presumed request for a day', () => {
  const watched = (settledAt) => isWatchedLongEnough(aRequest({ settledAt }), NOW);
  expect([null, ago(86_399_999), ago(86_400_000)].map(watched)).toEqual([false, false, true]);
});

it('does not count a time when nobody looked as clean', () => {
  const since = ago(200_000);
  expect(absentSince(aRequest({ absentSince: since, followAt: ago(100) }), NOW)).toBe(since);
  expect(absentSince(aRequest({ absentSince: since, followAt: ago(31_000) }), NOW)).toBe(NOW);
  expect(absentSince(aRequest({ followAt: ago(100) }), NOW)).toBe(NOW);
});
