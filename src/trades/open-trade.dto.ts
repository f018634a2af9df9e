import { z } from 'zod';
import { keyed } from '../orders/requests/trade-fields.js';
import { line } from '../platform/api/fields.js';
import { MAX_NOTE_LENGTH } from './instruction.entities.js';
import { OpenWords } from './words/fields.js';

export const MAX_ACCOUNTS_IN_A_CALL = 50;

/** A model's reason often comes in several lines. An empty one is none. */
export const oneLine = (given: unknown) =>
  typeof given === 'string' ? given.replace(/\s+/g, ' ').trim() || undefined : given;

export const note = z.preprocess(oneLine, line(MAX_NOTE_LENGTH).optional());

export const OpenTrade = z.object({
  accounts: z
    .preprocess(
      (given) => (typeof given === 'string' ? [given] : given),
      z.array(line(200)).min(1).max(MAX_ACCOUNTS_IN_A_CALL),
    )
    .optional()
    .describe('Names or ids. Optional if you can trade only one.'),
  ...OpenWords.shape,
  side: OpenWords.shape.side.describe('Its direction.'),
  lots: OpenWords.shape.lots.describe('The same on each account.'),
  tag: OpenWords.shape.tag.describe('A short label.'),
  note: note.describe('Why. It is kept with the trade, and shown to whoever approves it.'),
  test: z.boolean().optional().describe('Only works it out: nothing is sent.'),
  ...keyed,
});
export type OpenTrade = z.infer<typeof OpenTrade> & { workspace?: string };
