import type { AccountState } from '../protocol/account.js';
import { TerminalFailure } from '../protocol/failure.js';
import type { Method, Params, Results } from '../protocol/methods.js';
import type { BrokerClock } from '../trading/broker-time.js';
import type { SymbolSpec } from '../trading/records.js';
import { HostAway, type HostSession } from './host-session.js';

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
