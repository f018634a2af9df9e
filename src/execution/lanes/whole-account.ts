/**
 * An instruction on the whole account gathers what it finds into one lane for each symbol, whoever opened it, and then
 * works on those lanes as any other does. It gathers once: one that has to wait for a closed market must not touch what
 * is opened in the meantime.
 */
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { sum } from '../../trading/grid.js';
import type { Order, Position } from '../../trading/records.js';
import { isMarketType, sideOf } from '../../trading/vocabulary.js';
import type { Firing } from '../instructions/firing.js';
import type { DeliveryJob } from '../instructions/job.js';
import type { Holding, Lane } from './ownership.js';
import type { LiveLane } from './reconcile.js';

/** Sorts before every instruction. */
const EARLIER: Firing = { id: '', receivedMs: 0 };

export interface AccountContents {
  /** The owners' lanes, as they were just read. */
  lanes: readonly LiveLane[];
  positions: readonly Position[];
  orders: readonly Order[];
  /** The requests that are under way, or so new that the terminal's lists may not show them. */
  requests: readonly StoredRequest[];
  nowMs: number;
}

type OnSymbol = Holding & { symbol: string };

export function gatherLanes(job: DeliveryJob, contents: AccountContents): Lane[] {
  const { positions: chosen } = job.instruction.action === 'modify' ? job.instruction : {};
  const holdings = [
    ...unownedPositions(contents),
    ...ownedHoldings(job, contents),
    ...unownedOrders(contents),
    ...unlistedEntries(job, contents),
  ].filter(({ identifier = '' }) => chosen?.includes(identifier) ?? true);

  return [...new Set(holdings.map(({ symbol }) => symbol))].map((name) => ({
    owner: job.owner,
    tag: '',
    symbol: name,
    chartNames: [],
    pipSize: contents.lanes.find(({ lane }) => lane.symbol === name)?.lane.pipSize ?? 0,
    holdings: holdings.filter(({ symbol }) => symbol === name).map(({ symbol, ...holding }) => holding),
    detached: true,
    wholeAccount: true,
  }));
}

/** The instructions of two owners can be ordered only by their arrival. A position that is named is meant, however new. */
function ownedHoldings({ firing, instruction }: DeliveryJob, { lanes }: AccountContents): OnSymbol[] {
  const isLater = (holding: Holding) => !('positions' in instruction) && holding.firing.receivedMs > firing.receivedMs;
  return lanes.flatMap(({ lane: { symbol, holdings } }) =>
    holdings.map((holding) => ({ ...holding, symbol, firing: isLater(holding) ? firing : EARLIER })),
  );
}

function unownedPositions({ lanes, positions }: AccountContents): OnSymbol[] {
  const owned = lanes.flatMap((live) => live.positions);
  const ownedLots = ({ identifier }: Position) =>
    sum(owned.filter(({ position }) => position.identifier === identifier).map(({ lots }) => lots));
  return positions
    .filter((position) => ownedLots(position) < position.volume)
    .map(({ identifier, symbol, type: side, volume: lots }) => ({
      ...unowned(identifier, 0),
      ...{ symbol, side, lots, pending: false },
      // A position's identifier is the ticket of the order that opened it.
      order: identifier,
      identifier,
    }));
}

function unownedOrders({ lanes, orders, nowMs }: AccountContents): OnSymbol[] {
  const owned = new Set(lanes.flatMap(({ lane }) => lane.holdings.map(({ order }) => order)));
  return orders.flatMap(({ ticket, symbol, type, volume_current: lots, time_setup_msc }) => {
    // A market order that is being filled can be neither cancelled nor changed.
    if (owned.has(ticket) || type === null || type === 'close_by' || isMarketType(type)) return [];
    // The broker's time is near enough: it only says how far back to look in the history.
    const madeAtMs = Math.min(time_setup_msc, nowMs);
    return { ...unowned(ticket, madeAtMs), symbol, side: sideOf(type), lots, pending: true, order: ticket };
  });
}

/** Entries that were asked for before the instruction, such as by `place_order`, and may yet show in the lists. */
function unlistedEntries({ firing }: DeliveryJob, { lanes, positions, orders, requests }: AccountContents): OnSymbol[] {
  const ownedKeys = new Set<string | null>(lanes.flatMap(({ lane }) => lane.holdings.map(({ key }) => key)));
  const listed = new Set<string | null>([...positions.map((it) => it.identifier), ...orders.map((it) => it.ticket)]);
  return requests.flatMap(({ id, idempotencyKey, intent, exposure, orderTicket, createdAt }) => {
    if (intent.kind !== 'place' || exposure !== 'entry' || createdAt.getTime() > firing.receivedMs) return [];
    if (ownedKeys.has(idempotencyKey) || listed.has(orderTicket)) return [];
    const { symbol, type, volume: lots } = intent;
    return { ...unowned(id, createdAt.getTime()), symbol, side: sideOf(type), lots, pending: !isMarketType(type) };
  });
}

function unowned(key: string, madeAtMs: number) {
  return { key, madeAtMs, firing: EARLIER, unowned: true } as const;
}
