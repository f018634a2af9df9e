import { Injectable } from '@nestjs/common';
import { BoundedCache } from '../../clock/bounded-cache.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { compact } from '../../trading/compact.js';
import { isByBroker, isTrade } from '../../trading/deals.js';
import { openingPrice } from '../../trading/exposure.js';
import { NO_TICKET, type Deal, type Order, type Ticket } from '../../trading/records.js';
import { isMarketType } from '../../trading/vocabulary.js';
import type { DealFacts } from '../fill.js';
import { hasPriceToCompare } from '../pairing/fill-quality.js';
import { OriginReader } from './origin-reader.js';

const ORDERS_IN_A_READ = 500;
/** An account can have thousands of cancelled orders between two fills. Those beyond are asked for by position. */
const MAX_ORDER_READS = 4;
const MAX_POSITIONS_ASKED = 20;
/** An order is filed under the time at which it was done, which can be just after its deal's. */
const ORDER_SLACK_S = 2;

/** MT5 writes the level into the comment of the deal that it closes a position with. */
const LEVEL_IN_COMMENT = /^\[?(?:sl|tp) (\d+(?:\.\d+)?)/;

/** Gathers what a deal does not say, from Fillgate's own requests and from the terminal. */
@Injectable()
export class DealFactsReader {
  /** By account and symbol. 0 for a symbol that the broker no longer has. */
  private readonly points = new BoundedCache<string, number>({ max: 50_000, ttl: 3_600_000 });

  constructor(private readonly origins: OriginReader) {}

  /** One for each deal, in their order. `deals` lie close together in time. */
  async of(terminal: RemoteTerminal, deals: readonly Deal[]): Promise<DealFacts[]> {
    const ordered = deals.filter((deal) => isTrade(deal) && deal.order !== NO_TICKET);
    const origins = await this.origins.of(terminal.account, [...new Set(ordered.map(({ order }) => order))]);
    const isKnownMarketOrder = ({ order }: Deal) => origins.get(order)?.dealing !== undefined;
    const orders = await this.ordersOf(
      terminal,
      ordered.filter((deal) => !isKnownMarketOrder(deal) && !isByBroker(deal)),
    );

    const all: DealFacts[] = [];
    for (const deal of deals) {
      const [origin, order] = isTrade(deal) ? [origins.get(deal.order), orders.get(deal.order)] : [];
      const facts = compact({
        origin,
        orderStop: order?.sl === 0 ? undefined : order?.sl,
        level: levelOf(deal, order),
      });
      all.push(hasPriceToCompare(facts) ? { ...facts, point: await this.pointOf(terminal, deal.symbol) } : facts);
    }
    return all;
  }

  private async ordersOf(terminal: RemoteTerminal, deals: readonly Deal[]): Promise<Map<Ticket, Order>> {
    const orders = new Map<Ticket, Order>();
    const lacking = () => deals.filter(({ order }) => !orders.has(order));
    const keep = (listed: Order[]) => listed.forEach((order) => orders.set(order.ticket, order));
    const secondsOf = (some: Deal[]) => some.map(({ time_msc }) => Math.floor(time_msc / 1000));

    let readToS = -1;
    for (let reads = 0; reads < MAX_ORDER_READS; reads++) {
      const wantedS = secondsOf(lacking()).filter((second) => second + ORDER_SLACK_S > readToS);
      if (wantedS.length === 0) break;
      const fromS = Math.max(Math.min(...wantedS) - ORDER_SLACK_S, readToS + 1);
      const query = { fromS, toS: Math.max(...wantedS) + ORDER_SLACK_S, first: ORDERS_IN_A_READ };
      const listed = await terminal.call('historyOrders', { query });
      keep(listed);
      if (listed.length < ORDERS_IN_A_READ) break;
      readToS = Math.floor(Math.max(...listed.map(({ time_done_msc }) => time_done_msc)) / 1000);
    }
    const openings = lacking().filter(({ entry }) => entry === 'in');
    for (const position of [...new Set(openings.map(({ position_id }) => position_id))].slice(0, MAX_POSITIONS_ASKED))
      keep(await terminal.call('historyOrders', { query: { position } }));
    return orders;
  }

  /** From the list of symbols, since asking for one by name would add it to Market Watch. */
  private async pointOf(terminal: RemoteTerminal, symbol: string): Promise<number> {
    const key = `${terminal.account} ${symbol}`;
    const point =
      this.points.get(key) ??
      (await terminal.call('symbols', { like: symbol })).find(({ name }) => name === symbol)?.point;
    this.points.set(key, point ?? 0, { noUpdateTTL: true });
    return point ?? 0;
  }
}

function levelOf({ reason, comment }: Deal, order: Order | undefined): number | undefined {
  if (reason === 'sl' || reason === 'tp') return Number(LEVEL_IN_COMMENT.exec(comment)?.[1]) || undefined;
  if (!order?.type || isMarketType(order.type) || order.type === 'close_by') return undefined;
  return openingPrice(order.type, order.price_open, order.price_stoplimit) || undefined;
}
