import { isDeepStrictEqual } from 'node:util';
import type { TerminalState } from '../../protocol/account.js';
import type { CandleQuery, HistoryQuery } from '../../protocol/methods.js';
import type { Refusal } from '../../protocol/send.js';
import type {
  AccountInfo,
  Candle,
  CheckResult,
  Deal,
  Order,
  Position,
  SymbolSpec,
  Tick,
  TradeRequest,
} from '../../trading/records.js';
import type { ProspectiveDeal, SendReply, Terminal, TerminalListener } from '../terminal.js';
import { SidecarQueue } from './sidecar-queue.js';
import { BrokerClockTracker } from './broker-clock-tracker.js';
import { describe, type Conditions } from './conditions.js';
import type { Mt5Context } from './context.js';
import { readFailure, sendReplyFor } from './failures.js';
import { Reads } from './reads.js';
import { TerminalSupervisor } from './supervisor.js';
import { maskFor } from './symbols.js';
import { TradeWatch } from './trade-watch.js';
import { toMt5Request, TradeResult } from './translate.js';

/** A real MetaTrader 5 terminal, reached through a Python sidecar. */
export class Mt5Terminal implements Terminal {
  state: TerminalState;
  private readonly queue: SidecarQueue;
  private readonly reads: Reads;
  private readonly clockTracker: BrokerClockTracker;
  private readonly trades: TradeWatch;
  private supervision: { ending: AbortController; ended: Promise<void> } | undefined;

  constructor(
    private readonly context: Mt5Context,
    private readonly listener: TerminalListener,
  ) {
    this.queue = new SidecarQueue(context.timings, (call) => context.note(`Killed the sidecar, which hung in ${call}`));
    this.reads = new Reads(this.queue, context);
    this.clockTracker = new BrokerClockTracker(context, this.reads);
    this.trades = new TradeWatch(this.reads, this.clockTracker, () => listener.activity());
    this.state = { ...describe(['stopped']), clock: this.clockTracker.clock };
  }

  get pricePollMs(): number {
    return this.context.timings.pricePollMs;
  }

  /** Does not wait for the launch, whose turn can be minutes away after a reboot. */
  start(): Promise<void> {
    const { context, queue, reads, clockTracker, trades } = this;
    const ending = new AbortController();
    const report = (conditions: Conditions) => {
      if (!ending.signal.aborted) this.report(conditions);
    };
    report(['launching']);
    const supervisor = new TerminalSupervisor(context, queue, {
      reads,
      clockTracker,
      trades,
      report,
      reading: (info) => this.listener.reading(info, clockTracker.clock),
    });
    this.supervision = { ending, ended: supervisor.run(ending.signal) };
    return Promise.resolve();
  }

  async stop(): Promise<void> {
    await this.leave();
    await this.context.process.end();
    this.context.folder.deleteLogins();
  }

  async leave(): Promise<void> {
    this.supervision?.ending.abort();
    this.report(['stopped']);
    await this.supervision?.ended;
  }

  interrupt(): void {
    this.queue.interrupt();
  }

  recovery(): Promise<void> | undefined {
    return this.state.status === 'connected' ? this.queue.nextSidecar() : undefined;
  }

  reserve(): () => void {
    return this.queue.reserve();
  }

  lookForTrades(): Promise<void> {
    return this.whenConnected(() => this.trades.look());
  }

  account(): Promise<AccountInfo> {
    return this.whenConnected(() => this.reads.account());
  }

  positions(symbol?: string): Promise<Position[]> {
    return this.whenConnected(() => this.reads.positions(symbol));
  }

  orders(): Promise<Order[]> {
    return this.whenConnected(() => this.reads.orders());
  }

  historyOrders(query: HistoryQuery): Promise<Order[]> {
    return this.whenConnected(() => this.reads.historyOrders(query));
  }

  historyDeals(query: HistoryQuery): Promise<Deal[]> {
    return this.whenConnected(() => this.reads.historyDeals(query));
  }

  symbols(like?: string): Promise<SymbolSpec[]> {
    return this.whenConnected(() => this.reads.symbols('bulk', like ? maskFor(like) : undefined));
  }

  symbol(name: string): Promise<SymbolSpec | undefined> {
    return this.whenConnected(() => this.reads.symbol(name, 'quick'));
  }

  tick(name: string): Promise<Tick | undefined> {
    return this.whenConnected(() => this.reads.tick(name, 'quick'));
  }

  candles(symbol: string, query: CandleQuery): Promise<Candle[]> {
    return this.whenConnected(() => this.reads.candles(symbol, query));
  }

  profit(deal: ProspectiveDeal, closePrice: number): Promise<number | null> {
    return this.whenConnected(() => this.reads.calculate('profit', deal, closePrice));
  }

  margin(deal: ProspectiveDeal): Promise<number | null> {
    return this.whenConnected(() => this.reads.calculate('margin', deal));
  }

  check(request: TradeRequest): Promise<CheckResult> {
    return this.whenConnected(() => this.reads.check(request));
  }

  async send(request: TradeRequest, reasonToRefuse: () => Refusal | undefined = () => undefined): Promise<SendReply> {
    if (this.state.status !== 'connected') return { kind: 'refused', reason: 'account_not_connected' };
    const args = { ...this.reads.identity, request: toMt5Request(request), within_ms: this.context.timings.sendWaitMs };
    const reply = await this.queue.send(args, reasonToRefuse);
    if (typeof reply === 'string') return { kind: 'refused', reason: reply };
    if (reply.failure) {
      this.context.note(`The terminal gave the order no result: ${reply.failure.text} (${reply.failure.code})`);
      return sendReplyFor(reply.failure);
    }
    const result = TradeResult.safeParse(reply.value).data;
    if (!result) this.context.note(`Could not understand the order's result: ${JSON.stringify(reply.value)}`);
    return result ? { kind: 'answered', result } : { kind: 'silent' };
  }

  private whenConnected<Value>(read: () => Promise<Value>): Promise<Value> {
    const { status } = this.state;
    return status === 'connected' ? read() : Promise.reject(readFailure({ kind: 'not_ready', code: 0, text: status }));
  }

  private report(conditions: Conditions): void {
    const state = { ...describe(conditions), clock: this.clockTracker.clock };
    if (isDeepStrictEqual(state, this.state)) return;
    this.state = state;
    if (state.status !== 'connected') this.queue.clear();
    this.listener.stateChanged();
  }
}
