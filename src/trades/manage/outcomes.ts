/** The answer to a change of positions, in words. Pure. */
import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import type { FollowedPlan } from '../../execution/exit-plans/attachment.js';
import type { ModifyInstruction } from '../../execution/instructions/instruction.js';
import { wireTicket } from '../../platform/api/fields.js';
import type { Position, Ticket } from '../../trading/records.js';
import { planInWords } from '../../wording/exit-plan.js';
import { counted } from '../../wording/for-person.js';
import type { PositionOutcome } from './manage.dto.js';
import { planView } from './planned-position.view.js';
import type { StopStanding } from './stop-standing.js';

/** A position as the terminal showed it after the change. */
export interface Seen {
  position: Position;
  plan: FollowedPlan | undefined;
  standing?: StopStanding;
  /** Another look in a moment is likely to show more. */
  isChanging: boolean;
}

export function hasGoneThrough(identifier: Ticket, { progress }: Delivery): boolean {
  return progress.dealtWith.includes(identifier) && !progress.results?.[identifier]?.problem;
}

/** `seen` is undefined if the terminal could not be read. */
export function positionOutcome(
  identifier: Ticket,
  delivery: Delivery,
  seen: ReadonlyMap<Ticket, Seen> | undefined,
): PositionOutcome {
  const { position, plan, standing } = seen?.get(identifier) ?? {};
  const shownPlan = plan && planView(plan);
  const shown = {
    position: wireTicket(position?.ticket ?? identifier),
    ...(position && { symbol: position.symbol, sl: position.sl, tp: position.tp }),
    ...(shownPlan && { plan: shownPlan }),
  };
  const follows = shownPlan ? `Its plan: ${planInWords(shownPlan).join('; ')}.` : '';
  const say = (...sentences: (string | undefined)[]) => sentences.filter(Boolean).join(' ');

  const { problem, target } = delivery.progress.results?.[identifier] ?? {};
  if (problem) return { ...shown, outcome: 'refused', reason: problem.reason, message: say(problem.message, follows) };
  const isDone = hasGoneThrough(identifier, delivery);
  if (!isDone && delivery.dueAt)
    return { ...shown, outcome: 'running', message: delivery.message ?? 'It is under way.' };
  if (seen && !position) return { ...shown, outcome: 'closed', message: 'It is no longer open.' };
  if (!isDone) {
    const message = delivery.message ?? 'The terminal did not list it, so it was not changed.';
    return { ...shown, outcome: 'refused', reason: delivery.reason ?? 'nothing_open', message };
  }
  if (!position) return { ...shown, outcome: 'done', message: 'It is changed, but its levels cannot be read now.' };
  const message = say(standing?.message, target, standing ? '' : follows) || 'It has no plan.';
  return { ...shown, outcome: 'done', ...(standing && { stop: standing.stop }), message };
}

export function describeAll(outcomes: readonly PositionOutcome[], change: Pick<ModifyInstruction, 'tp'>): string {
  const [only, another] = outcomes;
  if (!only) return 'No open position matches, so nothing was changed.';
  if (!another) return only.message;
  const countOf = (kind: string) => outcomes.filter(({ outcome, stop }) => (stop ?? outcome) === kind).length;
  const parts = Object.entries(KINDS).flatMap(([kind, words]) =>
    countOf(kind) > 0 ? `${words}: ${countOf(kind)}.` : [],
  );
  if (Array.isArray(change.tp)) parts.push("Each one's message says what its ladder really closes.");
  return `${counted(outcomes.length, 'position')}. ${parts.join(' ')}`;
}

const KINDS = {
  moved: 'Stop moved',
  stays: 'Stop left where it was',
  waits: 'Stop still to move',
  done: 'Changed',
  running: 'Still under way',
  refused: 'Refused',
  closed: 'No longer open',
};
