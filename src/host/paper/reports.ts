/** The books in the shapes that a terminal reports. */
import { PAPER_SERVER } from '../../protocol/account.js';
import type { AccountInfo, CheckResult, Order, Position, Tick, TradeRequest } from '../../trading/records.js';
import type { ProspectiveDeal } from '../terminal.js';
import type { Desk } from './desk.js';
import { retcodeComment } from './execution.js';
import type { Instrument } from './instruments.js';
import { asBefore } from './lag.js';
import { ACCOUNT_CURRENCY, marginOf, profitOf, type Stake } from './money.js';
import { tradingBar } from './reception.js';
import { isRefusal, review } from './rules.js';
import { isPlausiblePrice, roundToCent, toPoints } from './units.js';
import { accountFigures, closingPrice, figuresAfter, floatingProfit } from './valuation.js';

/** MT5's TICK_FLAG_BID and TICK_FLAG_ASK. */
const BID_AND_ASK_CHANGED = 2 | 4;
const MAX_CALCULATED_LOTS = 1e6;

export const ZERO_TICK: Readonly<Tick> = { bid: 0, ask: 0, last: 0, volume: 0, flags: 0, time_msc: 0 };

export function accountInfo(desk: Desk): AccountInfo {
  const { login, settings } = desk.books.charter;
  const { balance, equity, margin, margin_free } = accountFigures(desk);
  return {
    login,
    server: PAPER_SERVER,
    company: 'Fillgate',
    currency: settings.feed?.currency ?? ACCOUNT_CURRENCY,
    currency_digits: 2,
    leverage: settings.leverage,
    margin_mode: settings.margin_mode,
    trade_mode: 'demo',
    trade_allowed: tradingBar(desk) === undefined,
    fifo_close: settings.fifo_close === true && !desk.books.netting,
    balance,
    credit: desk.books.credit,
    equity,
    margin,
    margin_free,
  };
}

export function openPositions(desk: Desk, symbol?: string): Position[] {
  const { books } = desk;
  const current = symbol === undefined ? books.positions : books.holdings.get(symbol)?.positions;
  if (!current) return [];
  const earlier = books.lags.flatMap((lag) => lag.positions);
  return asBefore(current, earlier)
    .filter((position) => symbol === undefined || position.symbol === symbol)
    .map((position) => ({
      price_current: closingPrice(desk, position),
      profit: floatingProfit(desk, position),
      swap: 0,
      ...position,
    }));
}

export function workingOrders({ books }: Desk): Order[] {
  const earlier = books.lags.flatMap((lag) => lag.orders);
  return asBefore(books.orders, earlier);
}

export function latestTick(desk: Desk, instrument: Instrument): Tick {
  const { bid, ask } = desk.quote(instrument);
  return { bid, ask, last: 0, volume: 0, flags: BID_AND_ASK_CHANGED, time_msc: desk.nowS * 1000 };
}

export function checkRequest(desk: Desk, request: TradeRequest): CheckResult {
  const plan = tradingBar(desk) ?? review(desk, request);
  const now = accountFigures(desk);
  if (isRefusal(plan)) return { retcode: plan, comment: retcodeComment(plan), ...now };
  return { retcode: 0, comment: 'Done', ...(plan.action === 'deal' ? figuresAfter(desk, now, plan.trade) : now) };
}

export function calculateProfit(desk: Desk, deal: ProspectiveDeal, closePrice: number): number | null {
  const instrument = desk.find(deal.symbol);
  const stake = instrument && toStake(deal, instrument);
  if (!stake || !isPlausiblePrice(closePrice, instrument)) return null;
  return roundToCent(profitOf(instrument, stake, toPoints(closePrice, instrument), desk));
}

export function calculateMargin(desk: Desk, deal: ProspectiveDeal): number | null {
  const instrument = desk.find(deal.symbol);
  const stake = instrument && toStake(deal, instrument);
  return stake ? roundToCent(marginOf(instrument, stake, desk)) : null;
}

function toStake({ side, volume, price }: ProspectiveDeal, instrument: Instrument): Stake | undefined {
  const plausible = volume > 0 && volume <= MAX_CALCULATED_LOTS && isPlausiblePrice(price, instrument);
  return plausible ? { side, lots: volume, openPoints: toPoints(price, instrument) } : undefined;
}
