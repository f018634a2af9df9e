/** Who may change a position's exit plan, and which changes leave it no less protected. */
import { isDeepStrictEqual } from 'node:util';
import { isAutomation } from '../../platform/principal.js';
import type { BreakEven, ExitRules, Trailing } from '../../trading/exit-rules.js';
import { asDistance, type Distance } from '../../trading/levels.js';
import { nounFor, type Name } from '../../wording/ids.js';
import type { ModifyInstruction } from '../instructions/instruction.js';
import type { Owner } from '../instructions/owner.js';
import { verdict, type Verdict } from '../instructions/reasons.js';

/** Whether it sets a rule, or removes one that is held. A plain take profit removes a ladder. */
export function changesPlan({ tp, ...change }: Omit<ModifyInstruction, 'action'>, held: ExitRules = {}): boolean {
  const changes = (name: 'trailing' | 'breakEven' | 'closeAtMs') =>
    Boolean(change[name] === 'clear' ? held[name] : change[name]);
  const changesLadder = tp !== undefined && (Array.isArray(tp) || Boolean(held.ladder));
  return changesLadder || changes('trailing') || changes('breakEven') || changes('closeAtMs');
}

/** A hook or a copier counts on its own rules. Keys, apps and people all act for the trader, and share plans. */
export function sharesPlans(a: Owner, b: Owner): boolean {
  return a.id === b.id || (!isAutomation(a.kind) && !isAutomation(b.kind));
}

/** No plan may block an exit. So a stop loss never clashes, and nor does a limit exit, although it is kept as a ladder. */
export function clashesWith(
  plan: { owner: Owner; rules: ExitRules },
  changer: Owner,
  change: Omit<ModifyInstruction, 'action'>,
): boolean {
  return !change.limitExit && !sharesPlans(plan.owner, changer) && changesPlan(change, plan.rules);
}

/** `subject` is such as "Position 7". */
export function planClash(subject: string, { id, kind }: Owner, known: Name | undefined): Verdict {
  const noun = kind === 'cli' ? 'command' : nounFor(id);
  const owner = known ? `the ${known.gone ? 'former ' : ''}${noun} "${known.name}"` : `the ${noun}`;
  const problem = `${subject} follows a plan of ${owner}, and can have only one.`;
  return verdict('plan_clash', `${problem} End that one with release_managed_stops first.`);
}

/** Whether `asked` removes a rule that guards against a loss, or puts one in its place that may act later or less. */
export function loosensPlan(held: ExitRules, { trailing, breakEven, closeAtMs }: ExitRules): boolean {
  return (
    loosens(held.trailing, trailing, trailsAsClosely) ||
    loosens(held.breakEven, breakEven, breaksEvenAsSoon) ||
    loosens(held.closeAtMs, closeAtMs, (asked, before) => asked <= before)
  );
}

function loosens<Rule>(
  held: Rule | null | undefined,
  asked: Rule | null | undefined,
  isAsTight: (asked: Rule, held: Rule) => boolean,
): boolean {
  if (!held || asked === undefined) return false;
  return asked === null || !isAsTight(asked, held);
}

function trailsAsClosely(asked: Trailing, held: Trailing): boolean {
  // A step that is left out shrinks with the distance, so it cannot be compared with one that is given.
  const stepsAsOften = asked.step === held.step || (asked.step ?? Infinity) <= (held.step ?? 0);
  // Without a start it trails at a loss too, which a start of 0 does not.
  const startsAsSoon = asked.start === undefined || (held.start !== undefined && isNoMore(asked.start, held.start));
  return asked.unit === held.unit && asked.distance <= held.distance && stepsAsOften && startsAsSoon;
}

/** A larger offset keeps more, but has to wait for a better price. */
function breaksEvenAsSoon(asked: BreakEven, held: BreakEven): boolean {
  const placeOf = ({ offset = 0, coversCosts }: BreakEven) => [offset, coversCosts];
  return isDeepStrictEqual(placeOf(asked), placeOf(held)) && isNoMore(asked.trigger ?? 0, held.trigger ?? 0);
}

/** Distances in different units are not compared. */
function isNoMore(asked: number | Distance, held: number | Distance): boolean {
  const [a, b] = [asDistance(asked), asDistance(held)];
  return a.value === 0 || (a.unit === b.unit && a.value <= b.value);
}
