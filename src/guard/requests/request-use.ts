/** How a day's requests to the broker are shared between exits, entries and trailing stops. Pure. */

/** The order, setting its levels after the fill, and its close. Its ladder's rungs come on top. */
export const REQUESTS_OF_ENTRY = 3;

/** For exits that are rejected and sent again, or that take several orders. */
const MARGIN = { share: 0.02, least: 2 };
/** The share of their requests that trailing stops have when the day begins. The rest comes evenly until its end. */
const TRAILING_HEAD_START = 0.25;

export interface RequestUse {
  limit: number;
  used: number;
  /** Of `used`: the stop moves of exit plans and copiers. */
  stopMoves: number;
  keptForExits: number;
}

/** `open` counts positions and orders, and `rungs` the partial closes that their ladders have yet to make. */
export function keptForExits(limit: number, open: number, rungs: number): number {
  return open + rungs + Math.max(MARGIN.least, Math.ceil(limit * MARGIN.share));
}

/** What is left for anything but an exit. */
export function spareRequests({ limit, used, keptForExits: kept }: Omit<RequestUse, 'stopMoves'>): number {
  return Math.max(0, limit - used - kept);
}

/** From when a trailing stop may move again: the day's end if exits need all that is left. It can lie in the past. */
export function trailingResumesAtMs(use: RequestUse, { startMs, endMs }: { startMs: number; endMs: number }): number {
  const spare = spareRequests(use);
  if (spare === 0) return endMs;
  const spent = use.stopMoves / (use.stopMoves + spare);
  return startMs + Math.ceil(((spent - TRAILING_HEAD_START) / (1 - TRAILING_HEAD_START)) * (endMs - startMs));
}
