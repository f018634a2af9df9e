/** A trailing stop, a break-even and a closing time in words, for a delivery's trace. */
import type { BreakEven, ExitRules, Trailing } from '../../trading/exit-rules.js';
import { asDistance, priceOf, type Distance, type Instrument } from '../../trading/levels.js';
import type { Side } from '../../trading/vocabulary.js';
import { distanceInWords } from '../../wording/exit-plan.js';

/** With it, each distance from the entry is also given as a price. */
interface Entry {
  side: Side;
  price: number;
  instrument: Instrument;
}

type PriceAt = (distance: number | Distance) => string;

/** A sentence for each rule that is set or removed. */
export function describeStopRules({ trailing, breakEven, closeAtMs }: ExitRules, entry?: Entry): string[] {
  const at: PriceAt = (distance) =>
    entry ? ` (${priceOf(asDistance(distance), entry.side, entry.price, entry.instrument)})` : '';
  return [
    ...(trailing === undefined ? [] : [`Trailing stop: ${trailing ? describeTrailing(trailing, at) : 'none'}.`]),
    ...(breakEven === undefined ? [] : [`Break-even: ${breakEven ? describeBreakEven(breakEven, at) : 'none'}.`]),
    ...(closeAtMs === undefined ? [] : [`Closing time: ${closeAtMs ? new Date(closeAtMs).toISOString() : 'none'}.`]),
  ];
}

function describeProfit(profit: number | Distance, at: PriceAt): string {
  const { value, unit } = asDistance(profit);
  return `${distanceInWords(value, unit)} of profit${at(profit)}`;
}

function describeTrailing({ distance, unit, step, start }: Trailing, at: PriceAt): string {
  const steps = step === 0 ? 'on every move' : `in steps of ${step ? distanceInWords(step) : 'a tenth of that'}`;
  const from = start === undefined ? 'the start' : describeProfit(start, at);
  return `${distanceInWords(distance, unit)} behind the price, ${steps}, from ${from}`;
}

function describeBreakEven({ trigger, offset = 0, coversCosts }: BreakEven, at: PriceAt): string {
  const when = trigger === undefined ? 'as soon as the broker takes it' : `at ${describeProfit(trigger, at)}`;
  const place = offset === 0 ? 'the entry price' : `${distanceInWords(offset)} past the entry price`;
  return `${when}, the stop moves to ${place}${at(offset)}${coversCosts ? ', plus commission and swap' : ''}`;
}
