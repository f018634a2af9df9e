/** A trade request as callers see it. */
import { z } from 'zod';
import type { AuditEntry } from '../../audit/audit-entry.entity.js';
import { ActorView } from '../../audit/audit.dto.js';
import type { AuditAction } from '../../audit/sentences/actions.js';
import { Answer } from '../../platform/api/answer.js';
import { CureView } from '../../platform/api/cure.dto.js';
import { IsoTime, WireTicket, wireTicket } from '../../platform/api/fields.js';
import { draftRequest } from '../../trading/complete-request.js';
import { describeBreach } from '../../trading/breach-wording.js';
import type { TradeRequest } from '../../trading/records.js';
import { retcodeName } from '../../trading/retcodes.js';
import { stripTag } from '../../trading/tag.js';
import { ACTIONS, FILLINGS, ORDER_TYPES, TIME_TYPES } from '../../trading/vocabulary.js';
import { codeOfBreach, cureFor } from '../../wording/cures.js';
import { REFUSAL_MESSAGES, messageFor } from './request-messages.js';
import { SETTLEMENTS, type StoredRequest } from './request.entity.js';
import { STATES, SUCCEEDED, stateOf, type State } from './stages.js';

export const SentView = z
  .object({
    action: z.enum(ACTIONS),
    symbol: z.string(),
    type: z.enum(ORDER_TYPES),
    volume: z.number(),
    price: z.number(),
    stoplimit: z.number(),
    sl: z.number(),
    tp: z.number(),
    deviation: z.int(),
    type_filling: z.enum(FILLINGS),
    type_time: z.enum(TIME_TYPES),
    expiration: z.int(),
    order: WireTicket,
    position: WireTicket,
    position_by: WireTicket,
    magic: WireTicket,
    comment: z.string(),
  })
  .meta({ id: 'TradeRequest', description: 'What went to MT5. Until it has gone, what was asked for.' });

export function sentView(sent: TradeRequest): z.infer<typeof SentView> {
  return {
    ...sent,
    order: wireTicket(sent.order),
    position: wireTicket(sent.position),
    position_by: wireTicket(sent.position_by),
    magic: wireTicket(sent.magic),
    comment: stripTag(sent.comment),
  };
}

const dealt = { order: WireTicket, deal: WireTicket, position: WireTicket, volume: z.number(), price: z.number() };
const outcome = z.enum(['executed', 'not_executed']);

const ResultView = z.union([
  z
    .object({
      retcode: z.int(),
      retcode_name: z.string(),
      comment: z.string(),
      ...dealt,
      bid: z.number(),
      ask: z.number(),
      retcode_external: z.int(),
    })
    .meta({ id: 'TradeResult' }),
  z.object({ outcome: z.literal('executed'), ...dealt }).meta({ id: 'Evidence' }),
  z.object({ outcome, settled_by: z.string(), reason: z.string() }).meta({ id: 'HandSettlement' }),
  z.object({ error: z.string(), message: z.string() }),
]);

export const BreachView = z.object({
  rule: z.string().describe('With `limit_exceeded`: the limit that barred it.'),
  limit: z.union([z.number(), z.string(), z.boolean(), z.array(z.string())]).nullable(),
  value: z.union([z.number(), z.string(), z.boolean()]).nullable().describe('Null if it could not be found out.'),
});

export const RequestView = z
  .object({
    request: z.string(),
    state: z.enum(STATES),
    message: z.string(),
    sent: SentView,
    result: ResultView.nullable(),
    error: z.enum(['trade_rejected', 'not_sent', 'not_executed', 'limit_exceeded']).optional(),
    ...BreachView.partial().shape,
    cure: CureView.optional(),
    approval_url: z.string().optional().describe('While it waits for a person.'),
    settlement: z.enum(SETTLEMENTS).optional(),
    candidates: z
      .array(WireTicket)
      .optional()
      .describe('Orders that may be this unknown request, for a person to judge.'),
    repair: z
      .object({ kind: z.enum(['set_levels', 'close']), done: z.boolean() })
      .optional()
      .describe(
        'What Fillgate has to do after the fill: set levels that the order could not carry, or close it again.',
      ),
    replayed: z.literal(true).optional().describe('This call sent nothing: its key was known.'),
    source: z.string(),
    actor: ActorView,
    created_at: IsoTime,
    handed_at: IsoTime.nullable().describe('When it went to the terminal host.'),
    settled_at: IsoTime.nullable(),
  })
  .meta({ id: 'RequestView' });
export type RequestView = z.infer<typeof RequestView>;

const ERRORS: Partial<Record<State, RequestView['error']>> = {
  rejected: 'trade_rejected',
  not_sent: 'not_sent',
  not_executed: 'not_executed',
};

/** Why Fillgate did not send it. */
function causeOf({ result, actorKind }: StoredRequest): string | undefined {
  if (result?.kind === 'breach') return codeOfBreach(result.rule, actorKind);
  return result?.kind === 'refusal' ? result.reason : undefined;
}

export function requestView(request: StoredRequest): RequestView {
  const state = stateOf(request.stage);
  const error = ERRORS[state];
  const { repair, repairing } = request;
  const needsRepair = repair && repair.kind !== 'watch_add' && SUCCEEDED.includes(request.stage);
  const cure = cureFor(causeOf(request), { account: request.accountId });
  return {
    request: request.id,
    state,
    message: messageFor(request),
    sent: sentView(request.sent ?? draftRequest(request.intent)),
    result: resultView(request, state),
    ...(error && { error }),
    ...(request.result?.kind === 'breach' && { error: 'limit_exceeded', ...BreachView.parse(request.result) }),
    ...(cure && { cure }),
    ...(request.stage === 'awaiting' && { approval_url: request.approval?.url }),
    ...(request.settlement && { settlement: request.settlement }),
    ...(request.candidates && !request.settledAt && { candidates: request.candidates.map(wireTicket) }),
    ...(needsRepair && { repair: { kind: repair.kind, done: !repairing } }),
    source: request.source,
    actor: { kind: request.actorKind, id: request.actorId },
    created_at: request.createdAt.toISOString(),
    handed_at: request.handedAt?.toISOString() ?? null,
    settled_at: request.settledAt?.toISOString() ?? null,
  };
}

export const AccountRequestView = RequestView.extend({ account: z.string() }).meta({ id: 'AccountRequest' });

export function accountRequestView(request: StoredRequest): z.infer<typeof AccountRequestView> {
  return { account: request.accountId, ...requestView(request) };
}

function resultView(request: StoredRequest, state: State): RequestView['result'] {
  const { result } = request;
  if (result?.kind === 'by_hand') {
    return {
      outcome: state === 'executed' ? state : 'not_executed',
      settled_by: result.settledBy,
      reason: result.reason,
    };
  }
  if (state === 'not_executed') return { error: 'not_executed', message: messageFor(request) };
  if (!result || state === 'unknown') return null;
  if (result.kind === 'breach') return { error: 'limit_exceeded', message: describeBreach(result) };
  if (result.kind === 'refusal') return { error: result.reason, message: REFUSAL_MESSAGES[result.reason] };

  const { volume, price } = result;
  const tickets = {
    order: wireTicket(result.order),
    deal: wireTicket(result.deal),
    position: wireTicket(result.position),
  };
  if (result.kind === 'evidence') return { outcome: 'executed', ...tickets, volume, price };
  const { retcode, comment, bid, ask, retcode_external } = result;
  return {
    retcode,
    retcode_name: retcodeName(retcode),
    comment: stripTag(comment),
    ...tickets,
    volume,
    price,
    bid,
    ask,
    retcode_external,
  };
}

const STATUSES: Partial<Record<State, number>> = {
  pending: 202,
  unknown: 202,
  rejected: 422,
  not_sent: 503,
  not_executed: 409,
};
export const TRADE_STATUSES = [200, 202, 409, 422, 503] as const;

/** The answer to a trade call, whose status follows the request's state. */
export function tradeAnswer(request: StoredRequest, replayed: boolean): Answer<RequestView> {
  const view = requestView(request);
  // Not 503, which clients take as a reason to try again.
  const status = view.error === 'limit_exceeded' ? 422 : (STATUSES[view.state] ?? 200);
  if (!replayed) return new Answer(status, view);
  const message = `Nothing new was sent: this key was first used at ${view.created_at}. That request: ${view.message}`;
  return new Answer(status, { ...view, message, replayed });
}

export function auditEntryFor(request: StoredRequest): AuditEntry {
  const { id, workspaceId, actorKind, actorId, createdAt, source, intent } = request;
  return {
    id: id.replace(/^req_/, 'aud_'),
    workspaceId,
    actorKind,
    actorId,
    createdAt,
    action: `trade.${intent.kind}` satisfies AuditAction,
    subject: request.accountId,
    details: {
      request: id,
      source,
      state: stateOf(request.stage),
      sent: sentView(request.sent ?? draftRequest(intent)),
      result: resultView(request, stateOf(request.stage)),
      ...(request.stage === 'awaiting' && { awaits_approval: true }),
    },
  };
}
