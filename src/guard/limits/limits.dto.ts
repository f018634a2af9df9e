import { IANAZone } from 'luxon';
import { z } from 'zod';
import { choice, line } from '../../platform/api/fields.js';
import { readIsoTimeMs } from '../../platform/api/iso-time.js';
import {
  BASES,
  BEST_DAY_OF,
  DAILY_LOSS_OF,
  IMPACTS,
  MANUAL_ACTIONS,
  ON_PAYOUT,
  PHASES,
  TRAILS,
  WEEKDAYS,
  WINDOW_ACTIONS,
  type Limits,
  type Money,
} from '../../trading/limits.js';

const MAX_SYMBOLS = 200;

const lots = z.number().positive().max(1e6);
const amount = z.number().positive().max(1e12);

const date = z.string().regex(/^\d{4}-\d\d-\d\d$/, 'must be a date such as 2027-01-08');

const timeOfDay = z
  .string()
  .trim()
  .regex(/^(([01]?\d|2[0-3])[:.][0-5]\d|24[:.]00)$/, 'must be a time on the 24-hour clock, such as 17:00')
  .overwrite((typed) => typed.replace('.', ':').padStart(5, '0'));

/** Beside `zone`, a time without an offset could be meant either way. */
const instant = z
  .string()
  .trim()
  .refine((text) => /\d:\d.*(z|[+-]\d\d:?\d\d)$/i.test(text) && readIsoTimeMs(text, 'start') !== undefined, {
    error: 'must be an ISO time with its offset, such as 2027-01-08T13:25:00Z',
    abort: true,
  })
  .overwrite((text) => new Date(readIsoTimeMs(text, 'start') ?? 0).toISOString());

const money = (of: string) => ({
  percent: z.number().positive().max(100).optional().describe(`Of ${of}.`),
  amount: amount.optional().describe('Money, in place of percent.'),
});
const isOneOfTwo = [
  ({ percent, amount }: Money) => (percent === undefined) !== (amount === undefined),
  'takes either percent or amount',
] as const;
const buffer_percent = z.number().min(0).max(90).optional().describe('Engages this share of the limit early.');
const moneyOf = (of: string) => z.strictObject(money(of)).refine(...isOneOfTwo);
const action = choice(WINDOW_ACTIONS).optional();
const minutes = z.int().min(0).max(1440);

/** A tool's schema has one type for each field, and no object with free keys. Those come from a model as JSON text. */
function orJson<Field extends z.ZodType>(field: Field) {
  return z.preprocess((given) => {
    try {
      return typeof given === 'string' ? (JSON.parse(given) as unknown) : given;
    } catch {
      return given;
    }
  }, field);
}

export const LimitFields = z.object({
  max_lots_per_order: lots.optional().describe('The largest entry.'),
  max_lots_per_symbol: lots.optional().describe('Counted as max_total_lots is.'),
  max_total_lots: lots.optional().describe('Positions, pending orders and unresolved entries together.'),
  max_open_positions: z.int().min(1).max(100_000).optional().describe('A pending order counts as one.'),
  allowed_symbols: z.array(line(64)).min(1).max(MAX_SYMBOLS).optional().describe("The broker's exact names."),
  require_stop: z.boolean().optional().describe('Every entry needs a stop loss, and none can be removed.'),
  default_stop: moneyOf('the lower of balance and equity')
    .optional()
    .describe('An entry without a stop loss gets one at which it loses this much, as in max_risk_per_trade.'),
  max_risk_per_trade: moneyOf('the lower of balance and equity')
    .optional()
    .describe('The loss at the stop, so it needs one.'),
  max_spread_points: z.int().min(0).max(1e9).optional().describe('For market orders.'),
  max_entries_per_day: z.int().min(1).max(1e6).optional().describe('New orders that the broker did not reject.'),
  trading_hours: z
    .array(z.strictObject({ days: z.array(choice(WEEKDAYS)).min(1).max(7), from: timeOfDay, to: timeOfDay }))
    .min(1)
    .max(20)
    .optional()
    .describe('When entries are allowed, as HH:MM. A `to` that is not after `from` is on the next day.'),
  outside_hours: action.describe('Default: pull_orders, which takes pending orders off and puts them back.'),
  blackouts: z
    .array(
      z
        .strictObject({ from: instant, to: instant, action })
        .refine(({ from, to }) => from < to, 'must end after it begins'),
    )
    .max(100)
    .optional()
    .describe('When entries are barred. ISO times with an offset.'),
  flatten_before_weekend: timeOfDay.optional().describe('The HH:MM on Friday at which everything is closed.'),
  news: z
    .array(z.strictObject({ impact: choice(IMPACTS), minutes_before: minutes, minutes_after: minutes, action }))
    .min(1)
    .max(5)
    .optional()
    .describe("Around events of at least this impact, on a symbol's currencies."),
  symbol_currencies: orJson(
    z
      .record(line(64), z.array(z.string().trim().toUpperCase().length(3, 'must be a code such as USD')).max(10))
      .refine((bySymbol) => Object.keys(bySymbol).length <= MAX_SYMBOLS, `must have at most ${MAX_SYMBOLS} symbols`),
  )
    .optional()
    .describe('For news, as JSON: {"DE40":["EUR"]}.'),
  max_open_risk: moneyOf('the lower of balance and equity')
    .optional()
    .describe('As max_risk_per_trade, for all stops together.'),
  no_opposite_positions: z.boolean().optional().describe('No entry against a position or an order.'),
  pause_after_losses: z
    .strictObject({ losses: z.int().min(1).max(100), minutes: z.int().min(1).max(10_080).optional() })
    .optional()
    .describe('After so many in a row. Without minutes, until the next day.'),
  min_hold_seconds: z.int().min(1).max(86_400).optional().describe('Before an exit plan takes profit.'),
  max_requests_per_day: z.int().min(10).max(1e6).optional().describe('To the broker. Exits always pass.'),
  on_manual_breach: choice(MANUAL_ACTIONS).optional().describe('For a trade made in MT5 that breaks a limit.'),
  copy_in: z.boolean().optional().describe('False: it follows a copier only once a person confirms.'),
  copy_out: z.boolean().optional().describe('The same for leading one.'),
  initial_balance: amount.optional().describe("The challenge's size. With it, limits start from the history."),
  started_at: instant.optional().describe('When the challenge began. Default: with the account.'),
  daily_loss: z
    .strictObject({
      ...money("the day's opening figure"),
      of: choice(DAILY_LOSS_OF).optional().describe('With initial, percent is of initial_balance.'),
      basis: choice(BASES).optional().describe("The day's opening balance, its equity or, by default, the higher."),
      buffer_percent,
      lift_at_reset: z.boolean().optional().describe('The kill switch lifts itself when the next day begins.'),
    })
    .refine(...isOneOfTwo)
    .optional()
    .describe('Reaching it closes everything, and locks the kill switch. Under it every entry needs a stop loss.'),
  max_drawdown: z
    .strictObject({
      ...money('the starting balance'),
      trailing: orJson(z.union([z.boolean(), choice(TRAILS)], `must be true, false or one of ${TRAILS.join(', ')}`))
        .optional()
        .describe('From the highest equity (or true), balance or day_end_balance.'),
      lock_at_initial: z.boolean().optional().describe('The floor trails no higher than the starting balance.'),
      on_payout: choice(ON_PAYOUT)
        .optional()
        .describe('The floor stays, starts again, or goes to the starting balance.'),
      highest: amount.optional().describe('The peak that the firm shows, since history has no equity.'),
      from_balance: amount.optional().describe('The starting balance. Default: the balance when this limit is set.'),
      buffer_percent,
    })
    .refine(...isOneOfTwo)
    .optional()
    .describe('The same for the total loss.'),
  profit_target: moneyOf('initial_balance').optional().describe('Closed profit at which entries stop.'),
  min_trading_days: z
    .strictObject({ days: z.int().min(1).max(365), min_profit: moneyOf('initial_balance').optional() })
    .optional()
    .describe('Days with an opening or, given min_profit (as profit_target), with that profit.'),
  best_day: z
    .strictObject({ percent: z.number().positive().max(100), of: choice(BEST_DAY_OF).optional() })
    .optional()
    .describe("The best day's largest share of the profit."),
  from_preset: z
    .strictObject({ id: line(64), name: line(80), phase: choice(PHASES), as_of: date })
    .optional()
    .describe('Only a label.'),
  reset_time: timeOfDay.optional().describe('When a day begins. Default: 00:00.'),
  zone: line(64)
    .refine((zone) => IANAZone.isValidZone(zone), 'must be a zone such as Europe/Prague')
    .optional()
    .describe('For every time of day here. Default: UTC.'),
}) satisfies z.ZodType<Limits>;

export const LimitsView = LimitFields.meta({ id: 'Limits' });
