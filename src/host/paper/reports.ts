/** The books in the shapes that a terminal reports. */
import { PAPER_SERVER } from '../../protocol/account.js';
import type { AccountInfo, CheckResult, Order, Position, Tick, TradeRequest } from '../../trading/records.js';
import type { ProspectiveDeal } from '../terminal.js';
import type { TradeContext } from './trade-context.js';
import { retcodeComment } from './execution.js';
import type { PaperInstrument } from './instruments.js';
import { asBefore } from './lag.js';
import { marginOf, profitOf, type OpenLots } from './money.js';
import { tradingDisabledCode } from './order-send.js';
import { isRejection, checkRules } from './rules.js';
import { isPlausiblePrice, roundToCent, toPoints } from './units.js';
import { accountFigures, closingPrice, figuresAfter, floatingProfit } from './valuation.js';

/** MT5's TICK_FLAG_BID and TICK_FLAG_ASK. */
const BID_AND_ASK_CHANGED = 2 | 4;
const MAX_CALCULATED_LOTS = 1e6;

export const ZERO_TICK: Readonly<Tick> = { bid: 0, ask: 0, last: 0, volume: 0, flags: 0, time_msc: 0 };

export function accountInfo(context: TradeContext): AccountInfo {
  const { login, settings } = context.books.setup;
  const { balance, equity, margin, margin_free } = accountFigures(context);
  return {
    login,
    server: PAPER_SERVER,
    company: 'Fillgate',
    currency: context.currency,
    currency_digits: 2,
    leverage: settings.leverage,
    margin_mode: settings.margin_mode,
    trade_mode: 'demo',
    trade_allowed: tradingDisabledCode(context) === undefined,
    fifo_close: settings.fifo_close === true && !context.books.netting,
    balance,
    credit: context.books.credit,
    equity,
    margin,
    margin_free,
  };
}

export function openPositions(context: TradeContext, symbol?: string): Position[] {
  const { books } = context;
  const current = symbol === undefined ? books.positions : books.bySymbol.get(symbol)?.positions;
  if (!current) return [];
  const earlier = books.lags.flatMap((lag) => lag.positions);
  return asBefore(current, earlier)
    .filter((position) => symbol === undefined || position.symbol === symbol)
    .map((position) => ({
      price_current: closingPrice(context, position),
      profit: floatingProfit(context, position),
      swap: 0,
      ...position,
    }));
}

export function workingOrders({ books }: TradeContext): Order[] {
  const earlier = books.lags.flatMap((lag) => lag.orders);
  return asBefore(books.orders, earlier);
}

export function latestTick(context: TradeContext, instrument: PaperInstrument): Tick {
  const { bid, ask } = context.quote(instrument);
  return { bid, ask, last: 0, volume: 0, flags: BID_AND_ASK_CHANGED, time_msc: context.nowS * 1000 };
}

export function checkRequest(context: TradeContext, request: TradeRequest): CheckResult {
  const plan = tradingDisabledCode(context) ?? checkRules(context, request);
  const now = accountFigures(context);
  if (isRejection(plan)) return { retcode: plan, comment: retcodeComment(plan), ...now };
  return { retcode: 0, comment: 'Done', ...(plan.action === 'deal' ? figuresAfter(context, now, plan.trade) : now) };
}

export function calculateProfit(context: TradeContext, deal: ProspectiveDeal, closePrice: number): number | null {
  const instrument = context.find(deal.symbol);
  const openLots = instrument && toStake(deal, instrument);
  if (!openLots || !isPlausiblePrice(closePrice, instrument)) return null;
  return roundToCent(profitOf(instrument, openLots, toPoints(closePrice, instrument), context));
}

export function calculateMargin(context: TradeContext, deal: ProspectiveDeal): number | null {
  const instrument = context.find(deal.symbol);
  const openLots = instrument && toStake(deal, instrument);
  return openLots ? roundToCent(marginOf(instrument, openLots, context)) : null;
}

function toStake({ side, volume, price }: ProspectiveDeal, instrument: PaperInstrument): OpenLots | undefined {
  const plausible = volume > 0 && volume <= MAX_CALCULATED_LOTS && isPlausiblePrice(price, instrument);
  return plausible ? { side, lots: volume, openPoints: toPoints(price, instrument) } : undefined;
}
