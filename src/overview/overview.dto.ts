import { z } from 'zod';
import { rangeEnd, rangeStart } from '../market/market.dto.js';
import { IsoTime, count } from '../platform/api/fields.js';
import { PerformanceTotals } from './performance.js';

export const Period = z.object({
  from: rangeStart
    .optional()
    .describe("An ISO time or date, or seconds on the broker's clock. Default: 30 days before `to`."),
  to: rangeEnd.optional().describe('The same forms; a date includes its whole day (UTC). Default: now.'),
});
export type Period = z.infer<typeof Period>;

export const PerformanceView = PerformanceTotals.extend({
  currency: z.string(),
  from_utc: IsoTime.nullable(),
  to_utc: IsoTime.nullable(),
  transfers: z.number().describe('Deposits, withdrawals, credit and bonuses. Not part of `net`.'),
  open_profit: z.number().describe('What open positions stand at now. Not part of `net`.'),
  by_symbol: z.array(PerformanceTotals.extend({ symbol: z.string() })),
  by_source: z.array(PerformanceTotals.extend({ source: z.string() })),
}).meta({ id: 'Performance' });
export type PerformanceView = z.infer<typeof PerformanceView>;

export const EquityQuery = z.object({
  days: count(1, 400).default(1).describe('How far back. Up to 2 gives a point a minute, more gives one an hour.'),
});
export type EquityQuery = z.infer<typeof EquityQuery>;

export const EquityCurve = z
  .object({
    step_s: z.int(),
    points: z
      .array(z.object({ at: IsoTime, balance: z.number(), equity: z.number() }))
      .describe(
        'The oldest first: how the period began, each change, and the present while the terminal is connected.',
      ),
  })
  .meta({ id: 'EquityCurve' });
export type EquityCurve = z.infer<typeof EquityCurve>;
