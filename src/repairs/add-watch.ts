/** Follows a pending order on a netting account, so that the position keeps its levels when the order adds to it. */
import { isDeepStrictEqual } from 'node:util';
import type { SetLevels, WatchAdd } from '../orders/requests/repair.js';
import type { StoredRequest } from '../orders/requests/request.entity.js';
import type { Open } from '../orders/settlement/whereabouts.js';
import { hasElapsed } from '../platform/elapsed.js';
import { difference } from '../trading/grid.js';
import type { IntentOf } from '../trading/intent.js';
import { compareTickets, NO_TICKET, type Position, type Ticket } from '../trading/records.js';
import { tighterStop, tightensStop, type Levels } from '../trading/stops.js';
import { sideOf } from '../trading/vocabulary.js';

/** An order can leave its list before the position shows the fill. After this it is taken to have been cancelled. */
const FILL_LAG_MS = 15_000;

export interface Watched {
  intent: IntentOf<'place'>;
  ticket: Ticket | null;
  /** The take-profit that it went out with, which may have been the position's. */
  sentTp: number;
  watch: WatchAdd;
}

const positionOf = ({ symbol, type }: IntentOf<'place'>, { positions }: Open) =>
  positions.find((open) => open.symbol === symbol && open.type === sideOf(type));

export const isWorking = ({ ticket }: Watched, { orders }: Open) => orders.some((order) => order.ticket === ticket);

/** While the order works. `lists` has the positions as they were before the orders were read. */
export function seenAgain({ intent, ticket, watch }: Watched, lists: Open, readAtMs: number): WatchAdd {
  const { sl = 0, tp = 0 } = lists.orders.find((order) => order.ticket === ticket) ?? {};
  const open = positionOf(intent, lists);
  const position = open
    ? { identifier: open.identifier, volume: open.volume, sl: open.sl, tp: open.tp }
    : { sl: 0, tp: 0 };
  const seen = { kind: 'watch_add', order: { sl, tp }, position, seenAtMs: watch.seenAtMs } as const;
  return isDeepStrictEqual(seen, watch) ? watch : { ...seen, seenAtMs: readAtMs };
}

/**
 * Once the order has left the list: the levels to put back, a watch that goes on, or null if nothing is owed.
 * `gone` has the levels of every watched order that has left, since several can fill at once. `since` has the
 * requests on the symbol that went through after the position was last seen, oldest first.
 */
export function afterLeaving(
  { intent, sentTp, watch }: Watched,
  facts: { lists: Open; gone: readonly Levels[]; since: readonly StoredRequest[]; nowMs: number },
): SetLevels | WatchAdd | null {
  const { lists, gone, since, nowMs } = facts;
  const position = positionOf(intent, lists);
  const isSame = position && (watch.position.identifier ?? position.identifier) === position.identifier;
  if (position && !(isSame && position.volume === watch.position.volume)) {
    const before = lastWord(position, isSame ? watch.position : { sl: 0, tp: 0 }, since);
    const sl = tighterStop(position.type, before.sl, watch.order.sl);
    const hasOwnTarget = intent.tp !== undefined || watch.order.tp !== sentTp;
    // Levels that no order had were set by someone since, and stand.
    const lostStop = tightensStop(position, sl) && gone.some((order) => order.sl === position.sl);
    const lostTarget =
      !hasOwnTarget && before.tp && before.tp !== position.tp && gone.some((order) => order.tp === position.tp);
    const lots = difference(position.volume, intent.volume);
    if (lots > 0 && (lostStop || lostTarget)) {
      const levels = { sl: lostStop ? sl : undefined, tp: lostTarget ? before.tp : undefined };
      return { kind: 'set_levels', identifier: position.identifier, lots, ...levels };
    }
  }
  const { goneAtMs = nowMs } = watch;
  return hasElapsed(goneAtMs, FILL_LAG_MS, nowMs) ? null : { ...watch, goneAtMs };
}

/** The levels that the position was last given on purpose. */
function lastWord({ identifier, type }: Position, seen: Levels, since: readonly StoredRequest[]): Levels {
  return since.reduce((levels, { intent, sent, orderTicket }) => {
    if (intent.kind === 'levels' && intent.identifier === identifier) {
      const { sl = levels.sl, tp = levels.tp } = intent;
      return { sl: intent.tighten_only ? tighterStop(type, sl, levels.sl) : sl, tp };
    }
    if (intent.kind !== 'place' || intent.type !== type || !sent) return levels;
    if (orderTicket === identifier) return { sl: sent.sl, tp: sent.tp };
    // An earlier position's order says nothing about this one.
    const isAdd = compareTickets(orderTicket ?? NO_TICKET, identifier) > 0;
    return isAdd ? { sl: tighterStop(type, sent.sl, levels.sl), tp: intent.tp ?? levels.tp } : levels;
  }, seen);
}
