/** A trailing stop and a break-even in words, for a delivery's trace. */
import Big from 'big.js';
import type { BreakEven, ExitRules, Trailing } from '../../trading/exit-rules.js';
import { priceOf, type Instrument } from '../../trading/levels.js';
import type { Side } from '../../trading/vocabulary.js';

/** With it, each distance from the entry is also given as a price. */
interface Entry {
  side: Side;
  price: number;
  instrument: Instrument;
}

const pips = (count: number) => `${Big(count).toFixed()} ${count === 1 ? 'pip' : 'pips'}`;

/** A sentence for each rule that is set or removed. */
export function describeStopRules({ trailing, breakEven }: ExitRules, entry?: Entry): string[] {
  const at = (value: number) =>
    entry ? ` (${priceOf({ unit: 'pips', value }, entry.side, entry.price, entry.instrument)})` : '';
  return [
    ...(trailing === undefined ? [] : [`Trailing stop: ${trailing ? describeTrailing(trailing, at) : 'none'}.`]),
    ...(breakEven === undefined ? [] : [`Break-even: ${breakEven ? describeBreakEven(breakEven, at) : 'none'}.`]),
  ];
}

function describeTrailing({ distance, unit, step, start }: Trailing, at: (pips: number) => string): string {
  const gap = unit === 'percent' ? `${distance}%` : unit === 'distance' ? String(distance) : pips(distance);
  const steps = step === undefined ? 'a tenth of that' : pips(step);
  const from = start === undefined ? 'from the start' : `from ${pips(start)} of profit${at(start)}`;
  return `${gap} behind the price, ${step === 0 ? 'on every move' : `in steps of ${steps}`}, ${from}`;
}

function describeBreakEven({ trigger, offset = 0 }: BreakEven, at: (pips: number) => string): string {
  const place = offset === 0 ? 'the entry price' : `${pips(offset)} past the entry price`;
  return `at ${pips(trigger)} of profit${at(trigger)}, the stop moves to ${place}${at(offset)}`;
}
