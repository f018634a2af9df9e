/** A period's figures, in total and under each heading. Pure. */
import { zoneOffsetS } from '../../trading/broker-time.js';
import { entryOf, groupBy } from '../../trading/group-by.js';
import { DAY_S } from '../period.js';
import type { TradeSource } from '../strategy.js';
import { unpackDay, type Booking, type Heading, type PackedDay } from './packed-day.js';
import { Tally } from './tally.js';

const HOUR_S = 3600;

export interface Selection {
  /** UTC seconds, both included. */
  fromS: number;
  toS: number;
  /** Days and hours are those of this zone. */
  zone: string;
  /** In capitals. */
  symbol?: string;
  source?: TradeSource;
  strategy?: string;
}

/** With any of these, what belongs to no trade is left out. */
export const isFiltered = ({ symbol, source, strategy }: Partial<Selection>) => Boolean(symbol ?? source ?? strategy);

export class PeriodTallies {
  readonly total = new Tally();
  readonly transfers = new Tally();
  readonly bySource = new Map<TradeSource, Tally>();
  readonly byStrategy = new Map<string, Tally>();
  readonly bySymbol = new Map<string, Tally>();
  /** By days since 1970. */
  readonly byDay = new Map<number, Tally>();
  /** By the hour in which a trade opened. */
  readonly byHour = new Map<number, Tally>();
  /** For each strategy and each day on which it moved: its net so far, in cents. */
  readonly curves = new Map<string, Map<number, number>>();
  private readonly counters = new Map<Heading, (booking: Booking) => void>();
  /** By UTC day. Null for a day on which the clocks change. */
  private readonly offsetsS = new Map<number, number | null>();
  private readonly offsetOn = keepingLast((day) => entryOf(this.offsetsS, day, this.offsetOfDay));
  private readonly tallyOfDay = keepingLast((day) => entryOf(this.byDay, day, newTally));
  /** Takes the hours since 1970. */
  private readonly tallyOfHour = keepingLast((hours) => entryOf(this.byHour, hours % 24, newTally));

  /** `days` are of any accounts with one currency, oldest first. */
  constructor(
    days: readonly { day: number; packed: PackedDay }[],
    private readonly selection: Selection,
  ) {
    const headings = new Map<string, Heading>();
    for (const [day, parts] of groupBy(days, (each) => each.day)) {
      const bookings = ([] as Booking[]).concat(...parts.map(({ packed }) => unpackDay(day, packed, headings)));
      // A drawdown depends on the order in which the accounts won and lost.
      if (parts.length > 1) bookings.sort((a, b) => a.atS - b.atS);
      this.addDay(bookings);
    }
  }

  private addDay(bookings: readonly Booking[]): void {
    const { fromS, toS } = this.selection;
    const counterFor = (heading: Heading) => this.counterFor(heading);
    for (const booking of bookings) {
      if (booking.atS >= fromS && booking.atS <= toS) entryOf(this.counters, booking.heading, counterFor)(booking);
    }
  }

  /** The tallies are looked up once for each heading, since a year can have a million fills. */
  private counterFor(heading: Heading): (booking: Booking) => void {
    if (!this.selects(heading)) return () => undefined;
    if (heading === 'transfer') return (booking) => this.transfers.add(booking);
    if (heading === 'charge') return (booking) => this.count(booking);

    const source = entryOf(this.bySource, heading.source, newTally);
    const strategy = entryOf(this.byStrategy, heading.strategy, newTally);
    const symbol = entryOf(this.bySymbol, heading.symbol, newTally);
    const curve = entryOf(this.curves, heading.strategy, () => new Map<number, number>());
    return (booking) => {
      source.add(booking);
      strategy.add(booking);
      symbol.add(booking);
      this.tallyOfHour(Math.floor(this.localS(booking.openedS) / HOUR_S)).add(booking);
      curve.set(this.count(booking), strategy.netCents);
    };
  }

  /** Returns its day. */
  private count(booking: Booking): number {
    const day = Math.floor(this.localS(booking.atS) / DAY_S);
    this.total.add(booking);
    this.tallyOfDay(day).add(booking);
    return day;
  }

  private selects(heading: Heading): boolean {
    if (typeof heading === 'string') return !isFiltered(this.selection);
    const { symbol, source = heading.source, strategy = heading.strategy } = this.selection;
    const isSymbol = symbol === undefined || symbol === heading.symbol.toUpperCase();
    return isSymbol && source === heading.source && strategy === heading.strategy;
  }

  private localS(utcS: number): number {
    const offsetS = this.offsetOn(Math.floor(utcS / DAY_S));
    return utcS + (offsetS ?? zoneOffsetS(this.selection.zone, utcS * 1000));
  }

  private readonly offsetOfDay = (day: number): number | null => {
    const [first, last] = [day, day + 1].map((each) => zoneOffsetS(this.selection.zone, each * DAY_S * 1000));
    return first === last ? (first ?? 0) : null;
  };
}

const newTally = () => new Tally();

/** Saves most look-ups, since one fill after another falls into the same hour and day. */
function keepingLast<Value>(valueOf: (key: number) => Value): (key: number) => Value {
  let last: { key: number; value: Value } | undefined;
  return (key) => (last?.key === key ? last : (last = { key, value: valueOf(key) })).value;
}
