import { z } from 'zod';
import { choice, symbolName } from '../platform/api/fields.js';
import { SIDES } from '../trading/vocabulary.js';

const amount = z.number().positive().max(1e12).optional();
const exactlyOne = (...given: unknown[]) => given.filter((value) => value !== undefined).length === 1;

export const SizeOrder = z
  .object({
    symbol: symbolName,
    side: choice(SIDES).describe('Of the position to be opened.'),
    risk_percent: z.number().positive().max(100).optional().describe('Of the lower of balance and equity: 1 is 1%.'),
    risk_amount: amount.describe("In the account's currency. Give this or risk_percent."),
    sl: amount.describe('The stop as a price. Give this, sl_pips or sl_points.'),
    sl_pips: amount.describe("The stop's distance, in pips."),
    sl_points: amount.describe('The same in points.'),
    price: amount.describe('The entry price of a pending order. Default: the current quote.'),
    commission_per_lot: z
      .number()
      .min(0)
      .max(1e6)
      .optional()
      .describe("In and out, counted as risk. Default: as in the account's history."),
  })
  .refine(
    (asked) => exactlyOne(asked.risk_percent, asked.risk_amount),
    'Give exactly one of risk_percent and risk_amount',
  )
  .refine(
    (asked) => exactlyOne(asked.sl, asked.sl_pips, asked.sl_points),
    'Give exactly one of sl, sl_pips and sl_points',
  );
export type SizeOrder = z.infer<typeof SizeOrder>;

export const SizeView = z
  .object({
    symbol: z.string(),
    side: z.enum(SIDES),
    volume: z.number().describe('Lots, rounded down to the volume step.'),
    price: z.number(),
    sl: z.number(),
    pip_size: z.number(),
    currency: z.string(),
    risk_asked: z.number(),
    risk: z.number().describe('What this volume loses if the stop fills at its price.'),
    loss_per_lot: z.number(),
    commission_per_lot: z.number().describe('The part of loss_per_lot that is commission.'),
    margin: z.number().nullable(),
    margin_free: z.number(),
    calculation: z.string(),
    warnings: z.array(z.string()),
  })
  .meta({ id: 'SizeView' });
export type SizeView = z.infer<typeof SizeView>;
