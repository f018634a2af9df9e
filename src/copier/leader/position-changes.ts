/** What a leader has done since it was last seen. Its list of positions says what it holds, and its deals back that up. Pure. */
import { signed } from '../../execution/lanes/copy-memory.js';
import { netLots } from '../../trading/exposure.js';
import { difference, sum } from '../../trading/grid.js';
import type { AccountInfo, Deal, Position, Ticket } from '../../trading/records.js';
import type { LeaderPosition } from './leader-position.entity.js';
import type { LeaderReading } from './leader-reading.js';

export interface Reduction {
  known: LeaderPosition;
  /** Undefined if it has closed or turned round. */
  left?: Position;
  /** Of the last deal that took lots off it, if the history has that. */
  price?: number;
  /** That deal was a close-by, whose price is the other position's opening price. */
  isCloseBy?: true;
  /** By the broker's clock. Undefined if neither the history nor the list says it. */
  madeMsc?: number;
}

export interface Growth {
  listed: Position;
  /** Undefined for a new position. */
  known?: LeaderPosition;
  lots: number;
}

export interface PositionChanges {
  reductions: Reduction[];
  /** Those that are still open on the same side. */
  kept: { known: LeaderPosition; listed: Position }[];
  growths: Growth[];
  /** The list and the history disagree about something, so it takes another look. */
  isUnsure: boolean;
}

export const changedMscOf = ({ time_msc, time_update_msc }: Position) => Math.max(time_msc, time_update_msc);

/** `longGone` are the identifiers that have been missing from the list for long enough to count as closed. */
export function changesOf(
  positions: readonly LeaderPosition[],
  { positions: list, deals: history }: Pick<LeaderReading, 'positions' | 'deals'>,
  longGone: ReadonlySet<Ticket>,
): PositionChanges {
  const changes: PositionChanges = { reductions: [], kept: [], growths: [], isUnsure: false };
  const unknown = new Map(list.map((listed) => [listed.identifier, listed]));

  for (const known of positions) {
    const [listed, deals = []] = [unknown.get(known.identifier), history.get(known.identifier)];
    if (listed ? isOutdated(listed, known, deals) : !isClosed(deals) && !longGone.has(known.identifier)) {
      changes.isUnsure = true;
    } else if (listed?.type !== known.side) {
      changes.reductions.push({ known, ...lastExitOf(deals, listed) });
      // What has turned round goes on as a new position.
      continue;
    } else {
      changes.kept.push({ known, listed });
      const lots = difference(listed.volume, known.lots);
      if (lots < 0) changes.reductions.push({ known, left: listed, ...lastExitOf(deals, listed) });
      if (lots > 0) changes.growths.push({ known, listed, lots });
    }
    unknown.delete(known.identifier);
  }

  for (const listed of unknown.values())
    if (!isClosed(history.get(listed.identifier) ?? [])) changes.growths.push({ listed, lots: listed.volume });
  return changes;
}

/** In a history that trails, the last exit would be an earlier one. */
function lastExitOf(
  deals: readonly Deal[],
  listed: Position | undefined,
): Pick<Reduction, 'price' | 'isCloseBy' | 'madeMsc'> {
  const isComplete = listed ? accountFor(deals, listed) : isClosed(deals);
  const deal = isComplete ? deals.findLast(({ entry }) => entry !== 'in') : undefined;
  return {
    price: deal?.price,
    madeMsc: deal?.time_msc ?? (listed && changedMscOf(listed)),
    ...(deal?.entry === 'out_by' && { isCloseBy: true }),
  };
}

export function accountFor(deals: readonly Deal[], { type, volume }: Position): boolean {
  return netLots(deals) === signed(type, volume);
}

/** Some brokers close a position at night and open it again, and give those deals a reason of their own. */
function isClosed(deals: readonly Deal[]): boolean {
  return deals.length > 0 && netLots(deals) === 0 && deals.at(-1)?.reason !== 'other';
}

/** A time can also go back because the broker's clock was set back, but then the deals agree with the list. */
function isOutdated(listed: Position, known: LeaderPosition, deals: readonly Deal[]): boolean {
  const differs = listed.type !== known.side || listed.volume !== known.lots;
  return differs && changedMscOf(listed) < known.changedMsc && !accountFor(deals, listed);
}

/** A terminal that has just started can list nothing. Its figures are then empty too, or still show open trades. */
export function isBelievable(positions: readonly Position[], info: AccountInfo | null): boolean {
  if (positions.length > 0) return true;
  return info !== null && info.balance !== 0 && (info.margin === 0 || info.equity === sum([info.balance, info.credit]));
}
