import { z } from 'zod';
import { BudgetFields } from '../../access/access.dto.js';
import { KillSwitchView } from '../../accounts/accounts.dto.js';
import { EVENT_IMPACTS } from '../../news/calendar.js';
import { choice, IsoTime, positiveUpTo, symbolName } from '../../platform/api/fields.js';
import { LOSS_RULES } from '../../trading/limits.js';
import type { Progress } from '../../trading/progress.js';
import { SIDES } from '../../trading/vocabulary.js';
import { LimitsView } from '../limits/limits.dto.js';

const stop = positiveUpTo(1e12).optional();

export const RiskQuery = z
  .object({
    symbol: symbolName.optional(),
    side: choice(SIDES).optional().describe('With symbol.'),
    sl: stop.describe('The stop as a price.'),
    sl_pips: stop.describe('Or in pips.'),
    sl_points: stop.describe('Or in points.'),
  })
  .superRefine(({ symbol, side, sl, sl_pips, sl_points }, context) => {
    const given = (fields: object) =>
      Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : name));
    const [asked] = given({ symbol, side, sl, sl_pips, sl_points });
    for (const [field, value] of Object.entries({ symbol, side }))
      if (asked && !value) context.addIssue({ code: 'custom', path: [field], message: `is required beside ${asked}` });
    if (given({ sl, sl_pips, sl_points }).length > 1)
      context.addIssue({ code: 'custom', message: 'Give only one of sl, sl_pips and sl_points' });
  });
export type RiskQuery = z.infer<typeof RiskQuery>;

export const EntryBar = z
  .object({
    reason: z.enum([
      'kill_switch',
      'entries_held',
      'trade_not_allowed',
      'blackouts',
      'trading_hours',
      'flatten_before_weekend',
      'news',
      'news_calendar',
      'daily_loss',
      'max_drawdown',
      'profit_target',
      'pause_after_losses',
      'unbounded_risk',
      'max_entries_per_day',
      'budget.max_entries_per_day',
      'budget.max_risk',
      'budget.max_daily_loss',
      'max_total_lots',
      'max_open_positions',
      'max_open_risk',
      'max_requests_per_day',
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
    breach_floor: z.number().optional().describe('The same without the buffer: the floor that a firm shows.'),
    currency: z.string().optional().describe('For a budget in money.'),
  })
  .meta({ id: 'Gauge' });

const LargestOrder = z.object({
  symbol: z.string(),
  side: z.enum(SIDES),
  price: z.number().describe('The quote at which this holds.'),
  sl: z.number().nullable(),
  lots: z.number().describe('The most that a market order passes with. 0 if none does.'),
  risk: z.number().nullable().describe('What it loses at the stop. Null without one.'),
  set_by: z.string().describe('What refuses a larger one: a rule, `margin`, `volume_max` or `broker`.'),
  message: z.string(),
  needs_approval: z.boolean().optional().describe('It would wait for a person.'),
});
export type LargestOrder = z.infer<typeof LargestOrder>;

const LargestTrade = z.object({
  risk: z.number().nullable().describe('The most that one new trade may lose at its stop. Null if no rule limits it.'),
  risk_set_by: z.string().nullable().describe('The rule, or the first reason why entries are barred.'),
  lots: z.number().nullable().describe('The most lots, on a symbol that is not held yet. Null if no rule limits them.'),
  lots_set_by: z.string().nullable(),
  order: LargestOrder.optional().describe('For the `symbol`, `side` and stop that were asked about.'),
});
export type LargestTrade = z.infer<typeof LargestTrade>;

const ProgressView = z.object({
  profit_target: z
    .object({ target: z.number(), profit: z.number(), left: z.number(), reached: z.boolean() })
    .optional()
    .describe('In closed profit, after costs.'),
  min_trading_days: z
    .object({ required: z.int(), done: z.int(), today_counts: z.boolean(), met: z.boolean() })
    .optional(),
  best_day: z
    .object({
      max_percent: z.number(),
      profit: z.number(),
      share_percent: z.number().nullable().describe('Null without a profit to share.'),
      met: z.boolean(),
      profit_needed: z.number().describe('What other days must add to meet the rule.'),
    })
    .optional(),
  pause_after_losses: z.object({ limit: z.int(), losses: z.int(), paused_until: IsoTime.nullable() }).optional(),
  next_step: z.string().optional().describe('Once the target is reached: what is still to do.'),
}) satisfies z.ZodType<Progress>;

const NewsStanding = z.object({
  next_event: z
    .object({
      title: z.string().describe('Text from outside.'),
      currency: z.string(),
      impact: z.enum(EVENT_IMPACTS),
      at: IsoTime,
      all_day: z.boolean().optional().describe('Only its day is known, which begins at `at`.'),
      window: z.object({ from: IsoTime, to: IsoTime }).nullable().describe('When a news rule bars entries for it.'),
    })
    .nullable(),
  calendar_is_current: z.boolean().describe('If not, a news rule bars every entry.'),
  calendar_until: IsoTime.nullable().describe('When it stops being current.'),
});
export type NewsStanding = z.infer<typeof NewsStanding>;

export const RiskStatus = z
  .object({
    summary: z.string().describe('What matters most, in plain sentences.'),
    equity: z.number(),
    balance: z.number(),
    largest_trade: LargestTrade,
    progress: ProgressView.nullable().optional().describe('Only with such a rule. Null while it cannot be measured.'),
    at_reset: z
      .object({ at: IsoTime, rule: z.enum(LOSS_RULES), floor: z.number(), breach_floor: z.number(), left: z.number() })
      .optional()
      .describe("The highest floor if the day ended with the present figures. Only if that is above today's."),
    news: NewsStanding.optional().describe('Only with a news rule, or an event of high impact ahead.'),
    warnings: z.array(z.string()).optional().describe('What lies ahead, or is still to do. They are in `summary` too.'),
    caveats: z.array(z.string()).optional().describe('What the figures could not take into account.'),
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
