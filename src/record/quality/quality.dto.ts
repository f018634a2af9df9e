import { z } from 'zod';
import { IsoTime, WireTicket, count } from '../../platform/api/fields.js';
import { SIDES } from '../../trading/vocabulary.js';
import { AccountsNamed, Coverage, gaps, othersOf, Period, TradeFilter } from '../record.dto.js';
import { ExecutionView } from '../trades/trade.dto.js';

const MAX_ROWS = 1000;

export const QualityQuery = z.object({
  ...AccountsNamed.shape,
  from: Period.shape.from.describe('An ISO time or date. Default: 30 days back.'),
  to: Period.shape.to,
  time_zone: Period.shape.time_zone.describe('Of dates.'),
  symbol: TradeFilter.shape.symbol,
  strategy: TradeFilter.shape.strategy,
  limit: count(1, MAX_ROWS).default(MAX_ROWS).describe('Rows in each list.'),
});
export type QualityQuery = z.infer<typeof QualityQuery>;

const Delay = z
  .object({ count: z.int(), median: z.number(), p95: z.number() })
  .describe('In milliseconds.')
  .meta({ id: 'DelayFigures' });
export type Delay = z.infer<typeof Delay>;

const Slippage = z
  .object({
    count: z.int(),
    worse: z.int().describe('The orders that were filled at a worse price.'),
    better: z.int(),
    points: z
      .object({ average: z.number(), median: z.number(), p95: z.number() })
      .nullable()
      .describe('Above 0 is worse. Null for several symbols, whose points differ.'),
    money: z.number().nullable().describe('What it cost in all. Below 0, it was a gain.'),
    unpriced: z.int().optional().describe('The orders that `money` lacks, since the terminal could not price them.'),
  })
  .meta({ id: 'SlippageFigures' });
export type Slippage = z.infer<typeof Slippage>;

/** What no order has a measurement of is left out. */
export const QualityFigures = z.object({
  orders: z.int().describe('An order counts once, however many deals filled it.'),
  signal_to_arrival_ms: Delay.optional(),
  arrival_to_send_ms: Delay.optional(),
  send_to_answer_ms: Delay.optional(),
  against_signal: Slippage.optional(),
  against_quote: Slippage.optional(),
  against_level: Slippage.optional(),
});
export type QualityFigures = z.infer<typeof QualityFigures>;

export const NotableFill = z
  .object({
    trade: z.string(),
    account: z.string(),
    account_name: z.string(),
    order: WireTicket,
    at: IsoTime,
    symbol: z.string(),
    side: z.enum(SIDES).describe('Of the order, so a sell may close a long.'),
    lots: z.number(),
    price: z.number(),
    name: z.string().describe('Its strategy, for a person.'),
    execution: ExecutionView,
  })
  .meta({ id: 'NotableFill' });
export type NotableFill = z.infer<typeof NotableFill>;

export const QualityReport = QualityFigures.extend({
  ...Coverage.shape,
  by_broker: z.array(QualityFigures.extend({ broker: z.string().describe("The account's server.") })),
  by_symbol: z
    .array(QualityFigures.extend({ symbol: z.string(), point: z.number().nullable() }))
    .describe('A symbol that brokers quote with different digits has a row for each point.'),
  by_strategy: z
    .array(QualityFigures.extend({ strategy: z.string(), name: z.string() }))
    .describe("By who sent the order. A stop loss or a take profit counts for its trade's strategy."),
  worst: z
    .array(NotableFill)
    .describe('Those whose slippage cost most: against the signal, or else the level or quote.'),
  slowest: z.array(NotableFill).describe('By the three delays together.'),
  cut: z.array(z.string()).optional().describe('The lists that had more rows than `limit`. They keep the busiest.'),
}).meta({ id: 'ExecutionReport' });
export type QualityReport = z.infer<typeof QualityReport>;

export const QualityView = z
  .object({
    from_utc: IsoTime,
    to_utc: IsoTime,
    period_cut: z.string().optional().describe('Says that the period had too many fills, and so `from_utc` is later.'),
    ...QualityReport.shape,
    others: othersOf(QualityReport),
    gaps,
  })
  .meta({ id: 'ExecutionQuality' });
export type QualityView = z.infer<typeof QualityView>;
