/** The trades that were lost in a row, and the pause that follows them. */
import { isTrade } from '../../trading/deals.js';
import type { Limits, LosingRun } from '../../trading/limits.js';
import { compareTickets, type Position, type Ticket } from '../../trading/records.js';
import { tradingDay } from '../calendar.js';
import { closedTrades } from './position-spans.js';
import type { LossReading, Moment } from './timeline.js';

const MAX_OWING = 20;

export const NO_RUN: LosingRun = { losses: 0, lastLossMs: 0 };

function pauseEndMs(limits: Limits, fromMs: number): number {
  const minutes = limits.pause_after_losses?.minutes;
  return minutes ? fromMs + minutes * 60_000 : tradingDay(limits, fromMs).endMs;
}

/** The count begins again once its pause is over. A win during the pause ends the run, and not the pause. */
export function runAt(limits: Limits, run: LosingRun, nowMs: number): { losses: number; pausedUntilMs?: number } {
  const isFull = run.losses >= (limits.pause_after_losses?.losses ?? Infinity);
  const fromMs = isFull ? run.lastLossMs : run.pausedAtMs;
  const endMs = fromMs === undefined ? -Infinity : pauseEndMs(limits, fromMs);
  return nowMs < endMs ? { losses: run.losses, pausedUntilMs: endMs } : { losses: isFull ? 0 : run.losses };
}

/** What each trade of a reading made, by the deal that ended it. */
export function resultsIn({ deals, earlier = [] }: Pick<LossReading, 'deals' | 'earlier'>): Map<Ticket, number> {
  const known = new Map([...earlier, ...deals].map((deal) => [deal.ticket, deal]));
  return closedTrades([...known.values()].sort((a, b) => compareTickets(a.ticket, b.ticket)));
}

/** A trade that comes to exactly nothing neither lengthens the run nor ends it. */
export function advanceRun(
  before: LosingRun,
  limits: Limits,
  moments: readonly Moment[],
  results: ReadonlyMap<Ticket, number>,
): LosingRun {
  const advanced = moments.reduce((run, { deal, atMs }) => {
    const result = deal && results.get(deal.ticket);
    if (!result) return run;
    if (result > 0) return { ...run, losses: 0 };
    const losses = runAt(limits, run, atMs).losses + 1;
    const isFull = losses >= (limits.pause_after_losses?.losses ?? Infinity);
    return { losses, lastLossMs: atMs, pausedAtMs: isFull ? atMs : run.pausedAtMs };
  }, before);

  const owing = new Set(before.owing);
  for (const { deal, amount } of moments) {
    if (deal && results.has(deal.ticket)) owing.delete(deal.position_id);
    else if (deal && isTrade(deal) && amount < 0) owing.add(deal.position_id);
  }
  return { ...advanced, owing: [...owing].slice(-MAX_OWING) };
}

/** Whether a trade may have been lost although the balance is still the record's. */
export function mayHaveLost(run: LosingRun | undefined, positions: readonly Position[]): boolean {
  return run?.owing?.some((id) => !positions.some(({ identifier }) => identifier === id)) ?? false;
}
