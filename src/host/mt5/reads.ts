import { z } from 'zod';
import { Clock } from '../../clock/clock.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { MAX_HISTORY_RECORDS, type CandleQuery, type HistoryQuery } from '../../protocol/methods.js';
import type * as records from '../../trading/records.js';
import { SIDES } from '../../trading/vocabulary.js';
import type { ProspectiveDeal } from '../terminal.js';
import type { SidecarQueue, ReadPriority } from './sidecar-queue.js';
import { conditionsOf, type Mt5Identity } from './conditions.js';
import type { Mt5Context } from './context.js';
import { isTerminalsAnswer, LAST_ERROR, readFailure } from './failures.js';
import { narrowedEndS } from './history-range.js';
import type { SidecarReply } from './sidecar-process.js';
import { Catalogue, OneSymbol, SYMBOL_FIELDS } from './symbols.js';
import * as mt5 from './translate.js';

const MAX_CACHED_SYMBOLS = 1000;

const Positions = z.array(mt5.Position);
const Orders = z.array(mt5.Order);
const Deals = z.array(mt5.Deal);
const Candles = z.array(mt5.Candle);
const Count = z.int().nonnegative();
const Digest = z.string();
const Done = z.literal(true);

/** Everything that can be asked of a terminal without changing the account. */
export class Reads {
  /** The account as its terminal spells it. The sidecar refuses to read or trade any other. */
  identity: Mt5Identity;
  /** A cache that saves each order a round trip. It is short-lived, because tick values follow the market. */
  private readonly recentSymbols = new Map<string, { spec: records.SymbolSpec; untilMs: number }>();

  constructor(
    private readonly queue: SidecarQueue,
    private readonly context: Pick<Mt5Context, 'spec' | 'timings' | 'note'>,
  ) {
    this.identity = { login: context.spec.login, server: context.spec.server };
  }

  status(priority: ReadPriority): Promise<mt5.Status> {
    return this.read(priority, 'status', {}, mt5.Status);
  }

  /** Changes when the positions, the orders or the deals in the range do. */
  digest(fromS: number, toS: number): Promise<string> {
    return this.read('poll', 'digest', { from_s: fromS, to_s: toS }, Digest);
  }

  async account(): Promise<records.AccountInfo> {
    const status = await this.status('quick');
    const [condition] = conditionsOf(status, this.identity);
    if (status.account && condition === 'ready') return mt5.accountInfo(status.terminal, status.account);
    throw readFailure({ kind: 'not_ready', code: 0, text: condition });
  }

  async positions(symbol?: string): Promise<records.Position[]> {
    const positions = await this.read('quick', 'positions', { ...this.identity, symbol }, Positions);
    // The terminal's own filter may ignore case.
    return symbol === undefined ? positions : positions.filter((position) => position.symbol === symbol);
  }

  orders(): Promise<records.Order[]> {
    return this.read('quick', 'orders', this.identity, Orders);
  }

  historyOrders(query: HistoryQuery): Promise<records.Order[]> {
    return this.history('history_orders', query, Orders);
  }

  historyDeals(query: HistoryQuery): Promise<records.Deal[]> {
    return this.history('history_deals', query, Deals);
  }

  symbols(priority: ReadPriority, group?: string): Promise<records.SymbolSpec[]> {
    return this.read(priority, 'symbols', { group, fields: SYMBOL_FIELDS }, Catalogue);
  }

  async symbol(name: string, priority: ReadPriority): Promise<records.SymbolSpec | undefined> {
    const recent = this.recentSymbols.get(name);
    if (recent && Clock.monotonicMs() < recent.untilMs) return recent.spec;
    const { spec, isPriced } = (await this.lookUp(name, priority)) ?? {};
    if (spec?.name !== name) return undefined;
    if (this.recentSymbols.size >= MAX_CACHED_SYMBOLS) this.recentSymbols.clear();
    // A symbol without a price has no tick value yet, so it is not cached.
    if (isPriced)
      this.recentSymbols.set(name, { spec, untilMs: Clock.monotonicMs() + this.context.timings.symbolCacheMs });
    return spec;
  }

  async tick(name: string, priority: ReadPriority): Promise<records.Tick | undefined> {
    if (!(await this.watch(name, priority))) return undefined;
    const reply = await this.queue.read(priority, 'tick', { symbol: name });
    if (!reply.failure || !isTerminalsAnswer(reply.failure)) return this.valueOf('tick', reply, mt5.Tick);
    // It has no price yet, or someone took it out of Market Watch.
    this.recentSymbols.delete(name);
    return undefined;
  }

  async candles(symbol: string, { timeframe, count, toS }: CandleQuery): Promise<records.Candle[]> {
    if (!(await this.watch(symbol, 'bulk'))) {
      throw new TerminalFailure('no_such_symbol', 'The broker has no symbol with exactly this name.');
    }
    const args = { symbol, timeframe: mt5.timeframeNumber(timeframe), count, to_s: toS };
    return this.read('bulk', 'candles', args, Candles);
  }

  /** Null if the terminal cannot tell. */
  async calculate(call: 'profit' | 'margin', deal: ProspectiveDeal, closePrice?: number): Promise<number | null> {
    const { symbol, side, volume, price } = deal;
    if (!(await this.watch(symbol, 'quick'))) return null;
    const args = { type: SIDES.indexOf(side), symbol, volume, price, close_price: closePrice };
    const reply = await this.queue.read('quick', call, args);
    return reply.failure && isTerminalsAnswer(reply.failure) ? null : this.valueOf(call, reply, mt5.Money);
  }

  check(request: records.TradeRequest): Promise<records.CheckResult> {
    return this.read('quick', 'check', { ...this.identity, request: mt5.toMt5Request(request) }, mt5.CheckResult);
  }

  /**
   * MT5 returns None both for an unknown name and for a failed read. If the error code is unclear, the list is
   * searched.
   */
  private async lookUp(name: string, priority: ReadPriority): Promise<z.infer<typeof OneSymbol> | undefined> {
    const reply = await this.queue.read(priority, 'symbol', { symbol: name, fields: SYMBOL_FIELDS });
    if (!reply.failure || !isTerminalsAnswer(reply.failure)) return this.valueOf('symbol', reply, OneSymbol);
    if (reply.failure.code === LAST_ERROR.NOT_FOUND) return undefined;
    const spec = (await this.symbols(priority, name.replace(/[,!]/g, '*'))).find((listed) => listed.name === name);
    return spec && { spec, isPriced: false };
  }

  /** Adds the symbol to Market Watch, outside which it has no prices. False if the broker lacks it. */
  private async watch(name: string, priority: ReadPriority): Promise<boolean> {
    const spec = await this.symbol(name, priority);
    if (spec && !spec.in_market_watch) {
      await this.read(priority, 'select', { symbol: name }, Done);
      this.recentSymbols.delete(name);
    }
    return spec !== undefined;
  }

  private async history<Item>(
    call: 'history_orders' | 'history_deals',
    query: HistoryQuery,
    schema: z.ZodType<Item[]>,
  ): Promise<Item[]> {
    // One more than a caller may have, so that too many can be told from just enough.
    const list = (args: object) =>
      this.read('bulk', call, { ...this.identity, ...args, limit: MAX_HISTORY_RECORDS + 1 }, schema);
    if ('position' in query) return list(query);
    const [fromS, toS, { first }] = [Math.max(0, query.fromS), Math.max(0, query.toS), query];
    if (first === undefined) return list({ from_s: fromS, to_s: toS });

    // Each count is a call of its own, so that an order can go between two of them.
    const countUpTo = (endS: number) => this.read('bulk', `${call}_total`, { from_s: fromS, to_s: endS }, Count);
    const endS = await narrowedEndS({ fromS, toS, first }, countUpTo);
    const records = await list({ from_s: fromS, to_s: endS, first });
    // A short list would be taken for the end of the history, so it is not trusted where the count promised more.
    return records.length >= first || endS === toS ? records : list({ from_s: fromS, to_s: toS, first });
  }

  private async read<Value>(
    priority: ReadPriority,
    call: string,
    args: object,
    schema: z.ZodType<Value>,
  ): Promise<Value> {
    return this.valueOf(call, await this.queue.read(priority, call, args), schema);
  }

  private valueOf<Value>(call: string, { value, failure }: SidecarReply, schema: z.ZodType<Value>): Value {
    if (failure) {
      if (failure.kind !== 'lost') this.context.note(`Could not read ${call}: ${failure.text} (${failure.code})`);
      throw readFailure(failure);
    }
    const { success, data, error } = schema.safeParse(value);
    if (success) return data;
    this.context.note(`Could not understand ${call}, at ${error.issues[0]?.path.join('.') ?? ''}`);
    throw new TerminalFailure('terminal_error', 'The terminal gave an answer that the host does not understand.');
  }
}
