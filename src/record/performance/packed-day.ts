/** A day's fills with only what performance needs, as bytes. Pure. */
import { entryOf } from '../../trading/group-by.js';
import type { Amounts, Effect } from '../fill.js';
import { DAY_S, secondOf } from '../period.js';
import type { TradeSource } from '../strategy.js';
import { NumberReader, writeNumbers } from './whole-numbers.js';

/** MT5 counts volume in these parts of a lot. */
export const LOT_PARTS = 1e8;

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

/** It is stored, so its layout never changes. */
export interface PackedDay {
  /** Each is JSON itself, so that a reader can tell one that it has met before without parsing it. */
  headings: string[];
  /**
   * For each fill: the index of its heading, its second of the day, the seconds since its trade opened, its lots, profit,
   * commission, swap and fee, and how many numbers follow. Those are the net of a trade that it ended, and that one's R.
   */
  numbers: Buffer;
}

export interface FillOfDay extends Amounts {
  effect: Effect;
  at: Date;
  lots: number;
  trade?: { heading: Heading; openedAt: Date; result?: { net: number; r: number | null } };
}

/** Parts of `size` fills, and of the rest of their last second. `fills` are oldest first. */
export function inParts<Item extends { at: Date }>(fills: readonly Item[], size: number): [Item, ...Item[]][] {
  const parts: [Item, ...Item[]][] = [];
  let lastS: number | undefined;
  for (const fill of fills) {
    const part = parts.at(-1);
    if (part && (part.length < size || secondOf(fill.at) === lastS)) part.push(fill);
    else parts.push([fill]);
    lastS = secondOf(fill.at);
  }
  return parts;
}

/** `fills` are oldest first. */
export function packDay(fills: readonly FillOfDay[], currencyDigits: number): PackedDay {
  const cents = (amount: number) => Math.round(amount * 10 ** currencyDigits);
  const headings = new Map<string, number>();
  const numbers: number[] = [];
  for (const { effect, at, lots, profit, commission, swap, fee, trade } of fills) {
    const [heading, atS, result] = [JSON.stringify(trade?.heading ?? effect), secondOf(at), trade?.result];
    const index = headings.get(heading) ?? headings.size;
    headings.set(heading, index);
    numbers.push(index, atS % DAY_S, atS - secondOf(trade?.openedAt ?? at), Math.round(lots * LOT_PARTS));
    numbers.push(cents(profit), cents(commission), cents(swap), cents(fee));
    if (!result) numbers.push(0);
    else if (result.r === null) numbers.push(1, cents(result.net));
    else numbers.push(2, cents(result.net), Math.round(100 * result.r));
  }
  return { headings: [...headings.keys()], numbers: writeNumbers(numbers) };
}

/** Days that are unpacked with the same `known` share one object for each heading. */
export function unpackDay(day: number, packed: PackedDay, known = new Map<string, Heading>()): Booking[] {
  const headings = packed.headings.map((json) => entryOf(known, json, (text) => JSON.parse(text) as Heading));
  const numbers = new NumberReader(packed.numbers);
  const bookings: Booking[] = [];
  while (numbers.hasMore) {
    const heading = headings[numbers.next()] ?? 'charge';
    const atS = day * DAY_S + numbers.next();
    bookings.push({
      heading,
      atS,
      openedS: atS - numbers.next(),
      lotParts: numbers.next(),
      profit: numbers.next(),
      commission: numbers.next(),
      swap: numbers.next(),
      fee: numbers.next(),
      result: readResult(numbers),
    });
  }
  return bookings;
}

function readResult(numbers: NumberReader): Booking['result'] {
  const count = numbers.next();
  return count === 0 ? undefined : { net: numbers.next(), r: count === 1 ? null : numbers.next() / 100 };
}
