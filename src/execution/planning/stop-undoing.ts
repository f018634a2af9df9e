/** Whether a plan would at once move a stop that is being set, and which of its rules would. Pure. */
import { nextStop, type ExitRules, type PositionPrices } from '../../trading/exit-rules.js';
import type { Instrument, Quote } from '../../trading/levels.js';

const STOP_RULES = [
  { rule: 'trailing', name: 'trailing stop', field: 'trailing' },
  { rule: 'breakEven', name: 'break-even', field: 'break_even' },
] as const;

/** `position` has the new stop. `clearing` is the words that end the rules in its way. */
export function describeUndoing(position: PositionPrices, rules: ExitRules, quote: Quote, instrument: Instrument) {
  const stop = nextStop(position, rules, quote, instrument);
  if (stop === undefined) return undefined;
  const due = STOP_RULES.filter(({ rule }) => nextStop(position, { [rule]: rules[rule] }, quote, instrument));
  return {
    problem: `The plan's ${due.map(({ name }) => name).join(' and ')} would at once move the stop to ${stop}.`,
    clearing: due.map(({ field }) => `${field} "clear"`).join(' and '),
  };
}
