/** What callers ask about an account's market and history. */
import { z } from 'zod';
import { ListLimit, choice, count, line, symbolName, ticket } from '../platform/api/fields.js';
import { TIMEFRAMES } from '../trading/vocabulary.js';
import { isBefore1970, looksLikeMilliseconds, moment } from './moment.js';

const TIME_FORMS = "ISO (UTC by default), or seconds on the broker's clock.";
const TRADING_DAY = "From D1 up, a date is the broker's day.";

export const rangeStart = moment('start', { marksDates: true })
  .refine((time) => !isBefore1970(time), 'must not be negative')
  .refine((time) => !looksLikeMilliseconds(time), 'looks like milliseconds; give seconds');
export const rangeEnd = moment('end', { marksDates: true }).refine(
  (time) => !isBefore1970(time),
  'must not be negative',
);

export const TradeListFilter = ListLimit.extend({ symbol: symbolName.optional().describe('Only this symbol.') });
export type TradeListFilter = z.infer<typeof TradeListFilter>;

export const HistoryFilter = z.object({
  from: rangeStart.describe(`Included. ${TIME_FORMS}`),
  to: rangeEnd.describe('Included. As `from`.'),
  ...TradeListFilter.shape,
});
export type HistoryFilter = z.infer<typeof HistoryFilter>;

export const SymbolFilter = ListLimit.extend({
  search: line(64).optional().describe('Text in the name, description or path.'),
});
export type SymbolFilter = z.infer<typeof SymbolFilter>;

export const BrokerSymbolFilter = SymbolFilter.extend({
  names: line(1000).optional().describe('Up to 50 exact names, separated by commas.'),
});
export type BrokerSymbolFilter = z.infer<typeof BrokerSymbolFilter>;

export const NamedPosition = z.object({ position: ticket.describe("The position's `identifier`.") });
export type NamedPosition = z.infer<typeof NamedPosition>;

export const NamedSymbol = z.object({ symbol: symbolName });
export type NamedSymbol = z.infer<typeof NamedSymbol>;

export const PricedSymbol = z.object({
  symbol: symbolName.describe("Such as XAUUSD. Over MCP, a broker's suffix or a symbol map is found."),
});

export const CandleFilter = PricedSymbol.extend({
  timeframe: choice(TIMEFRAMES).default('H1').describe('M is minutes, MN1 a month.'),
  from: rangeStart.optional().describe(`The earliest opening. ${TIME_FORMS} ${TRADING_DAY}`),
  to: rangeEnd.optional().describe('The latest opening, as `from`. Default: now.'),
  limit: count(1, 4999).default(100).describe('At most this many, the latest.'),
});
export type CandleFilter = z.infer<typeof CandleFilter>;
