import { IANAZone } from 'luxon';
import { z } from 'zod';
import { BudgetFields } from '../access/access.dto.js';
import { KillSwitchView } from '../accounts/accounts.dto.js';
import { AccountRequestView } from '../orders/requests/request.views.js';
import { choice, IsoTime, line } from '../platform/api/fields.js';
import { readIsoTimeMs } from '../platform/api/iso-time.js';
import { BASES, WEEKDAYS, type Limits, type Money } from '../trading/limits.js';
import { ORDER_TYPES } from '../trading/vocabulary.js';

const lots = z.number().positive().max(1e6);
const amount = z.number().positive().max(1e12);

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

export const LimitFields = z.object({
  max_lots_per_order: lots.optional().describe('The largest entry.'),
  max_lots_per_symbol: lots.optional().describe('Counted as max_total_lots is.'),
  max_total_lots: lots.optional().describe('Positions, pending orders and unresolved entries together.'),
  max_open_positions: z.int().min(1).max(100_000).optional().describe('A pending order counts as one.'),
  allowed_symbols: z.array(line(64)).min(1).max(200).optional().describe("The broker's exact names."),
  require_stop: z.boolean().optional().describe('Every entry needs a stop loss, and none can be removed.'),
  default_stop: z
    .strictObject(money('the lower of balance and equity'))
    .refine(...isOneOfTwo)
    .optional()
    .describe('An entry without a stop loss gets one at which it loses this much.'),
  max_risk_per_trade: z
    .strictObject(money('the lower of balance and equity'))
    .refine(...isOneOfTwo)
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
  blackouts: z
    .array(
      z.strictObject({ from: instant, to: instant }).refine(({ from, to }) => from < to, 'must end after it begins'),
    )
    .max(100)
    .optional()
    .describe('When they are not. ISO times with an offset.'),
  flatten_before_weekend: timeOfDay.optional().describe('The HH:MM on Friday at which everything is closed.'),
  daily_loss: z
    .strictObject({
      ...money("the day's opening figure"),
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
      trailing: z.boolean().optional().describe('Measured from the highest equity, not from the start.'),
      from_balance: amount.optional().describe('The starting balance. Default: the balance when this limit is set.'),
      buffer_percent,
    })
    .refine(...isOneOfTwo)
    .optional()
    .describe('The same for the total loss.'),
  reset_time: timeOfDay.optional().describe('When a day begins. Default: 00:00.'),
  zone: line(64)
    .refine((zone) => IANAZone.isValidZone(zone), 'must be a zone such as Europe/Prague')
    .optional()
    .describe('For every time of day here. Default: UTC.'),
}) satisfies z.ZodType<Limits>;

export const LimitsView = LimitFields.meta({ id: 'Limits' });

type Removable<Shape> = { [Name in keyof Shape]: Shape[Name] extends z.ZodType ? z.ZodNullable<Shape[Name]> : never };
export const LimitChangeFields = z.object(
  Object.fromEntries(Object.entries(LimitFields.shape).map(([name, field]) => [name, field.nullable()])) as Removable<
    typeof LimitFields.shape
  >,
);

export const LimitsPatch = LimitChangeFields.extend({
  expected: z
    .strictObject(LimitChangeFields.shape)
    .optional()
    .describe('Limits as you last read them, with null for one that was not set. If one differs now, nothing changes.'),
});
export type LimitsPatch = z.infer<typeof LimitsPatch>;

export const EntryBar = z
  .object({
    reason: z.enum([
      'kill_switch',
      'entries_held',
      'trade_not_allowed',
      'blackouts',
      'trading_hours',
      'flatten_before_weekend',
      'daily_loss',
      'max_drawdown',
      'unbounded_risk',
      'max_entries_per_day',
      'budget.max_entries_per_day',
      'budget.max_risk',
      'budget.max_daily_loss',
      'max_total_lots',
      'max_open_positions',
    ]),
    message: z.string(),
    until: IsoTime.nullable().describe('When it ends by itself, if that is known.'),
  })
  .meta({ id: 'EntryBar' });
export type EntryBar = z.infer<typeof EntryBar>;

const Gauge = z
  .object({
    limit: z.number(),
    used: z.number(),
    left: z.number(),
    floor: z.number().optional().describe('For a loss limit: the equity at which the kill switch engages.'),
    currency: z.string().optional().describe('For a budget in money.'),
  })
  .meta({ id: 'Gauge' });
export type LossGauge = Required<Omit<z.infer<typeof Gauge>, 'currency'>>;

export const RiskStatus = z
  .object({
    limits: LimitsView,
    budget: BudgetFields.nullable().describe("The calling credential's own."),
    currency: z.string(),
    gauges: z.record(z.string(), Gauge).describe("By rule. A loss limit's is in money, less its buffer."),
    open_risk: z
      .number()
      .nullable()
      .describe(
        'What is lost if every stop is hit. It counts against the loss limits. Null, for no bound, while anything has no stop.',
      ),
    lots_by_symbol: z.array(z.object({ symbol: z.string(), lots: z.number() })),
    day_ends_at: IsoTime,
    closed_by: z.string().nullable().describe('The rule that bars every entry at this time.'),
    entries_barred_by: z.array(EntryBar).describe('Each reason why no entry can be made now, whatever its size.'),
    kill_switch: KillSwitchView,
  })
  .meta({ id: 'RiskStatus' });
export type RiskStatus = z.infer<typeof RiskStatus>;

const Terms = z.object({ price: z.number(), stoplimit: z.number(), sl: z.number(), tp: z.number() });

export const WaitingInstruction = z
  .object({
    instruction: z.string().describe('For get_instruction, which has its lots and its loss on each account.'),
    accounts: z.array(z.string()),
    message: z.string(),
    approval_url: z.string(),
    created_at: IsoTime,
  })
  .meta({ id: 'WaitingInstruction' });
export type WaitingInstruction = z.infer<typeof WaitingInstruction>;

export const ApprovalView = z
  .object({
    request: AccountRequestView,
    asked_by: z.string().describe("The key's or the app's name."),
    expires_at: IsoTime,
    price_then: z.number(),
    price_now: z.number().nullable(),
    risk: z
      .number()
      .nullable()
      .describe(
        'What is lost at its stop, with a netted position that it adds to. Null without one, or without a price.',
      ),
    currency: z.string().nullable(),
    change: z
      .object({
        of: z.enum(['order', 'position']),
        type: z.enum(ORDER_TYPES),
        volume: z.number(),
        before: Terms,
        after: Terms,
      })
      .nullable()
      .describe('For a change to a pending order or to the stop of a position. Null for a new order.'),
  })
  .meta({ id: 'Approval' });
export type ApprovalView = z.infer<typeof ApprovalView>;
