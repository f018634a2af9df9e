import { z } from 'zod';
import { MAX_NAME_LENGTH } from '../../accounts/unique-names.js';
import { DEFAULT_MAX_LOTS, type TradeSettings } from '../../execution/instructions/settings.js';
import { WireTicket, choice, line, ticket, wireTicket } from '../../platform/api/fields.js';
import { SIZE_KINDS } from '../../trading/sizing.js';
import type { Target } from './hook.entity.js';

const MAX_ALLOWED_SYMBOLS = 50;
const MAX_RISK_PERCENT = 100;

const amount = z.number().positive().max(1e9);

const size = z
  .strictObject({
    kind: choice(['default', ...SIZE_KINDS]).describe("`default` is the symbol's minimum. A risk needs a stop."),
    value: amount.optional().describe("Lots, percent, or money in the account's currency."),
  })
  .transform(({ kind, value }, context): NonNullable<TradeSettings['size']> => {
    const refuse = (message: string) => {
      context.addIssue({ code: 'custom', path: ['value'], message });
      return z.NEVER;
    };
    if (kind === 'default') return value === undefined ? { kind } : refuse('does not go with the kind default');
    if (value === undefined) return refuse('is required');
    if (kind === 'risk_percent' && value > MAX_RISK_PERCENT) return refuse(`must be at most ${MAX_RISK_PERCENT}`);
    return { kind, value };
  });

const Settings = z.strictObject({
  size: size.nullish().describe("For an alert that states no size. Default: the symbol's minimum."),
  multiplier: amount
    .nullish()
    .describe("Scales every size, the alert's own too, and a close's portion in lots. Default 1."),
  maxLots: amount.nullish().describe(`A larger entry is refused. Default ${DEFAULT_MAX_LOTS}.`),
  lotsPerContract: amount.nullish().describe("Turns a strategy's contracts into lots."),
  magic: ticket.nullish().describe('The MT5 magic number of its orders.'),
  slippage: z
    .int()
    .min(0)
    .max(2 ** 31 - 1)
    .nullish()
    .describe('Points, for an alert that states none.'),
  symbols: z
    .array(line(64))
    .min(1)
    .max(MAX_ALLOWED_SYMBOLS)
    .nullish()
    .describe("The only symbols to open, by TradingView's or the broker's name."),
});

const shortName = z
  .string()
  .trim()
  .max(32)
  .refine((name) => /^[\p{L}\p{M}\p{N} ._-]*$/u.test(name), 'must have only letters, digits, spaces and . _ -')
  .refine((name) => !/^acc_/i.test(name), 'must not start with acc_, as account ids do');

export const targetName = line(MAX_NAME_LENGTH).describe('Its name, id or short name.');

export const NewTarget = z.strictObject({
  account: line(MAX_NAME_LENGTH).describe("Its name or id, in the hook's workspace."),
  shortName: shortName.nullish().describe("What an alert's `accounts` can call it. Empty for none."),
  enabled: z.boolean().optional().describe('If false, it opens nothing but still obeys exits.'),
  settings: Settings.optional().describe('How this account trades the alerts.'),
});
export type NewTarget = z.infer<typeof NewTarget>;

export const TargetUpdate = NewTarget.extend({
  account: targetName,
  settings: Settings.optional().describe('As in add_hook_target. Those left out stay, and null removes one.'),
});
export type TargetUpdate = z.infer<typeof TargetUpdate>;

export const OneTarget = z.object({ account: targetName });
export type OneTarget = z.infer<typeof OneTarget>;

export const TargetView = z
  .object({
    account: z.string(),
    shortName: z.string().nullable(),
    enabled: z.boolean(),
    settings: z
      .object({
        size: z.object({ kind: z.enum(['default', ...SIZE_KINDS]), value: z.number().optional() }),
        multiplier: z.number(),
        maxLots: z.number(),
        lotsPerContract: z.number(),
        magic: WireTicket,
        slippage: z.int(),
        symbols: z.array(z.string()),
      })
      .partial(),
  })
  .meta({ id: 'HookTarget' });

export function targetView({ settings: { magic, ...settings }, ...target }: Target): z.infer<typeof TargetView> {
  return { ...target, settings: { ...settings, ...(magic !== undefined && { magic: wireTicket(magic) }) } };
}
