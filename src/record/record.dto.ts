/** What all questions to the record have in common. */
import { IANAZone } from 'luxon';
import { z } from 'zod';
import { rangeEnd, rangeStart } from '../market/market.dto.js';
import { choice, line } from '../platform/api/fields.js';
import { MONEY_KINDS } from './money-kind.js';
import { TRADE_SOURCES } from './strategy.js';

export const MAX_ACCOUNTS_READ = 500;

export const AccountsNamed = z.object({
  account: line(200).optional().describe('Name or id. Default: all.'),
  accounts: z
    .preprocess(
      (given) => (typeof given === 'string' ? [given] : given),
      z.array(line(200)).min(1).max(MAX_ACCOUNTS_READ),
    )
    .optional()
    .describe('Or several.'),
});
export type AccountsNamed = z.infer<typeof AccountsNamed>;

export const Period = z.object({
  from: rangeStart.optional().describe("An ISO time or date, or seconds on the broker's clock."),
  to: rangeEnd.optional().describe('As `from`, and included.'),
  time_zone: line(64)
    .refine((zone) => IANAZone.isValidZone(zone), 'must be a zone such as Europe/Prague')
    .default('UTC')
    .describe('Of dates, days and hours.'),
});
export type Period = z.infer<typeof Period>;

export const TradeFilter = z.object({
  symbol: line(64).toUpperCase().optional().describe("The broker's name."),
  source: choice(TRADE_SOURCES).optional().describe('Who opened it.'),
  strategy: line(200).optional().describe('Its name or its `strategy`.'),
});
export type TradeFilter = z.infer<typeof TradeFilter>;

/** The accounts that a report adds up, and the money that they share. */
export const Coverage = z.object({
  currency: z.string().nullable().describe('Null if no account has been recorded yet.'),
  money: z.enum(MONEY_KINDS).nullable(),
  accounts: z.array(z.object({ id: z.string(), name: z.string() })).describe('Those that it covers.'),
});
export type Coverage = z.infer<typeof Coverage>;

export const othersOf = <Report extends z.ZodType>(report: Report) =>
  z.array(report).describe('The accounts in other currencies, or with other money. None is added to this one.');

export const Gap = z
  .object({
    account: z.string(),
    reason: z.enum(['offline', 'reading_history', 'unexplained']),
    message: z.string(),
  })
  .meta({ id: 'RecordGap' });
export type Gap = z.infer<typeof Gap>;

export const gaps = z.array(Gap).optional().describe('Why some trades may be missing. Left out when none are.');
