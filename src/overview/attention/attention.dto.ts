import { z } from 'zod';
import { CureView } from '../../platform/api/cure.dto.js';
import { IsoTime, line } from '../../platform/api/fields.js';
import { NoticeFactsView } from '../../platform/notice.dto.js';

export const MAX_ITEMS = 100;

/** The gravest first. */
export const SEVERITIES = ['urgent', 'waiting', 'warning'] as const;

export const AttentionItem = z
  .object({
    id: z.string(),
    kind: z.string().describe("A notice's kind, or `entries_held`."),
    severity: z
      .enum(SEVERITIES)
      .describe('`urgent`: money may be at risk. `waiting`: an order or a follower waits for a person.'),
    title: z.string(),
    message: z.string(),
    facts: NoticeFactsView,
    cure: CureView.nullable(),
    count: z.int().describe('How many repeats it stands for.'),
    at: IsoTime.nullable().describe('When it last happened or began, if that is known.'),
    dismissible: z.boolean(),
  })
  .meta({ id: 'AttentionItem' });
export type AttentionItem = z.infer<typeof AttentionItem>;

export const AttentionView = z
  .object({
    items: z.array(AttentionItem).describe(`The gravest first, at most ${MAX_ITEMS}.`),
    more: z.int().describe('At least this many were left out.'),
  })
  .meta({ id: 'Attention' });
export type AttentionView = z.infer<typeof AttentionView>;

export const Dismissal = z.object({
  items: z.array(line(100)).min(1).max(MAX_ITEMS).describe('Their ids. A repeat that has come since is not dismissed.'),
});
export type Dismissal = z.infer<typeof Dismissal>;
