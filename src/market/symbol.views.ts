/** Symbols and their prices as callers see them. */
import { z } from 'zod';
import { IsoTime } from '../platform/api/fields.js';
import { toIsoUtc, type BrokerClock } from '../trading/broker-time.js';
import { defaultPipSize } from '../trading/pips.js';
import type { Candle, SymbolSpec, Tick } from '../trading/records.js';
import {
  EXECUTIONS,
  SYMBOL_FILLINGS,
  SYMBOL_ORDERS,
  TIME_TYPES,
  TRADING_MODES,
  namesInMask,
  type Timeframe,
} from '../trading/vocabulary.js';
import { daysOf } from './trading-days.js';

const Contract = z.object({
  name: z.string(),
  description: z.string(),
  available: z.boolean().describe('False when the terminal could not read its properties.'),
  digits: z.int(),
  contract_size: z.number(),
  volume_min: z.number(),
  volume_max: z.number(),
  volume_step: z.number(),
  currency_base: z.string(),
  currency_profit: z.string(),
  currency_margin: z.string(),
  trading: z.enum(TRADING_MODES).nullable(),
});

export const SymbolSummaryView = Contract.extend({ path: z.string(), in_market_watch: z.boolean() }).meta({
  id: 'SymbolSummaryView',
});

export const SymbolView = Contract.extend({
  point: z.number(),
  pip_size: z.number().describe('What Fillgate counts as a pip on this symbol.'),
  tick_size: z.number(),
  tick_value: z.number(),
  stops_level: z.int().describe('Points.'),
  freeze_level: z.int().describe('Points.'),
  filling_mode: z.int(),
  trade_mode: z.int(),
  execution_mode: z.int(),
  order_mode: z.int(),
  expiration_mode: z.int(),
  filling_modes: z.array(z.enum(SYMBOL_FILLINGS)),
  execution: z.enum(EXECUTIONS).nullable(),
  order_types: z.array(z.enum(SYMBOL_ORDERS)),
  expirations: z.array(z.enum(TIME_TYPES)),
}).meta({ id: 'SymbolView' });

function withStanding(symbol: SymbolSpec) {
  return { ...symbol, available: symbol.volume_step > 0, trading: TRADING_MODES[symbol.trade_mode] ?? null };
}

// Parsing picks the view's own fields out of the wider record.
export function symbolSummaryView(symbol: SymbolSpec): z.infer<typeof SymbolSummaryView> {
  return SymbolSummaryView.parse(withStanding(symbol));
}

export function symbolView(symbol: SymbolSpec): z.infer<typeof SymbolView> {
  return SymbolView.parse({
    ...withStanding(symbol),
    pip_size: defaultPipSize(symbol),
    filling_modes: namesInMask(symbol.filling_mode, SYMBOL_FILLINGS),
    execution: EXECUTIONS[symbol.execution_mode] ?? null,
    order_types: namesInMask(symbol.order_mode, SYMBOL_ORDERS),
    expirations: namesInMask(symbol.expiration_mode, TIME_TYPES),
  } satisfies z.infer<typeof SymbolView>);
}

export const BrokerSymbolsView = z
  .object({
    names: z.array(z.string()).describe("The broker's names; with `names`, those of them that it has."),
    symbols: z.array(SymbolView).describe('With `names`: their specifications.'),
    missing: z.array(z.string()).describe('With `names`: those that the broker lacks.'),
  })
  .meta({ id: 'BrokerSymbols' });
export type BrokerSymbolsView = z.infer<typeof BrokerSymbolsView>;

export const TickView = z
  .object({
    symbol: z.string(),
    bid: z.number(),
    ask: z.number(),
    last: z.number(),
    volume: z.number(),
    flags: z.int(),
    time_msc: z.int().describe("Milliseconds on the broker's clock."),
    time_utc: IsoTime.nullable(),
  })
  .meta({ id: 'TickView' });

export function tickView(symbol: string, tick: Tick, clock: BrokerClock | null): z.infer<typeof TickView> {
  return { symbol, ...tick, time_utc: toIsoUtc(tick.time_msc, clock) };
}

export const CandleView = z
  .object({
    time: z.int().describe("Its opening, in seconds on the broker's clock."),
    time_utc: IsoTime.nullable(),
    trading_day: z.string().optional().describe('D1: its date at the broker. `time_utc` is often the evening before.'),
    first_day: z
      .string()
      .optional()
      .describe("W1 and MN1: the first date that it covers at the broker. A week's is a Sunday."),
    last_day: z.string().optional().describe('W1 and MN1: the last such date.'),
    open: z.number(),
    high: z.number(),
    low: z.number(),
    close: z.number(),
    tick_volume: z.number(),
    spread: z.number().describe('Points.'),
  })
  .meta({ id: 'CandleView' });

export function candleView(
  candle: Candle,
  timeframe: Timeframe,
  clock: BrokerClock | null,
): z.infer<typeof CandleView> {
  return { ...candle, time_utc: toIsoUtc(candle.time * 1000, clock), ...daysOf(timeframe, candle.time) };
}
