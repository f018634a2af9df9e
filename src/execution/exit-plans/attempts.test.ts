import { expect, it } from 'vitest';
import { ATTEMPTS_READ, nextAttempt } from './attempts.js';

const DAY_S = 86_400;

/** The seconds of a day at which a request goes out, where a review comes every second and each ends in `stageOf`. */
function sentAt(kind: string, stageOf: (nth: number) => string, untilS = DAY_S, urgency = {}): number[] {
  const [attempts, seconds] = [[], []];
  for (let second = 0; second < untilS; second++) {
    const now = new Date(second * 1000);
    const idempotencyKey = nextAttempt('k:', attempts.slice(0, ATTEMPTS_READ), now, urgency).key;
    if (!idempotencyKey) continue;
    attempts.unshift({ idempotencyKey, intent: { kind }, stage: stageOf(seconds.length), settledAt: now });
    seconds.push(second);
  }
  return seconds;
}

it.each([
  ['levels', 103],
  ['close', 293],
])('backs off from a %s request that the broker refuses all day, to %i requests', (kind, count) => {
  const seconds = sentAt(kind, () => 'rejected');
  expect(seconds.slice(0, 5)).toEqual([0, 5, 15, 35, 75]);
  expect(seconds).toHaveLength(count);
});

it('tries an urgent close again within seconds, however often it has failed', () => {
  expect(sentAt('close', () => 'rejected', 50, { isUrgent: true })).toEqual([0, 1, 2, 4, 8, 16, 31, 46]);
});

it('starts afresh after a success', () => {
  const stages = ['rejected', 'rejected', 'completed', 'rejected', 'rejected'];
  expect(sentAt('levels', (nth) => stages[nth], 22)).toEqual([0, 5, 15, 16, 21]);
});

it('does not back off from what never reached the broker', () => {
  expect(sentAt('levels', () => 'not_sent', 21)).toEqual([0, 5, 10, 15, 20]);
});
