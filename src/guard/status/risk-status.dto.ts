import { z } from 'zod';
import { BudgetFields } from '../../access/access.dto.js';
import { KillSwitchView } from '../../accounts/accounts.dto.js';
import { IsoTime } from '../../platform/api/fields.js';
import { LimitsView } from '../limits/limits.dto.js';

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
    breach_floor: z.number().optional().describe('The same without the buffer: the floor that a firm shows.'),
    currency: z.string().optional().describe('For a budget in money.'),
  })
  .meta({ id: 'Gauge' });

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
