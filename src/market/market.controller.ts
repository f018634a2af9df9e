import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { READ_ACCOUNT, TERMINAL_ERRORS, type AccountCall } from '../accounts/account-call.js';
import { Answer } from '../platform/api/answer.js';
import { Called, Endpoint } from '../platform/api/endpoint.js';
import { unlessTerminalFailed } from '../protocol/failure.js';
import { FiguresQuery, FiguresView } from './figures.dto.js';
import { FiguresService } from './figures.service.js';
import { DealView, HistoryOrderView, PendingOrderView } from './trade.views.js';
import {
  TradeListFilter,
  BrokerSymbolFilter,
  CandleFilter,
  HistoryFilter,
  NamedPosition,
  NamedSymbol,
  PricedSymbol,
  SymbolFilter,
} from './market.dto.js';
import { MarketService } from './market.service.js';
import * as tools from './market.tools.js';
import { ProfitQuery, ProfitView } from './profit.dto.js';
import { ProfitService } from './profit.service.js';
import { SizeOrder, SizeView } from './sizing.dto.js';
import { SizingService } from './sizing.service.js';
import { BrokerSymbolsView, CandleView, SymbolSummaryView, SymbolView, TickView } from './symbol.views.js';

const LIVE = { access: READ_ACCOUNT, errors: TERMINAL_ERRORS } as const;
const OF_SYMBOL = { ...LIVE, errors: [...TERMINAL_ERRORS, 'no_such_symbol', 'no_price'] } as const;
const HISTORY = {
  ...LIVE,
  input: HistoryFilter,
  errors: [...TERMINAL_ERRORS, 'range_too_large', 'bad_command'],
} as const;

@Controller()
export class MarketController {
  constructor(
    private readonly market: MarketService,
    private readonly sizing: SizingService,
    private readonly profits: ProfitService,
    private readonly figures: FiguresService,
  ) {}

  @Endpoint({
    route: 'GET /v1/accounts/:account/positions/:position/deals',
    manual: tools.LIST_POSITION_DEALS,
    input: NamedPosition,
    output: z.array(DealView),
    ...LIVE,
  })
  positionDeals(@Called() { subject: account, input }: AccountCall<NamedPosition>) {
    return this.market.positionDeals(account, input.position);
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/orders',
    operationId: 'pending_orders',
    manual: tools.LIST_PENDING_ORDERS,
    input: TradeListFilter,
    output: z.array(PendingOrderView),
    ...LIVE,
  })
  pendingOrders(@Called() { subject: account, input }: AccountCall<TradeListFilter>) {
    return this.market.pendingOrders(account, input);
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/history/deals',
    operationId: 'history_deals',
    manual: tools.LIST_HISTORY_DEALS,
    output: z.array(DealView),
    ...HISTORY,
  })
  historyDeals(@Called() { subject: account, input }: AccountCall<HistoryFilter>) {
    return this.market.historyDeals(account, input);
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/history/orders',
    operationId: 'history_orders',
    manual: tools.LIST_HISTORY_ORDERS,
    output: z.array(HistoryOrderView),
    ...HISTORY,
  })
  historyOrders(@Called() { subject: account, input }: AccountCall<HistoryFilter>) {
    return this.market.historyOrders(account, input);
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/symbols',
    operationId: 'symbols',
    manual: tools.LIST_SYMBOLS,
    input: SymbolFilter,
    output: z.array(SymbolSummaryView),
    ...LIVE,
  })
  symbols(@Called() { subject: account, input }: AccountCall<SymbolFilter>) {
    return this.market.symbols(account, input);
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/broker-symbols',
    manual: tools.LIST_BROKER_SYMBOLS,
    input: BrokerSymbolFilter,
    output: BrokerSymbolsView,
    ...LIVE,
  })
  brokerSymbols(@Called() { subject: account, input }: AccountCall<BrokerSymbolFilter>) {
    return this.market.brokerSymbols(account, input);
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/symbols/:symbol',
    operationId: 'symbol',
    manual: tools.GET_SYMBOL,
    input: NamedSymbol,
    output: SymbolView,
    ...OF_SYMBOL,
  })
  symbol(@Called() { subject: account, input }: AccountCall<NamedSymbol>) {
    return this.market.symbol(account, input.symbol);
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/symbols/:symbol/tick',
    operationId: 'tick',
    manual: tools.GET_TICK,
    input: PricedSymbol,
    output: TickView,
    ...OF_SYMBOL,
  })
  async tick(@Called() call: AccountCall<NamedSymbol>) {
    return this.market.tick(call.subject, await this.symbolOf(call));
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/symbols/:symbol/candles',
    manual: tools.GET_CANDLES,
    input: CandleFilter,
    output: z.array(CandleView),
    ...OF_SYMBOL,
  })
  async candles(@Called() call: AccountCall<CandleFilter>) {
    const filter = { ...call.input, symbol: await this.symbolOf(call) };
    const candles = await this.market.candles(call.subject, filter);
    // The figures are today's, and would mislead beside the candles of another time.
    if (call.via !== 'mcp' || filter.to) return candles;
    const figures = await this.figures.of(call.subject, filter).catch(unlessTerminalFailed);
    return new Answer(candles.status, candles.body, { ...candles.notes, figures });
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/symbols/:symbol/figures',
    manual: tools.GET_FIGURES,
    input: FiguresQuery,
    output: FiguresView,
    ...OF_SYMBOL,
  })
  async symbolFigures(@Called() { subject: account, input }: AccountCall<FiguresQuery>) {
    return this.figures.of(account, { ...input, symbol: await this.market.symbolMeantBy(account, input.symbol) });
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/symbols/:symbol/profit',
    manual: tools.GET_PROFIT,
    input: ProfitQuery,
    output: ProfitView,
    ...OF_SYMBOL,
  })
  profit(@Called() { subject: account, input }: AccountCall<ProfitQuery>) {
    return this.profits.of(account, input);
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/orders/size',
    manual: tools.SIZE_ORDER,
    access: READ_ACCOUNT,
    input: SizeOrder,
    output: SizeView,
    errors: [...OF_SYMBOL.errors, 'size_too_small', 'size_too_large'],
  })
  size(@Called() { subject: account, input }: AccountCall<SizeOrder>) {
    return this.sizing.size(account, input);
  }

  /** A model says XAUUSD to a broker with XAUUSDm. The REST contract answers that with a 404. */
  private async symbolOf({ via, subject: account, input: { symbol } }: AccountCall<NamedSymbol>): Promise<string> {
    return via === 'mcp' ? this.market.symbolMeantBy(account, symbol) : symbol;
  }
}
