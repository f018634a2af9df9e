import type { InquiryAnswer } from '../../protocol/send.js';
import type { Breach } from '../../trading/limits.js';
import { NO_TICKET } from '../../trading/records.js';
import { RETCODE, classifyRetcode } from '../../trading/retcodes.js';
import type { StoredRequest, NotSentReason } from './request.entity.js';
import { NEXT, SUCCEEDED, UNRESOLVED, stateOf, type RequestEvent, type Stage } from './stages.js';

/** Something that happened to a request, and what was learnt with it. */
export interface RequestStep {
  event: RequestEvent;
  facts?: Partial<StoredRequest>;
  /** For a close: the positions are known to show it. */
  shown?: boolean;
}

const SETTLED_BY: Partial<Record<RequestEvent, StoredRequest['settlement']>> = {
  found: 'evidence',
  found_unfilled: 'evidence',
  never_found: 'presumed',
  confirm_by_hand: 'operator',
  dismiss_by_hand: 'operator',
};

/** The columns that a step changes, or undefined if the table does not allow it from the request's stage. */
export function transition(request: StoredRequest, step: RequestStep, now: Date): Partial<StoredRequest> | undefined {
  const stage = NEXT[request.stage][step.event];
  if (!stage) return undefined;
  if (UNRESOLVED.includes(stage)) return { ...step.facts, stage, followAt: stateOf(stage) === 'pending' ? null : now };

  const closeYetToShow = request.claim !== null && SUCCEEDED.includes(stage) && !step.shown;
  return {
    ...step.facts,
    stage,
    settlement: SETTLED_BY[step.event] ?? null,
    settledAt: now,
    // `claim` is only ever cleared here, never written back, since a later close may have taken it over.
    ...(!closeYetToShow && { claim: null }),
    ...repairAfter({ ...request, ...step.facts }, stage),
    followAt: closeYetToShow || mayStillShowUp(request, stage) ? now : null,
  };
}

function repairAfter({ repair, sent }: StoredRequest, stage: Stage): Partial<StoredRequest> {
  // A presumed request may still turn up at the broker, and would then need its repair.
  if (!repair || stage === 'presumed') return {};
  const wentWithLevels = repair.kind === 'set_levels' && Boolean(sent?.sl || sent?.tp);
  return SUCCEEDED.includes(stage) && !wentWithLevels ? { repairing: true } : { repair: null };
}

/**
 * Only a request with a tag in its comment can be recognised later. A change or a cancel leaves a state that anyone
 * could have caused.
 */
function mayStillShowUp(request: StoredRequest, stage: Stage): boolean {
  return stage === 'presumed' && 'comment' in request.intent;
}

export function withhold(reason: NotSentReason): RequestStep {
  return { event: 'withhold', facts: { result: { kind: 'refusal', reason } } };
}

export function withholdForBreach(breach: Breach): RequestStep {
  return { event: 'withhold', facts: { result: { kind: 'breach', ...breach } } };
}

/** The step that a host's answer about a request leads to. */
export function stepFor(request: StoredRequest, answer: InquiryAnswer): RequestStep {
  if (answer.kind === 'refused') return withhold(answer.reason);
  // "Never seen" is proof only from the run of the host that got the request. A later run may have lost its record.
  if (answer.kind === 'never_seen') return answer.boot === request.boot ? withhold('withdrawn') : { event: 'silence' };

  const { sl, tp } = answer.sent;
  const seenAtMs = request.createdAt.getTime();
  const begun: RequestStep['facts'] = {
    sent: answer.sent,
    positionBefore: answer.before ?? request.positionBefore,
    ...(answer.withheld &&
      request.repair?.kind === 'set_levels' && { repair: { ...request.repair, ...answer.withheld } }),
    ...(answer.netted && { repair: { kind: 'watch_add', order: { sl, tp }, position: answer.netted, seenAtMs } }),
  };
  if (answer.kind === 'silent') return { event: 'silence', facts: begun };

  const { result, position, shown, sent } = answer;
  const facts: RequestStep['facts'] = {
    ...begun,
    result: { kind: 'answer', ...result, position },
    orderTicket: result.order === NO_TICKET ? null : result.order,
  };
  const changesLevels = sent.action === 'sltp' || sent.action === 'modify';
  const deals = sent.action === 'deal' || sent.action === 'close_by';
  const events = {
    done: 'done',
    placed: deals ? 'accept' : 'place',
    partial: 'fill_part',
    refused: changesLevels && result.retcode === RETCODE.NO_CHANGES ? 'done' : 'reject',
    unclear: 'silence',
  } as const;
  return { event: events[classifyRetcode(result.retcode)], facts, shown };
}
