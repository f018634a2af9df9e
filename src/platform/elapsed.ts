import { Clock } from '../clock/clock.js';

/**
 * Whether `ms` have passed since a stored time. A time that lies as far ahead counts too: the clock has been set back
 * since it was stored, and waiting for the clock to catch up would stop the work for that long.
 */
export function hasElapsed(since: Date | number, ms: number, now: Date | number = Clock.nowMs()): boolean {
  return Math.abs(Number(now) - Number(since)) >= ms;
}
