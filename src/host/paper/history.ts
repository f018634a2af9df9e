import type { HistoryQuery } from '../../protocol/methods.js';
import { compareTickets, type Ticket } from '../../trading/records.js';

/** Finished orders or deals, indexed so that a read is as quick in a long history as in a short one. */
export class RecordHistory<Item extends { ticket: Ticket; position_id: Ticket }> {
  private readonly byTime: Item[] = [];
  private readonly byPosition = new Map<Ticket, Item[]>();

  constructor(private readonly timeMscOf: (item: Item) => number) {}

  get all(): readonly Item[] {
    return this.byTime;
  }

  add(item: Item): void {
    const [last, timeMsc] = [this.byTime.at(-1), this.timeMscOf(item)];
    // A record can be older than the last one, since the broker's clock goes back an hour in autumn.
    if (last && this.timeMscOf(last) > timeMsc) this.byTime.splice(this.countBefore(timeMsc + 1), 0, item);
    else this.byTime.push(item);

    const related = this.byPosition.get(item.position_id);
    if (related) related.push(item);
    else this.byPosition.set(item.position_id, [item]);
  }

  find(query: HistoryQuery): Item[] {
    if ('position' in query) {
      return this.byPosition.get(query.position)?.toSorted((a, b) => compareTickets(a.ticket, b.ticket)) ?? [];
    }
    const start = this.countBefore(query.fromS * 1000);
    const last = query.first === undefined ? undefined : this.byTime[start + query.first - 1];
    const toS = last ? Math.min(query.toS, Math.floor(this.timeMscOf(last) / 1000)) : query.toS;
    return this.byTime.slice(start, this.countBefore((toS + 1) * 1000));
  }

  private countBefore(timeMsc: number): number {
    let low = 0;
    let high = this.byTime.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const item = this.byTime[middle];
      if (item && this.timeMscOf(item) < timeMsc) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
