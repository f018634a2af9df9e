/** What was open at the last look, and which differences from it someone may have made in MT5. */
import { LAG_MS, type Open } from '../../orders/settlement/order-location.js';
import { openingPrice } from '../../trading/exposure.js';
import type { Order, Position, Ticket } from '../../trading/records.js';
import { widensStop } from '../../trading/stops.js';
import { tagOf } from '../../trading/tag.js';
import { isMarketType, sideOf, type Side } from '../../trading/vocabulary.js';

/** A position or a pending order. */
export interface SeenTrade {
  /** An order's ticket is also the identifier of the position that it opens. */
  ticket: Ticket;
  isPending: boolean;
  symbol: string;
  side: Side;
  lots: number;
  price: number;
  sl: number;
  tag?: string;
  /** On the broker's clock. An order has no time for its changes. */
  openedMsc: number;
  changedMsc: number;
  /** Since when it has been in neither list. */
  goneAtMs?: number;
}

export type Seen = Record<Ticket, SeenTrade>;
export type Lists = { [Name in keyof Open]: Readonly<Open[Name]> };

function ofPosition(position: Position): SeenTrade {
  const { identifier: ticket, symbol, type: side, volume: lots, price_open: price, sl, comment } = position;
  const times = { openedMsc: position.time_msc, changedMsc: position.time_update_msc };
  return { ticket, isPending: false, symbol, side, lots, price, sl, tag: tagOf(comment), ...times };
}

function ofOrder({ ticket, symbol, type, sl, comment, time_setup_msc: openedMsc, ...order }: Order): SeenTrade {
  const price = openingPrice(type, order.price_open, order.price_stoplimit);
  const terms = { side: sideOf(type ?? 'buy'), lots: order.volume_current, price, sl };
  return { ticket, isPending: true, symbol, ...terms, tag: tagOf(comment), openedMsc, changedMsc: openedMsc };
}

/** A market order is listed only while it is being filled, and is seen as its position. */
export function listedIn({ positions, orders }: Lists): Seen {
  const pending = orders.filter(({ type }) => type !== null && type !== 'close_by' && !isMarketType(type));
  return Object.fromEntries([...pending.map(ofOrder), ...positions.map(ofPosition)].map((each) => [each.ticket, each]));
}

/** An order that fills can be in neither list for a while, and must not come back as a new trade. */
export function remembering(before: Seen, listed: Seen, nowMs: number): Seen {
  const next = { ...listed };
  for (const { goneAtMs = nowMs, ...gone } of Object.values(before).filter(({ ticket }) => !listed[ticket])) {
    if ((gone.isPending || !gone.tag) && nowMs - goneAtMs < LAG_MS) next[gone.ticket] = { ...gone, goneAtMs };
  }
  return next;
}

export const isWidened = (before: Pick<SeenTrade, 'sl'>, now: SeenTrade) =>
  widensStop({ type: now.side, sl: before.sl }, now.sl);

export const isMoved = (before: SeenTrade, now: SeenTrade) => now.isPending && now.price !== before.price;

export const hasGrown = (before: SeenTrade, now: SeenTrade) => now.side !== before.side || now.lots > before.lots;

/**
 * Whether the lists alone show that nobody else has added risk: it is an exit, or it carries a new tag of Fillgate's. A
 * position that has changed since it opened may have been changed by anyone.
 */
export function isPlainlyHarmless(before: SeenTrade | undefined, now: SeenTrade): boolean {
  if (!before) return now.tag !== undefined && now.changedMsc === now.openedMsc;
  if (hasGrown(before, now)) return now.tag !== undefined && now.tag !== before.tag;
  return !isWidened(before, now) && !isMoved(before, now);
}
