import { z } from 'zod';
import { choice, positiveUpTo, symbolName } from '../platform/api/fields.js';
import { SIDES } from '../trading/vocabulary.js';

export const ProfitQuery = z.object({
  symbol: symbolName,
  side: choice(SIDES).nonoptional().describe('Of the position.'),
  volume: positiveUpTo(1e9).describe('Lots.'),
  price_open: positiveUpTo(1e12),
  price_close: positiveUpTo(1e12),
});
export type ProfitQuery = z.infer<typeof ProfitQuery>;

export const ProfitView = z
  .object({
    profit: z.number().nullable().describe("From the price's move alone. Null if the terminal cannot work it out."),
    commission: z.number().describe("For opening and closing, as the account's history shows it. A cost is negative."),
    net: z.number().nullable().describe('Both together, without swap.'),
  })
  .meta({ id: 'ProfitView' });
export type ProfitView = z.infer<typeof ProfitView>;
