import { z } from 'zod';
import { DELIVERY_STATES } from '../../execution/deliveries/delivery.entity.js';
import { DELIVERY_REASONS } from '../../execution/instructions/reasons.js';
import { IsoTime, WireTicket, count, pageOf, paging } from '../../platform/api/fields.js';
import { SIDES } from '../../trading/vocabulary.js';
import { COPY_EVENT_KINDS } from '../leader/copy-event.entity.js';
import { MAX_FOLLOWERS } from '../terms.js';
import { FollowerChoice } from './comparison.dto.js';

export const CopyLogQuery = FollowerChoice.extend({
  before: paging.before,
  limit: count(1, 50).default(20).describe('Items on a page.'),
  copies: count(1, MAX_FOLLOWERS).optional().describe('Most followers in an item.'),
});
export type CopyLogQuery = z.infer<typeof CopyLogQuery>;

export const CopyOutcome = z
  .object({
    account: z.string(),
    name: z.string().nullable().describe('Null once the account is removed.'),
    state: z.enum(DELIVERY_STATES),
    reason: z.enum(DELIVERY_REASONS).nullable(),
    message: z.string().describe('What became of it, or why it was missed.'),
    symbol: z.string().nullable(),
    side: z.enum(SIDES).nullable().describe('Of the position that it opened or closed.'),
    lots: z.number().nullable().describe('Null if nothing was filled.'),
    price: z.number().nullable(),
    sent_after_ms: z.int().nullable().describe("From the leader's fill to the sending of the follower's order."),
    delay_ms: z.int().nullable().describe("From the leader's fill to the broker's answer to the follower."),
    slippage: z.number().nullable().describe("In price. Above 0 if the follower's was worse than the leader's."),
    slippage_pips: z.number().nullable(),
    requests: z.array(z.string()),
  })
  .meta({ id: 'CopyOutcome' });
export type CopyOutcome = z.infer<typeof CopyOutcome>;

export const CopyLogEntry = z
  .object({
    id: z.string(),
    at: IsoTime.describe('When the leader did it, or else when it was seen.'),
    kind: z.enum(COPY_EVENT_KINDS).describe("All but `align` and `ending` are the leader's."),
    summary: z.string().describe('What happened, in one sentence.'),
    position: WireTicket.nullable().describe("The leader's. Null if an alignment closed a copy that had outlived it."),
    symbol: z.string(),
    side: z.enum(SIDES),
    lots: z.number(),
    price: z.number().nullable(),
    skipped: z.string().nullable().describe('Why no follower was to copy it.'),
    copies: z.array(CopyOutcome),
    more: z.int().describe('How many followers were left out for `copies`. Those that copied it go first.'),
  })
  .meta({ id: 'CopyLogEntry' });
export type CopyLogEntry = z.infer<typeof CopyLogEntry>;

export const CopyLogPage = pageOf(CopyLogEntry);
