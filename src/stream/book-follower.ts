import { Clock } from '../clock/clock.js';
import { dealView } from '../market/trade.views.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import { toBrokerMs } from '../trading/broker-time.js';
import type { Ticket } from '../trading/records.js';
import { dealTransaction, listTransactions, type Lists } from './transactions.js';

const DAY_S = 86_400;
/** How far back a look at history goes. A deal can reach history well after its own time. */
const REACH_S = { quick: 5, thorough: 300 };
/** While the broker's clock has not been measured, it can be in any zone. */
const WIDEST_ZONE_S = 14 * 3600;

/** Turns reads of an account's deals, orders and positions into events. The first read only says where things stand. */
export class BookFollower {
  lists: Lists | undefined;
  /** Broker seconds by ticket. */
  private seen: Map<Ticket, number> | undefined;

  constructor(private readonly emit: (event: object) => void) {}

  async read(terminal: RemoteTerminal, depth: keyof typeof REACH_S): Promise<void> {
    await this.readDeals(terminal, this.seen ? depth : 'thorough');
    const lists = { orders: await terminal.call('orders', {}), positions: await terminal.call('positions', {}) };
    if (this.lists) listTransactions(this.lists, lists).forEach(this.emit);
    this.lists = lists;
  }

  private async readDeals(terminal: RemoteTerminal, depth: keyof typeof REACH_S): Promise<void> {
    const { clock } = terminal;
    const nowS = Math.floor((clock ? toBrokerMs(Clock.nowMs(), clock) : Clock.nowMs()) / 1000);
    const fromS = nowS - REACH_S[depth] - (clock ? 0 : WIDEST_ZONE_S);
    const deals = await terminal.call('historyDeals', { query: { fromS, toS: nowS + DAY_S } });

    const seen = this.seen ?? new Map<Ticket, number>();
    for (const deal of deals.filter(({ ticket }) => !seen.has(ticket)).sort((a, b) => a.time_msc - b.time_msc)) {
      seen.set(deal.ticket, deal.time_msc / 1000);
      if (!this.seen) continue;
      this.emit({ type: 'deal', deal: dealView(deal, clock) });
      this.emit(dealTransaction(deal));
    }
    if (depth === 'thorough') for (const [ticket, timeS] of seen) if (timeS < fromS - 1) seen.delete(ticket);
    this.seen = seen;
  }
}
