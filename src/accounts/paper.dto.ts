import { z } from 'zod';
import { choice, symbolName } from '../platform/api/fields.js';
import { FAULT_KINDS, PaperFault, type PaperState } from '../protocol/paper.js';

export const PaperSymbol = z.object({ symbol: symbolName });
export type PaperSymbol = z.infer<typeof PaperSymbol>;

const price = z.number().positive().max(1e9);

export const HeldPrice = PaperSymbol.extend({ bid: price, ask: price }).refine(({ bid, ask }) => ask >= bid, {
  path: ['ask'],
  error: 'must not be below bid',
});
export type HeldPrice = z.infer<typeof HeldPrice>;

export const NewFault = z.object({
  kind: choice(FAULT_KINDS),
  count: z.int().min(1).max(100_000).default(1).describe('How many sends or reads meet it.'),
  ms: z.int().min(0).max(86_400_000).optional().describe('The delay, or how long the condition holds.'),
});
export type NewFault = z.infer<typeof NewFault>;

export const PaperView = z
  .object({
    sends: z.int().describe('How many requests have reached the broker, whatever came of them.'),
    faults: z.array(PaperFault),
    held_prices: z.array(z.object({ symbol: z.string(), bid: z.number(), ask: z.number() })),
  })
  .meta({ id: 'PaperView' });

export function paperView({ sends, faults, heldPrices }: PaperState): z.infer<typeof PaperView> {
  return { sends, faults, held_prices: heldPrices };
}
