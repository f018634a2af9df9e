/** Holds the record against the broker's balance and positions, and decides how far back to look for what it lacks. Pure. */
import { LATE_DEAL_MS } from '../../protocol/feed.js';
import { difference, roundMoney, sum } from '../../trading/grid.js';
import type { Position, Ticket } from '../../trading/records.js';
import { riskDistance } from '../../trading/risk-multiples.js';
import type { AccountRecord, Discrepancy, StoredTrade, Unexplained } from '../record.entities.js';

/** After this, a stop that is found on a position may have been moved, and is not taken for its first. */
const FIRST_STOP_WITHIN_MS = 15 * 60_000;

/**
 * The first is the usual read. Each further one follows a read after which the record still differed from the broker.
 * `reachS` counts back from the latest recorded deal.
 */
export const SEARCHES = [
  { afterMs: 2000, reachS: 5 },
  { afterMs: 2000, reachS: LATE_DEAL_MS / 1000 },
  { afterMs: 10_000, reachS: 2 * 86_400 },
  { afterMs: 60_000, reachS: Infinity },
] as const;

export function discrepancyOf(
  record: AccountRecord,
  open: readonly StoredTrade[],
  broker: { balance: number; positions: readonly Position[] },
): Discrepancy | undefined {
  const lots = new Map<Ticket, number>();
  const add = (position: Ticket, amount: number) => lots.set(position, sum([lots.get(position) ?? 0, amount]));
  for (const { identifier, type, volume } of broker.positions) add(identifier, type === 'buy' ? volume : -volume);
  for (const { positionId, figures } of open)
    add(positionId, figures.side === 'buy' ? -figures.openLots : figures.openLots);
  const balance = roundMoney(difference(broker.balance, record.booked), record.currencyDigits);
  const positions = [...lots.values()].filter((left) => left !== 0).length;
  return balance !== 0 || positions > 0 ? { balance, positions } : undefined;
}

export function isSameDiscrepancy(a: Discrepancy, b: Discrepancy | null | undefined): boolean {
  return a.balance === b?.balance && a.positions === b.positions;
}

/** A terminal's history often lags behind its balance, so a discrepancy is shown only once it has outlasted a search. */
export function unexplainedAfter(
  search: { reachS: number; seeks?: Discrepancy },
  found: Discrepancy | undefined,
  before: Unexplained | null,
): Unexplained | null {
  if (!found) return null;
  const isSettled = before?.isFinal === true && isSameDiscrepancy(found, before);
  const hasOutlasted = search.reachS > SEARCHES[0].reachS && isSameDiscrepancy(found, search.seeks);
  return hasOutlasted && !isSettled ? { ...found, isFinal: search.reachS === Infinity } : before;
}

/** By a trade's id. Someone who trades with one click sets the stop just afterwards, and no history keeps that. */
export function firstStopsSeen(
  open: readonly StoredTrade[],
  positions: readonly Position[],
  nowMs: number,
): Map<string, number> {
  const stops = new Map(positions.map(({ identifier, type, sl }) => [`${identifier} ${type}`, sl]));
  return new Map(
    open.flatMap(({ id, positionId, reversedBy, openedAt, seenStop, figures: { side, entryPrice, firstStop } }) => {
      const stop = reversedBy === null && stops.get(`${positionId} ${side}`);
      const isFirst = firstStop === null && seenStop === null && nowMs - openedAt.getTime() <= FIRST_STOP_WITHIN_MS;
      return isFirst && stop && entryPrice && riskDistance(side, entryPrice, stop) ? [[id, stop] as const] : [];
    }),
  );
}
