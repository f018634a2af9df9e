import { z } from 'zod';
import { DELIVERY_STATES } from '../../execution/deliveries/delivery.entity.js';
import { DELIVERY_REASONS } from '../../execution/instructions/reasons.js';
import { IsoTime, WireTicket } from '../../platform/api/fields.js';
import { SIDES } from '../../trading/vocabulary.js';
import { FollowerChoice } from './comparison.dto.js';

export const AlignmentInput = FollowerChoice.extend({
  review: z.string().trim().max(64).optional().describe("A preview's, to send its orders. Left out, nothing is sent."),
});
export type AlignmentInput = z.infer<typeof AlignmentInput>;

const whose = { account: z.string(), name: z.string() };

export const AlignmentOrder = z
  .object({
    ...whose,
    action: z.enum(['open', 'close', 'levels']),
    summary: z.string().describe('The order, in one sentence.'),
    position: WireTicket.nullable().describe("The leader's."),
    symbol: z.string(),
    side: z.enum(SIDES).describe('Of the position that it opens, closes or changes.'),
    lots: z.number().describe('No more than this is opened.'),
    sl: z.number().nullable(),
    tp: z.number().nullable(),
    state: z.enum(DELIVERY_STATES).nullable().describe('Null in a preview.'),
    reason: z.enum(DELIVERY_REASONS).nullable(),
    message: z.string().nullable().describe('What became of it.'),
  })
  .meta({ id: 'AlignmentOrder' });
export type AlignmentOrder = z.infer<typeof AlignmentOrder>;

export const AlignmentView = z
  .object({
    state: z.enum(['preview', 'nothing_to_do', 'running', 'done', 'partial', 'not_done']),
    message: z.string(),
    review: z.string().nullable().describe('Give it back to send these orders. Null if there are none.'),
    expires_at: IsoTime.nullable().describe('Of a preview. After it, ask for a new one.'),
    replayed: z.literal(true).optional().describe('This call sent nothing: the review had been carried out.'),
    orders: z.array(AlignmentOrder),
    left: z
      .array(z.object({ ...whose, symbol: z.string().nullable(), message: z.string() }))
      .describe('What stays as it is, and why.'),
  })
  .meta({ id: 'CopierAlignment' });
export type AlignmentView = z.infer<typeof AlignmentView>;
