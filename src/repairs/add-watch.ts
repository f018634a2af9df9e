/** Follows a pending order on a netting account, so that the position keeps its levels when the order adds to it. */
import { isDeepStrictEqual } from 'node:util';
import type { SetLevels, WatchAdd } from '../orders/requests/repair.js';
import type { StoredRequest } from '../orders/requests/request.entity.js';
import type { Open } from '../orders/settlement/order-location.js';
import { hasElapsed } from '../platform/elapsed.js';
import { difference } from '../trading/grid.js';
import type { IntentOf } from '../trading/intent.js';
import { compareTickets, NO_TICKET, type Position, type Ticket } from '../trading/records.js';
import { tighterStop, tightensStop, type Levels } from '../trading/stops.js';
import { sideOf } from '../trading/vocabulary.js';

/** An order can leave its list before the position shows the fill. After this it is taken to have been cancelled. */
const FILL_LAG_MS = 15_000;

export interface WatchedAdd {
  intent: IntentOf<'place'>;
  ticket: Ticket | null;
  /** The take-profit that it went out with, which may have been the position's. */
  sentTp: number;
  watch: WatchAdd;
}

const positionOf = ({ symbol, type }: IntentOf<'place'>, { positions }: Open) =>
  positions.find((open) => open.symbol === symbol && open.type === sideOf(type));

const orderOf = ({ ticket }: WatchedAdd, { orders }: Open) => orders.find((order) => order.ticket === ticket);

/** Whether the position has other lots than when it was last seen. Only then can the order have filled. */
export function mayHaveFilled({ intent, watch }: WatchedAdd, lists: Open): boolean {
  const position = positionOf(intent, lists);
  return position !== undefined && !(isSame(position, watch) && position.volume === watch.position.volume);
}

const isSame = ({ identifier }: Position, { position }: WatchAdd) => (position.identifier ?? identifier) === identifier;

interface AddFacts {
  lists: Open;
  /** The levels of every watched order on the symbol, since several can fill at once. */
  watchedLevels: readonly Levels[];
  /** The requests on the symbol that went through after the position was last seen, oldest first. */
  since: readonly StoredRequest[];
  /** When the reading of the lists began. */
  readAtMs: number;
}

/** The levels to put back, a watch that goes on, or null if nothing more is owed. */
export function followAdd(watched: WatchedAdd, facts: AddFacts): SetLevels | WatchAdd | null {
  const { watch } = watched;
  const lost = levelsLost(watched, facts);
  // A listed order can have filled too: in part, or while its list lags.
  if (orderOf(watched, facts.lists)) {
    const seen = seenAgain(watched, facts);
    return lost ? { ...lost, thenWatch: { ...seen, round: (watch.round ?? 0) + 1 } } : seen;
  }
  if (lost) return lost;
  const { goneAtMs = facts.readAtMs } = watch;
  return hasElapsed(goneAtMs, FILL_LAG_MS, facts.readAtMs) ? null : { ...watch, goneAtMs };
}

function seenAgain(watched: WatchedAdd, { lists, readAtMs }: AddFacts): WatchAdd {
  const { intent, watch } = watched;
  const { sl = 0, tp = 0 } = orderOf(watched, lists) ?? {};
  const open = positionOf(intent, lists);
  const position = open
    ? { identifier: open.identifier, volume: open.volume, sl: open.sl, tp: open.tp }
    : { sl: 0, tp: 0 };
  const order = { sl, tp };
  const isAsBefore = !watch.goneAtMs && isDeepStrictEqual([order, position], [watch.order, watch.position]);
  return isAsBefore ? watch : { kind: 'watch_add', order, position, seenAtMs: readAtMs, round: watch.round };
}

function levelsLost(watched: WatchedAdd, { lists, watchedLevels, since }: AddFacts): SetLevels | undefined {
  const { intent, sentTp, watch } = watched;
  const position = positionOf(intent, lists);
  if (!position || !mayHaveFilled(watched, lists)) return undefined;
  const before = lastIntendedLevels(position, isSame(position, watch) ? watch.position : { sl: 0, tp: 0 }, since);
  const order = orderOf(watched, lists);
  // The stop of an order that is still working is not the position's yet, unless the position shows it.
  const sl = order ? before.sl : tighterStop(position.type, before.sl, watch.order.sl);
  const hasOwnTarget = intent.tp !== undefined || watch.order.tp !== sentTp;
  const ofOrders = [...watchedLevels, ...since.flatMap(({ sent }) => (sent?.action === 'modify' ? sent : []))];
  // Levels that no order had were set by someone since, and stand.
  const lostStop = tightensStop(position, sl) && ofOrders.some((levels) => levels.sl === position.sl);
  const lostTarget =
    !hasOwnTarget && before.tp && before.tp !== position.tp && ofOrders.some((levels) => levels.tp === position.tp);
  const filled = (order && difference(intent.volume, order.volume_current)) || intent.volume;
  const lots = difference(position.volume, filled);
  if (lots <= 0 || !(lostStop || lostTarget)) return undefined;
  const levels = { sl: lostStop ? sl : undefined, tp: lostTarget ? before.tp : undefined };
  return { kind: 'set_levels', identifier: position.identifier, lots, ...levels, round: watch.round };
}

/** The levels that the position was last given on purpose. */
function lastIntendedLevels({ identifier, type }: Position, seen: Levels, since: readonly StoredRequest[]): Levels {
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
