import { z } from 'zod';
import { choice, symbolName } from '../../platform/api/fields.js';
import { deviation, keyed } from '../requests/trade-fields.js';

export const ClosePositions = z.object({
  ...keyed,
  symbol: symbolName.optional().describe("Only this symbol, in the broker's exact spelling. Default: every symbol."),
  side: choice(['buy', 'sell', 'all']).default('all').describe('Only long (buy) or short (sell) positions.'),
  pending_orders: z.boolean().default(false).describe('Also cancel the pending orders that match.'),
  deviation,
});
export type ClosePositions = z.infer<typeof ClosePositions>;
