import { z } from 'zod';
import { IsoTime, count } from '../../platform/api/fields.js';
import { AccountsNamed, Coverage, gaps, othersOf, Period, TradeFilter } from '../record.dto.js';
import { TRADE_SOURCES } from '../strategy.js';

const MAX_ROWS = 10_000;

export const AccountPerformanceQuery = z.object({
  ...Period.shape,
  from: Period.shape.from.describe("An ISO time or date, or seconds on the broker's clock. Default: 30 days back."),
  ...TradeFilter.shape,
  limit: count(1, MAX_ROWS).default(MAX_ROWS).describe('Rows in each list.'),
  curves: z
    .preprocess((given) => (given === 'true' || given === 'false' ? given === 'true' : given), z.boolean())
    .optional()
    .describe("Adds each strategy's running net."),
});
export type AccountPerformanceQuery = z.infer<typeof AccountPerformanceQuery>;

export const PerformanceQuery = z.object({ ...AccountsNamed.shape, ...AccountPerformanceQuery.shape });
export type PerformanceQuery = z.infer<typeof PerformanceQuery>;

export const Results = z.object({
  net: z.number().describe('All that was booked, on trades that are still open too: profit + commission + swap + fee.'),
  trades: z.int().describe('Those that ended. The figures up to `profit_factor` are of their whole results.'),
  wins: z.int(),
  losses: z.int(),
  win_rate: z.number().nullable().describe('Percent.'),
  expectancy: z.number().nullable().describe("A trade's average result."),
  average_r: z.number().nullable().describe('Of the trades that had a stop.'),
  profit_factor: z.number().nullable().describe('Won over lost. Null without a loss.'),
  max_drawdown: z.number().describe('The deepest fall of the running `net` from a peak.'),
});
export type Results = z.infer<typeof Results>;

export const Costs = z.object({
  profit: z.number(),
  commission: z.number(),
  swap: z.number(),
  fee: z.number().describe('Includes charges, interest and dividends.'),
  dealt_lots: z.number().describe('Opening and closing deals together.'),
});
export type Costs = z.infer<typeof Costs>;

const Totals = Results.extend(Costs.shape);

export const Report = Totals.extend({
  ...Coverage.shape,
  transfers: z.number().describe('Deposits, withdrawals, credit and bonuses. Not part of `net`.'),
  open_profit: z
    .number()
    .nullable()
    .describe('What open positions stand at now. Not part of `net`. Null with a filter, or while a terminal is away.'),
  by_source: z.array(Totals.extend({ source: z.enum(TRADE_SOURCES) })),
  by_strategy: z.array(
    Results.extend({
      strategy: z.string(),
      name: z.string(),
      curve: z.array(z.object({ day: z.iso.date(), net: z.number() })).optional(),
    }),
  ),
  by_symbol: z.array(Totals.extend({ symbol: z.string() })),
  by_day: z.array(Results.extend({ day: z.iso.date() })).describe('Oldest first.'),
  by_hour: z.array(Results.extend({ hour: z.int() })).describe('By the hour in which a trade opened.'),
  cut: z
    .array(z.string())
    .optional()
    .describe('The lists that had more rows than `limit`. They keep the latest days, and the largest results.'),
}).meta({ id: 'PerformanceReport' });
export type Report = z.infer<typeof Report>;

export const PerformanceView = z
  .object({
    from_utc: IsoTime,
    to_utc: IsoTime,
    time_zone: z.string(),
    ...Report.shape,
    others: othersOf(Report),
    gaps,
  })
  .meta({ id: 'Performance' });
export type PerformanceView = z.infer<typeof PerformanceView>;
