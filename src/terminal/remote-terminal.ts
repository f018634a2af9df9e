import { Clock } from '../clock/clock.js';
import type { AccountState } from '../protocol/account.js';
import { TerminalFailure } from '../protocol/failure.js';
import type { Method, Params, Results } from '../protocol/methods.js';
import { toBrokerMs, type BrokerClock } from '../trading/broker-time.js';
import type { SymbolSpec } from '../trading/records.js';
import { HostAway, type HostSession } from './host-session.js';

const DAY_S = 86_400;
/** Enough to narrow years down to a second, and to read what lies on each side of it. */
const MAX_HISTORY_READS = 64;

type HistoryMethod = 'historyDeals' | 'historyOrders';
type AccountMethod = Exclude<Method, 'hello' | 'ping' | 'checkup' | 'recall' | 'paperQuotes'>;

/** One account's terminal as the gateway sees it now. It holds a session, so get a new one for each piece of work. */
export class RemoteTerminal {
  constructor(
    readonly account: string,
    readonly session: HostSession | undefined,
  ) {}

  get state(): AccountState | undefined {
    return this.session?.stateOf(this.account);
  }

  get clock(): BrokerClock | null {
    return this.state?.clock ?? null;
  }

  get isConnected(): boolean {
    return this.state?.status === 'connected';
  }

  assertConnected(): void {
    if (!this.session) throw new HostAway();
    if (this.isConnected) return;
    throw new TerminalFailure(
      'account_not_connected',
      `The account's terminal is not connected (${this.state?.status ?? 'stopped'}). See get_account_status.`,
    );
  }

  async call<M extends AccountMethod>(
    method: M,
    params: Omit<Params<M>, 'account'>,
    timeoutMs?: number,
  ): Promise<Results[M]> {
    if (!this.session) throw new HostAway();
    return this.session.call(method, { ...params, account: this.account } as Params<M>, timeoutMs);
  }

  /** Until the broker's clock is measured, it is taken to be UTC. */
  brokerS(utcMs: number): number {
    return Math.floor((this.clock ? toBrokerMs(utcMs, this.clock) : utcMs) / 1000);
  }

  /** Up to now. While the broker's clock is not measured, it starts a day earlier. */
  historySince<List extends HistoryMethod>(list: List, sinceMs: number): Promise<Results[List][number][]> {
    return this.historyFrom(list, this.brokerS(sinceMs) - (this.clock ? 0 : DAY_S));
  }

  /** From a broker second up to now, oldest first. A range that holds too many records for one read is halved. */
  async historyFrom<List extends HistoryMethod>(list: List, fromS: number): Promise<Results[List][number][]> {
    const nowS = this.brokerS(Clock.nowMs());
    const ranges = [{ fromS, toS: Math.max(fromS, nowS) + DAY_S }];
    const parts: Results[HistoryMethod][] = [];
    for (let reads = 1, query = ranges.pop(); query; reads++, query = ranges.pop()) {
      try {
        parts.push(await this.call<HistoryMethod>(list, { query }));
      } catch (error) {
        const isTooLarge = error instanceof TerminalFailure && error.code === 'range_too_large';
        if (!isTooLarge || query.fromS === query.toS || reads >= MAX_HISTORY_READS) throw error;
        // What lies after now is there only in case the clocks differ.
        const middleS = Math.floor((query.fromS + (query.fromS < nowS ? Math.min(query.toS, nowS) : query.toS)) / 2);
        ranges.push({ fromS: middleS + 1, toS: query.toS }, { fromS: query.fromS, toS: middleS });
      }
    }
    return parts.flat();
  }

  /** Undefined for a name that the broker lacks. */
  async findSymbol(symbol: string): Promise<SymbolSpec | undefined> {
    try {
      return await this.call('symbol', { symbol });
    } catch (error) {
      if (error instanceof TerminalFailure && error.code === 'no_such_symbol') return undefined;
      throw error;
    }
  }
}
