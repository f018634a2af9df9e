/** What came of a trigger, as it is stored and as its notice tells it. Pure. */
import type { ApiError } from '../platform/errors.js';
import type { NewNotice } from '../platform/notices.js';
import type { InstructionView, OpenedView } from '../trades/instruction.dto.js';
import { plainName } from '../trading/vocabulary.js';
import { codeOfBreach } from '../wording/cures.js';
import { counted } from '../wording/for-person.js';
import { reportOf } from './sentences.js';
import type { Trigger, TriggerOutcome } from './trigger.entity.js';
import { isProtective } from './words.js';

const BEGINNINGS: Record<TriggerOutcome['state'], string> = {
  awaiting_approval: 'It waits for a person to approve it.',
  running: 'It is under way.',
  done: 'It was carried out.',
  nothing_to_do: 'There was nothing to do.',
  partial: 'It was carried out only in part.',
  not_done: 'It was not carried out.',
  unknown: 'It may have been carried out.',
};

export function outcomeOf({ state, accounts: [own] }: InstructionView): TriggerOutcome {
  const beginning = state === 'done' && own?.trade ? tradeOf(own.trade) : BEGINNINGS[state];
  return { state, reason: own?.reason ?? null, message: `${beginning} ${own?.message ?? ''}`.trim() };
}

export function refusedOutcome({ code, message }: ApiError): TriggerOutcome {
  return { state: 'not_done', reason: code, message: `${BEGINNINGS.not_done} ${message}` };
}

function tradeOf({ type, lots, symbol, price }: OpenedView): string {
  const deed = type === 'buy' ? 'bought' : type === 'sell' ? 'sold' : `placed a ${type.replaceAll('_', ' ')} for`;
  return `It ${deed} ${counted(lots, 'lot')} of ${plainName(symbol)} at ${price}.`;
}

export function isUnderWay(outcome: TriggerOutcome | null): boolean {
  return outcome?.state === 'running' || outcome?.state === 'awaiting_approval';
}

export function noticeOf(trigger: Trigger): NewNotice | undefined {
  const { id, workspaceId, accountId, state, reason, action, outcome } = trigger;
  // An approval has a notice of its own, and nothing is at risk when an entry or a price alert ends with its maker.
  if (outcome?.state === 'awaiting_approval') return undefined;
  if (reason === 'credential_ended' && !isProtective(action)) return undefined;
  const hasFailed = state !== 'fired' || outcome?.state === 'not_done' || outcome?.state === 'partial';
  return {
    workspaceId,
    accountId,
    kind: hasFailed ? 'trigger_failed' : 'trigger_fired',
    subject: isUnderWay(outcome) ? `${id}:under_way` : id,
    message: reportOf(trigger),
    facts: { trigger: id, action, reason: reasonOf(trigger) },
  };
}

/** It chooses the notice's cure, which for a budget is not the account's limits. */
function reasonOf({ state, outcome, makerKind }: Trigger): string | undefined {
  if (state !== 'fired') return `trigger_${state}`;
  return outcome?.reason === 'limit_exceeded'
    ? codeOfBreach(outcome.message, makerKind)
    : (outcome?.reason ?? undefined);
}
