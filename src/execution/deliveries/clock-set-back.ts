import type { DeliveryJob } from '../instructions/job.js';
import { verdict, type Verdict } from '../instructions/reasons.js';

/** Nodes' clocks may differ by this much. */
const MAX_AHEAD_MS = 60_000;

/** An entry that seems to arrive in the future would otherwise get that much more time than its age limit gives it. */
export function refuseOfUnknownAge({ firing }: DeliveryJob, nowMs: number): Verdict | undefined {
  if (firing.receivedMs - nowMs <= MAX_AHEAD_MS) return undefined;
  return verdict(
    'stale',
    "The gateway's clock is behind the time of its arrival, so its age is not known. Check the clock.",
  );
}
