import type { TerminalState } from '../protocol/account.js';
import type { CandleQuery, HistoryQuery } from '../protocol/methods.js';
import type { Refusal } from '../protocol/send.js';
import type { BrokerClock } from '../trading/broker-time.js';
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
  TradeResult,
} from '../trading/records.js';
import type { Side } from '../trading/vocabulary.js';

/**
 * One account's terminal. Nothing above this interface knows which driver it has.
 *
 * Any call may hang: deadlines are the caller's. A read that fails throws a `TerminalFailure`, and never passes for
 * an empty list.
 */
export interface Terminal {
  readonly state: TerminalState;
  /** How often to read prices that someone follows. A driver without it reports `pricesChanged` instead. */
  readonly pricePollMs?: number;

  /** Returns once the start is under way. Launching and logging in go on, and show in `state`. */
  start(): Promise<void>;
  /** Ends the terminal. Positions and orders stay at the broker. */
  stop(): Promise<void>;
  /** In place of `stop` when the host shuts down, for a terminal that can run on and be adopted by the next host. */
  leave?(): Promise<void>;
  /**
   * Lets go of a hung call, whose answer is then lost. It does not withdraw a request from the broker, but a send that
   * is still waiting for the terminal must be dropped: the kill switch counts on that.
   */
  interrupt(): void;
  /** While a connected terminal is getting over an interruption: resolves when it has, or is connected no more. */
  recovery?(): Promise<void> | undefined;
  /** A send is being prepared: slow reads are held back until the function that this returns is called. */
  reserve?(): () => void;
  /** For a driver that has to poll for `activity`: looks now, behind every call that is waiting for the terminal. */
  lookForTrades?(): Promise<void>;

  account(): Promise<AccountInfo>;
  positions(symbol?: string): Promise<Position[]>;
  orders(): Promise<Order[]>;
  historyOrders(query: HistoryQuery): Promise<Order[]>;
  historyDeals(query: HistoryQuery): Promise<Deal[]>;
  /** A driver with a large catalogue leaves out the names that lack the letters and digits of `like`. */
  symbols(like?: string): Promise<SymbolSpec[]>;
  /** Undefined for a name that the broker lacks. */
  symbol(name: string): Promise<SymbolSpec | undefined>;
  /** Adds the symbol to Market Watch. Undefined, or a tick of zeros, until it has a price. */
  tick(name: string): Promise<Tick | undefined>;
  candles(symbol: string, query: CandleQuery): Promise<Candle[]>;
  profit(deal: ProspectiveDeal, closePrice: number): Promise<number | null>;
  margin(deal: ProspectiveDeal): Promise<number | null>;
  check(request: TradeRequest): Promise<CheckResult>;

  /**
   * Calls `order_send` once. A throw counts as `silent`. A driver that makes the send wait asks `obstacle` again at
   * the last moment.
   */
  send(request: TradeRequest, obstacle?: () => Refusal | undefined): Promise<SendReply>;
}

export interface ProspectiveDeal {
  symbol: string;
  side: Side;
  volume: number;
  price: number;
}

export type SendReply =
  | { kind: 'answered'; result: TradeResult }
  /** It may or may not have reached the broker. */
  | { kind: 'silent' }
  /** It certainly did not. */
  | { kind: 'refused'; reason: Refusal };

/** What a driver tells its host. */
export interface TerminalListener {
  stateChanged(): void;
  /** Positions, orders or deals changed, by anyone's hand. */
  activity(): void;
  pricesChanged(): void;
  /** The account's figures, from a driver that polls them anyway. */
  reading(info: AccountInfo, clock: BrokerClock | null): void;
  /** A line for the account's logs. It must hold no secret. */
  note(text: string): void;
}

export interface LogLine {
  atMs: number;
  source: 'host' | 'terminal';
  text: string;
}
