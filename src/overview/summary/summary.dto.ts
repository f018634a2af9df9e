/** How everything stands, in as few words as a model needs to act on it. What is not set or is empty is left out. */
import { z } from 'zod';
import { BudgetFields } from '../../access/access.dto.js';
import { MAX_NAME_LENGTH } from '../../accounts/unique-names.js';
import { PulledView } from '../../market/trade.views.js';
import { IsoTime, WireTicket, count, line, paging } from '../../platform/api/fields.js';
import { ACCOUNT_MODES, ORDER_TYPES } from '../../trading/vocabulary.js';
import { AttentionItem } from '../attention/attention.dto.js';
import { Day } from '../standings.dto.js';

export const SummaryQuery = z.object({
  account: line(MAX_NAME_LENGTH).optional().describe('Only this one, by name or id.'),
  after: paging.before,
  limit: count(1, 50).default(20).describe('Accounts on a page.'),
});
export type SummaryQuery = z.infer<typeof SummaryQuery>;

const held = {
  ticket: WireTicket,
  symbol: z.string(),
  lots: z.number(),
  sl: z.number().nullable(),
  tp: z.number().nullable(),
};

const PositionSummary = z.object({
  ...held,
  side: z.enum(['buy', 'sell']),
  entry: z.number(),
  price: z.number(),
  profit: z.number(),
  plan: z.string().optional().describe('Its exit plan, in words.'),
});
export type PositionSummary = z.infer<typeof PositionSummary>;

const OrderSummary = z.object({
  ...held,
  type: z.enum(ORDER_TYPES).nullable(),
  price: z.number(),
  plan: PositionSummary.shape.plan,
  pulled: PulledView.optional(),
});
export type OrderSummary = z.infer<typeof OrderSummary>;

const TriggerSummary = z.object({ id: z.string(), summary: z.string(), group: z.string().optional() });

const BudgetSummary = z.object({
  workspace: z.string(),
  limits: BudgetFields,
  left: z.record(z.string(), z.number()).nullable().describe('By limit. Null if it could not be measured in time.'),
  entries_barred_by: z.array(z.string()).optional(),
});
export type BudgetSummary = z.infer<typeof BudgetSummary>;

export const AccountSummary = z
  .object({
    id: z.string(),
    name: z.string(),
    money: z.enum(['paper', ...ACCOUNT_MODES, 'unknown']).describe('`real` is real money, and `unknown` may be.'),
    stale: z.string().optional().describe('Why its figures are not those of now.'),
    as_of: IsoTime.optional().describe('With `stale`: when the balance and equity were read.'),
    currency: z.string().nullable(),
    balance: z.number().nullable(),
    equity: z.number().nullable(),
    open_profit: z.number().nullable(),
    day: Day.omit({ began_at: true }).nullable(),
    open_risk: z
      .union([z.number(), z.literal('unlimited')])
      .nullable()
      .describe('What equity would lose from now if every stop were hit.'),
    guard: z.string().optional().describe('Left out while its loss limits are being watched.'),
    limits: z.record(z.string(), z.number()).optional().describe('The size of each limit in `room`.'),
    room: z.record(z.string(), z.number()).optional().describe('What is left of each limit.'),
    entries_barred_by: z.array(z.string()).optional(),
    warnings: z.array(z.string()).optional(),
    positions: z.array(PositionSummary).nullable().describe('The newest last. Null while they are not known.'),
    orders: z.array(OrderSummary).nullable(),
    triggers: z.array(TriggerSummary).describe('Those that are waiting.'),
    not_shown: z
      .object({ positions: z.int(), orders: z.int(), triggers: z.int() })
      .partial()
      .optional()
      .describe('How many were left out to keep the answer small.'),
  })
  .meta({ id: 'AccountSummary' });
export type AccountSummary = z.infer<typeof AccountSummary>;

export const Summary = z
  .object({
    now: IsoTime,
    weekday: z.string().describe('In UTC.'),
    attention: z.array(
      AttentionItem.pick({ severity: true, title: true, message: true, at: true }).extend({
        account: z.string().optional(),
        times: z.int().optional(),
      }),
    ),
    attention_not_shown: z.int().optional(),
    budgets: z.array(BudgetSummary).optional().describe("The caller's own, over all accounts of a workspace."),
    accounts: z.array(AccountSummary),
    next: z.string().nullable().describe('Pass it as `after` for more accounts.'),
  })
  .meta({ id: 'Summary' });
export type Summary = z.infer<typeof Summary>;
