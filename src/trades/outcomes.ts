/** What the outcomes on an instruction's accounts come to together. Pure. */
import type { AccountOutcome, InstructionView } from './instruction.dto.js';

type Outcome = Pick<AccountOutcome, 'state' | 'reason' | 'message'>;

const UNDER_WAY: readonly Outcome['state'][] = ['queued', 'running', 'unknown'];

const countOf = (outcomes: readonly Outcome[], ...states: Outcome['state'][]) =>
  outcomes.filter(({ state }) => states.includes(state)).length;

export function overallState(outcomes: readonly Outcome[]): InstructionView['state'] {
  if (countOf(outcomes, 'awaiting_approval') > 0) return 'awaiting_approval';
  if (countOf(outcomes, ...UNDER_WAY) > 0) return 'running';
  // To call this not done would invite a second trade under a new key.
  if (outcomes.some(({ reason }) => reason === 'restored')) return 'unknown';
  if (countOf(outcomes, 'nothing_to_do') === outcomes.length) return 'nothing_to_do';
  if (countOf(outcomes, 'done', 'nothing_to_do') === outcomes.length) return 'done';
  return countOf(outcomes, 'done', 'partial') > 0 ? 'partial' : 'not_done';
}

export function describeOutcomes(outcomes: readonly Outcome[], isTest: boolean): string {
  const state = overallState(outcomes);
  const [first] = outcomes;
  const isSingle = outcomes.length === 1;
  const onAll = isSingle ? '' : ` on all ${outcomes.length} accounts`;
  const onSome = `on ${countOf(outcomes, 'done')} of ${outcomes.length} accounts`;
  const sameCause = outcomes.every(({ message }) => message === first?.message);
  const why = sameCause ? (first?.message ?? '') : "Each account's outcome says why.";

  const live = {
    awaiting_approval:
      'Nothing is sent until a person approves it. Give them the approval_url, and follow it with get_instruction.',
    running: `${isSingle ? 'It is under way' : `Done ${onSome} so far`}. Do not send it again. Follow it with get_instruction.`,
    done: `Done${onAll}.`,
    nothing_to_do: `There was nothing to do. ${why}`,
    partial: isSingle ? `Only partly done. ${why}` : `Done ${onSome}. The others' outcomes say why not.`,
    unknown: "It may have traded before the database was restored. Do not send it again: see the accounts' requests.",
    not_done: `Not done${isSingle ? '' : ' on any account'}. ${why}`,
  };
  if (!isTest) return live[state].trim();
  const test = {
    ...live,
    running: 'It has no result yet.',
    done: `It would go through${onAll}.`,
    partial: isSingle ? `It would go through only in part. ${why}` : `It would go through ${onSome}.`,
    not_done: `It would not go through. ${why}`,
  };
  return `This was a test, and nothing was sent. ${test[state]}`.trim();
}
