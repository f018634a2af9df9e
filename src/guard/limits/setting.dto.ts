/** The calls that set limits, and their answers. */
import { z } from 'zod';
import { choice, line } from '../../platform/api/fields.js';
import { PHASES } from '../../trading/limits.js';
import { LimitFields, LimitsView } from './limits.dto.js';

const MAX_FURTHER_ACCOUNTS = 49;

type Nullish<Shape extends z.ZodRawShape> = { [Name in keyof Shape]: z.ZodNullable<z.ZodOptional<Shape[Name]>> };

function nullish<Shape extends z.ZodRawShape>(shape: Shape): Nullish<Shape> {
  const fields = Object.entries(shape).map(([name, field]) => [name, z.nullable(z.optional(field))]);
  return Object.fromEntries(fields) as Nullish<Shape>;
}

/** Beside a preset, a limit may be given in part. It is checked as a whole once the two are put together. */
function inPart<Shape extends z.ZodRawShape>(limit: z.ZodOptional<z.ZodObject<Shape, z.core.$strict>>) {
  return z
    .strictObject(nullish(limit.unwrap().shape))
    .describe(limit.description ?? '')
    .optional()
    .nullable();
}

const { shape } = LimitFields;

export const LimitChangeFields = z.object({
  ...nullish(shape),
  daily_loss: inPart(shape.daily_loss),
  max_drawdown: inPart(shape.max_drawdown),
  min_trading_days: inPart(shape.min_trading_days),
  best_day: inPart(shape.best_day),
});
export type LimitChanges = z.infer<typeof LimitChangeFields>;

export const LimitsPut = z.object({
  preset: line(64).optional().describe('Needs initial_balance. Fields beside it override it.'),
  phase: z
    .preprocess((given) => (typeof given === 'number' ? String(given) : given), choice(PHASES))
    .optional()
    .describe('Default: 1.'),
  also_accounts: z
    .array(line(200))
    .max(MAX_FURTHER_ACCOUNTS)
    .optional()
    .describe('More accounts to set. All change, or none.'),
  test: z.boolean().optional().describe('Only shows the floors.'),
  ...LimitChangeFields.shape,
});
export type LimitsPut = z.infer<typeof LimitsPut>;

export const LimitsPatch = LimitsPut.extend({
  expected: z
    .strictObject(nullish(shape))
    .optional()
    .describe('Limits as you last read them, with null for one that was not set. If one differs now, nothing changes.'),
});
export type LimitsPatch = z.infer<typeof LimitsPatch>;

const warnings = z.array(z.string()).describe('What the owner should know about these limits.');

const Floors = z.object({
  floor: z.number().describe('The equity at which the kill switch engages.'),
  breach_floor: z.number().describe("The rule's own floor, without the buffer."),
  left: z.number(),
});

export const LimitsPreview = z.object({
  currency: z.string(),
  balance: z.number(),
  equity: z.number(),
  gauges: z.object({ daily_loss: Floors.optional(), max_drawdown: Floors.optional() }),
  closes_now: z.array(z.string()).describe('The rules that would close positions as soon as they are set.'),
  history_fault: z
    .string()
    .optional()
    .describe("Why the account's history does not fit the challenge. It is in `warnings` too."),
});
export type LimitsPreview = z.infer<typeof LimitsPreview>;

export const LimitsReport = z
  .object({
    test: z.literal(true).optional().describe('Nothing was stored.'),
    accounts: z.array(
      z.object({
        account: z.string(),
        name: z.string(),
        limits: LimitsView,
        warnings,
        preview: LimitsPreview.nullable().optional().describe('In a test. Null if the account cannot be read now.'),
      }),
    ),
  })
  .meta({ id: 'LimitsReport', description: 'The answer to a call with `test` or `also_accounts`.' });
export type LimitsReport = z.infer<typeof LimitsReport>;

export const LimitsAnswer = z.union([LimitFields.extend({ warnings: warnings.optional() }), LimitsReport]);
export type LimitsAnswer = z.infer<typeof LimitsAnswer>;
