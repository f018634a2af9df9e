/** A day's fills with only what performance needs, as one list for each field. Pure. */
import type { Amounts, Effect } from '../fill.js';
import type { TradeSource } from '../strategy.js';

export const DAY_S = 86_400;
/** MT5 counts volume in these parts of a lot. */
export const LOT_PARTS = 1e8;

export const dayOf = (at: Date) => Math.floor(at.getTime() / 1000 / DAY_S);

/** What a fill counts under: its trade's names or, without a trade, what it is. */
export type Heading = { symbol: string; source: TradeSource; strategy: string } | 'charge' | 'transfer';

/** One fill. Money is in cents, or whatever the currency's smallest unit is, so that sums are exact. */
export interface Booking extends Amounts {
  heading: Heading;
  atS: number;
  /** When its trade opened. */
  openedS: number;
  lotParts: number;
  /** On the fill that ended a trade: that whole trade's result. */
  result: { net: number; r: number | null } | undefined;
}

/** It is stored, so a field never changes its meaning. */
export interface PackedDay {
  headings: Heading[];
  /** Indexes into `headings`. */
  heading: number[];
  /** Since the day began. */
  second: number[];
  heldS: number[];
  lots: number[];
  profit: number[];
  commission: number[];
  swap: number[];
  fee: number[];
  /** Of the trades that ended: the index of the last fill, the net, and R. */
  ended: { fill: number[]; net: number[]; r: (number | null)[] };
}

export interface FillOfDay extends Amounts {
  effect: Effect;
  at: Date;
  lots: number;
  trade?: { heading: Heading; openedAt: Date; result?: { net: number; r: number | null } };
}

/** `fills` are oldest first. */
export function packDay(fills: readonly FillOfDay[], currencyDigits: number): PackedDay {
  const cents = (amount: number) => Math.round(amount * 10 ** currencyDigits);
  const secondOf = (at: Date) => Math.floor(at.getTime() / 1000);
  const names = fills.map(({ trade, effect }) => JSON.stringify(trade?.heading ?? effect));
  const headings = new Map([...new Set(names)].map((name, index) => [name, index]));
  const ended = fills.flatMap(({ trade }, fill) => (trade?.result ? { fill, ...trade.result } : []));
  return {
    headings: [...headings.keys()].map((name) => JSON.parse(name) as Heading),
    heading: names.map((name) => headings.get(name) ?? 0),
    second: fills.map(({ at }) => secondOf(at) % DAY_S),
    heldS: fills.map(({ at, trade }) => secondOf(at) - secondOf(trade?.openedAt ?? at)),
    lots: fills.map(({ lots }) => lots),
    profit: fills.map(({ profit }) => cents(profit)),
    commission: fills.map(({ commission }) => cents(commission)),
    swap: fills.map(({ swap }) => cents(swap)),
    fee: fills.map(({ fee }) => cents(fee)),
    ended: { fill: ended.map(({ fill }) => fill), net: ended.map(({ net }) => cents(net)), r: ended.map(({ r }) => r) },
  };
}

export function unpackDay(day: number, packed: PackedDay): Booking[] {
  const bookings = packed.second.map((second, index): Booking => ({
    heading: packed.headings[packed.heading[index] ?? 0] ?? 'charge',
    atS: day * DAY_S + second,
    openedS: day * DAY_S + second - (packed.heldS[index] ?? 0),
    lotParts: Math.round((packed.lots[index] ?? 0) * LOT_PARTS),
    profit: packed.profit[index] ?? 0,
    commission: packed.commission[index] ?? 0,
    swap: packed.swap[index] ?? 0,
    fee: packed.fee[index] ?? 0,
    result: undefined,
  }));
  packed.ended.fill.forEach((fill, index) => {
    const booking = bookings[fill];
    if (booking) booking.result = { net: packed.ended.net[index] ?? 0, r: packed.ended.r[index] ?? null };
  });
  return bookings;
}
