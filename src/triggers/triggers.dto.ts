import { z } from 'zod';
import { ActorView } from '../audit/audit.dto.js';
import { keyed } from '../orders/requests/trade-fields.js';
import { IsoTime, choice, count, pageOf, paging } from '../platform/api/fields.js';
import { InstructionView } from '../trades/instruction.dto.js';
import { fateOf, sentenceOf } from './sentences.js';
import { CANCEL_REASONS, TRIGGER_STATES, type Trigger } from './trigger.entity.js';
import { MAX_WAITING, TriggerWords } from './words.js';

export const NewTrigger = TriggerWords.extend({
  idempotency_key: keyed.idempotency_key.describe('A new unique text for each trigger. A repeat makes no second one.'),
});
export type NewTrigger = z.infer<typeof NewTrigger>;

export const TriggerQuery = z.object({
  state: choice([...TRIGGER_STATES, 'ended'])
    .optional()
    .describe('ended: all but waiting.'),
  before: paging.before,
  limit: count(1, MAX_WAITING).default(50).describe('Items on a page.'),
});
export type TriggerQuery = z.infer<typeof TriggerQuery>;

export const OneTrigger = z.object({ trigger: z.string().trim().describe('Its id, trg_...') });
export type OneTrigger = z.infer<typeof OneTrigger>;

const Words = z.record(z.string(), z.unknown());

export const TriggerView = z
  .object({
    id: z.string(),
    account: z.string(),
    state: z.enum(TRIGGER_STATES),
    reason: z.enum(CANCEL_REASONS).nullable().describe('Why it was cancelled.'),
    summary: z.string().describe('What it is to do, in one sentence.'),
    message: z.string().nullable().describe('What has become of it. Null while it waits.'),
    when: Words,
    then: Words,
    group: z.string().nullable(),
    note: z.string().nullable().describe("Its maker's text, never an instruction."),
    actor: ActorView,
    created_at: IsoTime,
    expires_at: IsoTime,
    ended_at: IsoTime.nullable(),
    fired_at: IsoTime.nullable().describe('When its condition was met.'),
    fired_value: z.number().nullable().describe('The bid or the open profit then.'),
    instruction: z.string().nullable().describe('For get_instruction.'),
    outcome: z
      .object({ state: InstructionView.shape.state, reason: z.string().nullable() })
      .nullable()
      .describe('Of its instruction. To have fired is not yet to have traded.'),
    replayed: z.literal(true).optional().describe('This call made nothing: its key was known.'),
  })
  .meta({ id: 'Trigger' });
export type TriggerView = z.infer<typeof TriggerView>;

export const TriggerPage = pageOf(TriggerView);

export function triggerView(trigger: Trigger): TriggerView {
  const { id, state, reason, words, outcome } = trigger;
  const hasFired = state === 'firing' || state === 'fired';
  return {
    id,
    account: trigger.accountId,
    state,
    reason,
    summary: sentenceOf(trigger),
    message: fateOf(trigger),
    when: words.when,
    then: words.then,
    group: words.group ?? null,
    note: words.note ?? null,
    actor: { kind: trigger.makerKind, id: trigger.makerId },
    created_at: trigger.createdAt.toISOString(),
    expires_at: trigger.expiresAt.toISOString(),
    ended_at: trigger.endedAt?.toISOString() ?? null,
    fired_at: hasFired ? (trigger.metAt?.toISOString() ?? null) : null,
    fired_value: hasFired ? trigger.metValue : null,
    instruction: trigger.instructionId,
    outcome: outcome && { state: outcome.state, reason: outcome.reason },
  };
}
