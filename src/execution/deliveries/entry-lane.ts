import { isSameLane, type Holding, type Lane, type Ownership } from '../lanes/ownership.js';
import type { Delivery } from './delivery.entity.js';
import type { EntryProgress } from './progress.js';

/**
 * The lane in which a delivery's entry is looked for, to set its levels or to close it again. One that has been released
 * meanwhile is made up from what the delivery knows, because its position may be at the broker without a stop.
 */
export function laneOfEntry(ownership: Ownership, entry: EntryProgress, { job, createdAt }: Delivery): Lane {
  const { key, side, lane, addedTo = [], filledMs = createdAt.getTime() } = entry;
  const stored = ownership.lanes.find((known) => isSameLane(known, lane));
  if (stored?.holdings.some((holding) => holding.key === key)) return stored;
  // Its lots and its order are learnt from its request.
  const own: Holding = { key, side, firing: job.firing, madeAtMs: filledMs, pending: false, lots: 0 };
  const holdings = [...addedTo, own].map((holding) => ({ ...holding, missingSinceMs: filledMs }));
  return { ...lane, holdings, detached: true };
}
