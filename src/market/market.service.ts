import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { PriceSourcesService } from '../accounts/price-sources.service.js';
import { Answer, limited } from '../platform/api/answer.js';
import { invalid } from '../platform/errors.js';
import { Extensions, type MethodOf } from '../platform/extensions.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import type { BrokerClock } from '../trading/broker-time.js';
import type { SymbolSpec, Ticket } from '../trading/records.js';
import { ListsPulledOrders } from './extension-points.js';
import { dealView, historyOrderView, pendingOrderView, positionView } from './trade.views.js';
import type { TradeListFilter, BrokerSymbolFilter, CandleFilter, HistoryFilter, SymbolFilter } from './market.dto.js';
import { asTradingDay, toBrokerS, type Moment } from './moment.js';
import { SpellingService } from './spelling.service.js';
import { candleView, symbolSummaryView, symbolView, tickView, type BrokerSymbolsView } from './symbol.views.js';
import { spansWholeDays } from './trading-days.js';

const MAX_NAMES = 50;
const NARROW_LIST = 'Pass `symbol`, or raise `limit`.';
const NARROW_HISTORY = 'Move `to` back for earlier ones, pass `symbol`, or raise `limit`.';
const NARROW_SYMBOLS = 'Pass `search`, or raise `limit`.';

/** Live reads of an account's terminal. */
@Injectable()
export class MarketService implements OnModuleInit {
  private withPulled!: MethodOf<typeof ListsPulledOrders>;

  constructor(
    private readonly accounts: AccountsService,
    private readonly priceSources: PriceSourcesService,
    private readonly spelling: SpellingService,
    private readonly extensions: Extensions,
  ) {}

  onModuleInit(): void {
    this.withPulled = this.extensions.one(ListsPulledOrders);
  }

  connectedTerminal(account: Account): RemoteTerminal {
    const terminal = this.accounts.terminalOf(account);
    terminal.assertConnected();
    return terminal;
  }

  async positions(account: Account, filter: TradeListFilter) {
    const terminal = this.connectedTerminal(account);
    return this.listed(terminal, await terminal.call('positions', {}), filter, positionView, NARROW_LIST);
  }

  async pendingOrders(account: Account, filter: TradeListFilter) {
    const terminal = this.connectedTerminal(account);
    const orders = await this.withPulled(account.id, await terminal.call('orders', {}));
    return this.listed(terminal, orders, filter, pendingOrderView, NARROW_LIST);
  }

  async historyDeals(account: Account, filter: HistoryFilter) {
    const terminal = this.connectedTerminal(account);
    const deals = await terminal.call('historyDeals', { query: brokerRange(filter, terminal.clock) });
    deals.sort((a, b) => a.time_msc - b.time_msc);
    return this.listed(terminal, deals, filter, dealView, NARROW_HISTORY);
  }

  async positionDeals(account: Account, identifier: Ticket) {
    const terminal = this.connectedTerminal(account);
    const deals = await terminal.call('historyDeals', { query: { position: identifier } });
    return deals.sort((a, b) => a.time_msc - b.time_msc).map((deal) => dealView(deal, terminal.clock));
  }

  async historyOrders(account: Account, filter: HistoryFilter) {
    const terminal = this.connectedTerminal(account);
    const orders = await terminal.call('historyOrders', { query: brokerRange(filter, terminal.clock) });
    orders.sort((a, b) => a.time_done_msc - b.time_done_msc);
    return this.listed(terminal, orders, filter, historyOrderView, NARROW_HISTORY);
  }

  async symbols(account: Account, { search, limit }: SymbolFilter) {
    const found = await this.searchSymbols(account, search);
    return limited(found.map(symbolSummaryView), limit, 'first', NARROW_SYMBOLS);
  }

  async brokerSymbols(
    account: Account,
    { names, search, limit }: BrokerSymbolFilter,
  ): Promise<Answer<BrokerSymbolsView>> {
    const wanted = names?.split(',').flatMap((name) => name.trim() || []);
    if (wanted && wanted.length > MAX_NAMES) throw invalid(`names must have at most ${MAX_NAMES} items.`);

    const found = wanted
      ? (await this.namedSymbols(account, wanted)).filter(matching(search))
      : await this.searchSymbols(account, search);
    const { body: shown, notes } = limited(found, limit, 'first', NARROW_SYMBOLS);
    const body = {
      names: shown.map((symbol) => symbol.name),
      symbols: wanted ? shown.map(symbolView) : [],
      missing: wanted?.filter((name) => !found.some((symbol) => symbol.name === name)) ?? [],
    };
    return new Answer(200, body, notes);
  }

  async symbol(account: Account, symbol: string) {
    return symbolView(await this.specification(account, symbol));
  }

  specification(account: Account, symbol: string): Promise<SymbolSpec> {
    return this.spelling.specOf(this.connectedTerminal(account), symbol);
  }

  symbolMeantBy(account: Account, name: string): Promise<string> {
    return this.spelling.meantBy(this.connectedTerminal(account), name);
  }

  async tick(account: Account, symbol: string) {
    const terminal = this.connectedTerminal(account);
    const tick = await this.spelling.suggesting(terminal, symbol, terminal.call('tick', { symbol }));
    return tickView(symbol, tick, terminal.clock);
  }

  async candles(account: Account, { symbol, timeframe, limit, ...range }: CandleFilter) {
    const [from, to] = [range.from, range.to].map((edge) => (spansWholeDays(timeframe) ? asTradingDay(edge) : edge));
    // An account that follows another's prices has only some of its symbols, so check that it has this one.
    if (account.priceSourceId) await this.specification(account, symbol);
    const terminal = this.connectedTerminal(await this.priceSources.chartOf(account));
    const { clock } = terminal;
    if (from && to) brokerRange({ from, to }, clock);
    const fromS = from ? toBrokerS(from, clock) : 0;
    // With a start, one more than asked for shows whether the limit cuts the range short.
    const query = { timeframe, count: from ? limit + 1 : limit, toS: to && toBrokerS(to, clock) };
    if (account.priceSourceId) {
      // Leave out the candle that is forming. It would show a price before `PriceForwarder` brings it, which the
      // follower could trade on.
      const [forming] = await terminal.call('candles', { symbol, query: { timeframe, count: 1 } });
      if (forming) query.toS = Math.min(query.toS ?? Infinity, forming.time - 1);
    }
    const candles = await this.spelling.suggesting(terminal, symbol, terminal.call('candles', { symbol, query }));
    const inRange = candles.filter((candle) => candle.time >= fromS);

    const views = inRange.slice(-limit).map((candle) => candleView(candle, timeframe, clock));
    const message = `Only the last ${limit} are shown. Move \`to\` back for earlier ones, or raise \`limit\`.`;
    return new Answer(200, views, inRange.length > limit ? { truncated: { shown: limit, total: null, message } } : {});
  }

  private async listed<Item extends { symbol: string }, View>(
    terminal: RemoteTerminal,
    items: Item[],
    { symbol, limit }: TradeListFilter,
    view: (item: Item, clock: BrokerClock | null) => View,
    advice: string,
  ): Promise<Answer<View[]>> {
    await this.spelling.refuseNearMiss(terminal, symbol, items);
    const wanted = symbol === undefined ? items : items.filter((item) => item.symbol === symbol);
    const { body, notes } = limited(wanted, limit, 'last', advice);
    const views = body.map((item) => view(item, terminal.clock));
    return new Answer(200, views, notes);
  }

  private async searchSymbols(account: Account, search?: string): Promise<SymbolSpec[]> {
    return (await this.connectedTerminal(account).call('symbols', {})).filter(matching(search));
  }

  private async namedSymbols(account: Account, names: string[]): Promise<SymbolSpec[]> {
    const terminal = this.connectedTerminal(account);
    const specs = await Promise.all([...new Set(names)].map((name) => terminal.findSymbol(name)));
    return specs.filter((spec) => spec !== undefined);
  }
}

function matching(search = ''): (symbol: SymbolSpec) => boolean {
  const text = search.toLowerCase();
  return ({ name, description, path }) => `${name}\n${description}\n${path}`.toLowerCase().includes(text);
}

export function brokerRange({ from, to }: { from: Moment; to: Moment }, clock: BrokerClock | null) {
  const range = { fromS: toBrokerS(from, clock), toS: toBrokerS(to, clock) };
  if (range.toS < range.fromS) throw invalid('to must not be before from.');
  return range;
}
