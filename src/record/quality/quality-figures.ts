/** What some orders' delays and slippage come to. Pure. */
import Big from 'big.js';
import { compact } from '../../trading/compact.js';
import { roundMoney, sum } from '../../trading/grid.js';
import type { DELAYS, MeasuredFill, SLIPPAGES } from './measured-orders.js';
import type { Delay, QualityFigures, Slippage } from './quality.dto.js';

/** `orders` are all in one currency. */
export function qualityFigures(orders: readonly MeasuredFill[]): QualityFigures {
  return {
    orders: orders.length,
    ...compact({
      signal_to_arrival_ms: delayOf(orders, 'signalToArrivalMs'),
      arrival_to_send_ms: delayOf(orders, 'arrivalToSendMs'),
      send_to_answer_ms: delayOf(orders, 'sendToAnswerMs'),
      against_signal: slippageOf(orders, 'againstSignal'),
      against_quote: slippageOf(orders, 'againstQuote'),
      against_level: slippageOf(orders, 'againstLevel'),
    }),
  };
}

/** Points can be compared only where this is the same. One broker quotes gold with 2 digits, and another with 3. */
export const pointKeyOf = ({ deal, facts }: MeasuredFill) => `${deal.symbol.toUpperCase()} ${facts.point ?? 0}`;

function delayOf(orders: readonly MeasuredFill[], kind: (typeof DELAYS)[number]): Delay | undefined {
  const delays = orders.map(({ quality }) => quality[kind]).filter((ms) => ms !== undefined);
  return delays.length > 0 ? { count: delays.length, ...spreadOf(delays) } : undefined;
}

function slippageOf(orders: readonly MeasuredFill[], kind: (typeof SLIPPAGES)[number]): Slippage | undefined {
  const measured = orders.filter(({ quality }) => quality[kind]);
  const slips = measured.map(({ quality }) => quality[kind]).filter((slip) => slip !== undefined);
  const [first] = measured;
  if (!first) return undefined;
  const points = slips.map((slip) => slip.points);
  const amounts = slips.map(({ money }) => money).filter((money) => money !== null);
  const isOneSymbol = measured.every(
    (each) =>
      (each.deal.symbol === first.deal.symbol && each.facts.point === first.facts.point) ||
      pointKeyOf(each) === pointKeyOf(first),
  );
  return {
    count: slips.length,
    worse: points.filter((each) => each > 0).length,
    better: points.filter((each) => each < 0).length,
    points: isOneSymbol ? { average: roundMoney(Big(sum(points)).div(points.length), 1), ...spreadOf(points) } : null,
    money: amounts.length > 0 ? sum(amounts) : null,
    ...(amounts.length < slips.length && { unpriced: slips.length - amounts.length }),
  };
}

/** The 95th percentile is by nearest rank, so it is a value that was measured. */
function spreadOf(values: readonly number[]): { median: number; p95: number } {
  const sorted = Float64Array.from(values).sort();
  const at = (index: number) => sorted[index] ?? 0;
  const middle = (sorted.length - 1) / 2;
  return {
    median: sum([at(Math.floor(middle)), at(Math.ceil(middle))]) / 2,
    p95: at(Math.ceil((sorted.length * 95) / 100) - 1),
  };
}
