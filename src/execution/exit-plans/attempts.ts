/** When an exit plan may try a stop move, a close or a cancel again. Its earlier requests are all the record there is. */
import { filledLots } from '../../orders/requests/outcome.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED, UNRESOLVED, stateOf } from '../../orders/requests/stages.js';
import { CLOSE_BACK_OFF } from '../../orders/sweeps/sweep-plan.js';
import { backOffMs } from '../../platform/back-off.js';
import { difference, type VolumeRules } from '../../trading/grid.js';
import type { Ticket } from '../../trading/records.js';

export const AFTER_SUCCESS_MS = 1000;
const AFTER_FAILURE_MS = 5000;
const WHILE_OPEN_MS = 250;
/** A broker counts refused requests too. These come to 96 and 288 a day for one position. */
const LONGEST_PAUSE_MS = { stop: 900_000, exit: 300_000 };
/** Enough to reach the longest pause. */
export const ATTEMPTS_READ = 10;

export const stopKeyPrefix = (identifier: Ticket) => `fg:stop:${identifier}:`;
export const ladderKeyPrefix = (ladder: string) => `fg:rung:${ladder}:`;
export const rungKeyPrefix = (ladder: string, identifier: Ticket) => `${ladderKeyPrefix(ladder)}${identifier}:`;

export type NextAttempt = { key: string } | { waitMs: number };

interface Urgency {
  /** The last attempt need not be waited for, although its outcome is not known. */
  followsUnknown?: boolean;
  /** It is tried again as soon as any other close of a whole position is. */
  isUrgent?: boolean;
}

/**
 * The key for another attempt, or how long it is too early for one. `attempts` are the last ones, newest first. Two
 * workers that see the same last one choose the same key, so they make one request between them. The last must have
 * ended before `readAt`, when the position was read, or that reading is out of date.
 */
export function nextAttempt(
  prefix: string,
  attempts: readonly StoredRequest[],
  readAt: Date,
  { followsUnknown, isUrgent }: Urgency = {},
): NextAttempt {
  const keyOf = (attempt: number) => prefix + String(attempt).padStart(9, '0');
  const [last] = attempts;
  if (!last) return { key: keyOf(0) };
  // Setting a stop or cancelling twice does no harm, so an unknown one is not waited for.
  const open = last.intent.kind === 'close' ? UNRESOLVED.includes(last.stage) : stateOf(last.stage) === 'pending';
  if (open && !followsUnknown) return { waitMs: WHILE_OPEN_MS };
  const pausedMs = readAt.getTime() - (last.settledAt ?? last.createdAt).getTime();
  const failures = failuresInARow(attempts);
  const pauseMs =
    isUrgent && failures > 0 ? backOffMs(CLOSE_BACK_OFF, failures - 1) : pauseAfter(last, refusalsInARow(attempts));
  const waitMs = pauseMs - pausedMs;
  return waitMs > 0 ? { waitMs } : { key: keyOf(Number(last.idempotencyKey?.slice(prefix.length)) + 1) };
}

/** One that was never sent cost the broker nothing, and says nothing of what it would answer. */
export function refusalsInARow(attempts: readonly StoredRequest[]): number {
  return failuresInARow(attempts.filter(({ stage }) => stage !== 'not_sent'));
}

export function failuresInARow(attempts: readonly StoredRequest[]): number {
  const success = attempts.findIndex(({ stage }) => SUCCEEDED.includes(stage));
  return success < 0 ? attempts.length : success;
}

/** Whether one of these closes was filled in full, and was not cut down to what one order can take. */
export function hasClosedAll(attempts: readonly StoredRequest[], rules: VolumeRules | undefined): boolean {
  const surelyUncut = rules ? difference(rules.volume_max, rules.volume_min) : Infinity;
  return attempts.some((attempt) => {
    const { stage, intent } = attempt;
    if (intent.kind !== 'close' || !SUCCEEDED.includes(stage)) return false;
    return filledLots(attempt) >= intent.volume && intent.volume <= surelyUncut;
  });
}

function pauseAfter({ stage, intent }: StoredRequest, refusals: number): number {
  if (SUCCEEDED.includes(stage)) return AFTER_SUCCESS_MS;
  if (stage === 'not_sent') return AFTER_FAILURE_MS;
  const maxMs = LONGEST_PAUSE_MS[intent.kind === 'levels' ? 'stop' : 'exit'];
  return backOffMs({ firstMs: AFTER_FAILURE_MS, maxMs }, refusals - 1);
}
