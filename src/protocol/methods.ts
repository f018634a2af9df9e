/**
 * The host protocol: JSON-RPC 2.0 over one WebSocket, which the gateway dials. The upgrade request carries
 * `Authorization: Bearer <secret>` (401 if wrong) and the protocol version (426 if the host does not speak it).
 * Any number of gateways may be connected to a host at once.
 */
import { z } from 'zod';
import { TradeIntent } from '../trading/intent.js';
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
} from '../trading/records.js';
import { SIDES, TIMEFRAMES } from '../trading/vocabulary.js';
import { AccountId, TerminalSpec, type AccountReport, type AccountState, type Driver } from './account.js';
import { FeedParts, type AccountChange, type EquityReading } from './feed.js';
import {
  MAX_FEED_SYMBOLS,
  ManualTrade,
  PaperFault,
  PaperTransfer,
  RelayedQuote,
  type ManualResult,
  type PaperState,
} from './paper.js';
import { RequestId, SendFrame, type InquiryAnswer, type SendOutcome, type SentRequest } from './send.js';

export const PROTOCOL_VERSION = 2;
export const PROTOCOL_HEADER = 'fillgate-protocol';
export const MAX_FRAME_BYTES = 64 * 1024 * 1024;
/** A terminal that takes longer over a read has timed out. */
export const READ_TIMEOUT_MS = 5000;
/** A history read that holds more records is refused `range_too_large`. */
export const MAX_HISTORY_RECORDS = 50_000;

const onAccount = z.object({ account: AccountId });
const onSymbol = onAccount.extend({ symbol: z.string() });
const onRequest = onAccount.extend({ request: RequestId });
/** Starts and stops are numbered per account, and a host ignores one older than the last that it obeyed. */
const numbered = onAccount.extend({ generation: z.int().nonnegative() });
const deal = onSymbol.extend({ side: z.enum(SIDES), volume: z.number(), price: z.number() });

/**
 * Broker seconds, both ends included; or everything about one position, by its identifier. With `first`, the range ends
 * with the second in which it reaches so many records. Fewer than that are therefore all of the range.
 */
const HistoryQuery = z.union([
  z.object({ fromS: z.int(), toS: z.int(), first: z.int().positive().optional() }),
  z.object({ position: z.string() }),
]);
export type HistoryQuery = z.infer<typeof HistoryQuery>;

/** The last `count` candles that opened at or before `toS` (broker seconds), or up to now. Oldest first. */
const CandleQuery = z.object({
  timeframe: z.enum(TIMEFRAMES),
  count: z.int().min(1).max(5000),
  toS: z.int().optional(),
});
export type CandleQuery = z.infer<typeof CandleQuery>;

export const PARAMS = {
  hello: z.object({}),
  ping: z.object({}),
  /** The host examines its own set-up. It can take up to 20 s. */
  checkup: z.object({}),

  /**
   * Answers once the terminal is launched; `state` notifications tell the rest. One that is running is left alone,
   * unless `restart` is set or its spec has changed.
   */
  start: numbered.extend({ spec: TerminalSpec, restart: z.boolean() }),
  /** Lets a send in flight end, or gives it up, and answers once the terminal is down. */
  stop: numbered,
  /**
   * Stops the terminal as `stop` does and deletes its copy of MT5, for an account that is removed or moves away.
   * Paper books are deleted too. The account leaves `hello` until it is started again. The journal keeps its requests.
   */
  release: numbered,
  report: onAccount,
  /** The last lines of the terminal's log and of what the host did with it, oldest first, whether or not it runs. */
  logs: onAccount.extend({ lines: z.int().min(1).max(1000) }),

  positions: onAccount,
  orders: onAccount,
  historyOrders: onAccount.extend({ query: HistoryQuery }),
  historyDeals: onAccount.extend({ query: HistoryQuery }),
  /** Names that lack the letters and digits of `like` may be left out. Only `symbol` is sure to give tick values. */
  symbols: onAccount.extend({ like: z.string().optional() }),
  /** Adds a symbol that can be traded to Market Watch, and then waits up to 2 s for its first price. */
  symbol: onSymbol,
  /** Waits up to 2 s for a first price. */
  tick: onSymbol,
  candles: onSymbol.extend({ query: CandleQuery }),
  profit: deal.extend({ closePrice: z.number() }),
  margin: deal,
  check: onAccount.extend({ intent: TradeIntent }),
  /** All that the guard reads, in one call. The tick is that of `symbol`. */
  survey: onAccount.extend({ symbol: z.string().optional() }),
  /** For relaying. A symbol without a price is left out. */
  quotes: onAccount.extend({ symbols: z.array(z.string()).max(MAX_FEED_SYMBOLS) }),

  /**
   * Has these parts of an account pushed to this connection as `change` notifications, in place of those that it asked
   * for before. It answers once it has pushed their present state, or could not read it.
   */
  follow: onAccount.extend(FeedParts.shape),
  unfollow: onAccount,

  /** A repeated id or key gets the first one's outcome and is never sent. */
  send: SendFrame,
  /** What became of a request. While its send is in flight, this waits for the outcome as `send` does. */
  inquire: onRequest,
  /** Stops waiting for this request's `order_send`, which ends `silent`; withdraws it if it has not begun. */
  abandon: onRequest,
  /** Stores a kill-switch epoch, and answers once no entry is in flight. One still out after `graceMs` is abandoned. */
  fence: onAccount.extend({ epoch: z.int().nonnegative(), graceMs: z.int().nonnegative() }),
  /** Notes that the kill switch of this epoch has been lifted. It changes no send: it is for `recall`. */
  lift: onAccount.extend({ epoch: z.int().nonnegative() }),
  /** What the host knows of each account that a gateway with an old backup may not. */
  recall: z.object({}),
  /** The next of the journal's requests whose send began, in the order of their ids. None means the end. */
  sent: onAccount.extend({ after: z.string().max(64) }),
  /** Drops requests whose retention has ended from the journal, so that their keys are free again. */
  forget: onAccount.extend({ requests: z.array(RequestId).max(1000) }),

  paperState: onAccount,
  /** A null quote lets the price move again. Stops and pending orders trigger before the answer. */
  paperPrice: onSymbol.extend({ quote: z.object({ bid: z.number(), ask: z.number() }).nullable() }),
  /** New prices for the paper accounts that follow this feed. They are disconnected while none come. */
  paperQuotes: z.object({ feed: z.string().max(32), quotes: z.array(RelayedQuote).max(MAX_FEED_SYMBOLS) }),
  /** A null fault clears them all. */
  paperFault: onAccount.extend({ fault: PaperFault.nullable() }),
  /** A negative amount takes money out. */
  paperTransfer: onAccount.extend(PaperTransfer.shape),
  /** Charges swap for this many nights at once, on top of those that the clock brings. */
  paperRollover: onAccount.extend({ nights: z.int().positive() }),
  paperManual: onAccount.extend({ trade: ManualTrade }),
} satisfies Record<keyof Results, z.ZodType>;

/** The host's clock, and how long its process has run. Nobody can set the second back. */
export interface HostTime {
  nowMs: number;
  uptimeMs: number;
}

export interface Hello extends HostTime {
  /** Made with the journal. A new one means that the host has lost its memory. */
  journal: string;
  /** Random for each run of the host. */
  boot: string;
  /** Fillgate's release, and Node's name for the operating system. */
  version: string;
  platform: string;
  /** Those that it is set up for. */
  drivers: Driver[];
  /** Those that this boot has been told to start or stop. */
  accounts: AccountState[];
}

export interface Recollection {
  account: string;
  /** Of the last kill switch that it has heard of. */
  epoch: number;
  lifted: boolean;
  /** Of the last start, stop or release in this boot, or else 0. */
  generation: number;
  running: boolean;
}

/** One finding about a set-up. */
export interface Check {
  name: string;
  outcome: 'ok' | 'warning' | 'failed';
  detail: string;
  /** What to do, unless it is ok. */
  fix?: string;
}

export interface Survey {
  info: AccountInfo;
  orders: Order[];
  positions: Position[];
  /** Of the symbol asked about, and of all that have a stop. */
  specs: SymbolSpec[];
  tick: Tick | null;
}

export interface Results {
  hello: Hello;
  checkup: Check[];
  release: null;
  logs: string[];
  ping: HostTime;
  start: AccountState;
  stop: AccountState;
  report: AccountReport;
  positions: Position[];
  orders: Order[];
  historyOrders: Order[];
  historyDeals: Deal[];
  symbols: SymbolSpec[];
  symbol: SymbolSpec;
  tick: Tick;
  candles: Candle[];
  /** Account currency, signed and without costs; null if the terminal cannot tell. */
  profit: number | null;
  margin: number | null;
  check: { sent: TradeRequest; result: CheckResult };
  survey: Survey;
  quotes: RelayedQuote[];
  follow: null;
  unfollow: null;
  send: SendOutcome;
  inquire: InquiryAnswer;
  abandon: null;
  fence: null;
  lift: null;
  recall: Recollection[];
  sent: SentRequest[];
  forget: null;
  paperState: PaperState;
  paperPrice: PaperState;
  paperFault: PaperState;
  paperTransfer: PaperState;
  paperRollover: PaperState;
  paperManual: PaperState & ManualResult;
  paperQuotes: null;
}

export type Method = keyof Results;
export type Params<M extends Method> = z.infer<(typeof PARAMS)[M]>;

export interface Notifications {
  /** To every gateway, before the answer of the call that caused it. A `released` account is not in `hello`. */
  state: AccountState & { released?: true };
  /** To a gateway that follows the account. A connection's changes are numbered from 1, without gaps. */
  change: AccountChange & { number: number };
  /** To every gateway, followed or not: the account's positions, orders or deals have changed. */
  traded: { account: string };
  /** To every gateway, once a minute, for all connected accounts. */
  equity: { readings: EquityReading[] };
}
