/** Levels in R, the distance from a trade's entry to its first stop. They become distances in price before they are used. */
import Big from 'big.js';
import { compact } from './compact.js';
import type { BreakEven, Trailing } from './exit-rules.js';
import { weightedPrice } from './grid.js';
import { gain, type Distance, type Level, type Rung } from './levels.js';
import type { Deal, Order, Position } from './records.js';
import type { Side } from './vocabulary.js';

/** What an instruction can state in R. `InR` is `'r'` until they are converted, and `Clear` is `'clear'` in a change. */
export interface Targets<InR extends 'r' = never, Clear extends 'clear' = never> {
  tp?: Level<InR> | Rung<InR>[] | Clear;
  trailing?: Trailing<InR> | Clear;
  breakEven?: BreakEven<InR> | Clear;
}

type Stated = Targets<'r', 'clear'>;
export type WithoutR<Words> = Omit<Words, keyof Stated> & Targets<never, 'clear'>;

/** One R, in price. Undefined without a stop, and for one that does not lie where the trade loses. */
export function riskDistance(side: Side, entry: number, stop: number | undefined): Big | undefined {
  const distance = stop && stop > 0 ? gain(side, stop, entry) : undefined;
  return distance?.gt(0) ? distance : undefined;
}

/** From the position's first fill to the stop on the order that opened it. `deals` and `orders` are its own, oldest first. */
export function firstRiskOf({ type }: Pick<Position, 'type'>, deals: readonly Deal[], orders: readonly Order[]) {
  // A netted position that has been reversed starts again with the deal that reversed it.
  const opening = deals.findLast(({ entry }) => entry === 'inout') ?? deals.find(({ entry }) => entry === 'in');
  const order = orders.find(({ ticket }) => ticket === opening?.order);
  if (!order || opening?.type !== type) return undefined;
  return riskDistance(type, weightedPrice(deals.filter((deal) => deal.order === order.ticket)), order.sl);
}

export function usesR(stated: Stated): boolean {
  const { tp, trailing, breakEven } = setIn(stated);
  const levels = [...[tp].flat(), trailing, trailing?.start, breakEven?.trigger];
  return levels.some((level) => typeof level === 'object' && level.unit === 'r');
}

/** The same words with each R as a distance. Undefined if they use R and `risk` is not known. */
export function withoutR<Words extends Stated>(stated: Words, risk: Big | undefined): WithoutR<Words> | undefined {
  if (!risk && usesR(stated)) return undefined;
  const inPrice = (multiple: number) =>
    Big(multiple)
      .times(risk ?? 0)
      .round(10)
      .toNumber();
  const level = (given: Level<'r'>): Level =>
    given.unit === 'r' ? { unit: 'distance', value: inPrice(given.value) } : { ...given, unit: given.unit };
  const profit = (given: number | Distance<'r'> | undefined): number | Distance | undefined => {
    if (typeof given !== 'object') return given;
    return given.unit === 'r' ? { unit: 'distance', value: inPrice(given.value) } : { ...given, unit: given.unit };
  };
  const target = (given: Level<'r'> | Rung<'r'>[]) =>
    Array.isArray(given) ? given.map((rung) => ({ ...level(rung), part: rung.part })) : level(given);
  const trail = ({ distance, unit, step, start }: Trailing<'r'>): Trailing => {
    const gap = unit === 'r' ? { distance: inPrice(distance), unit: 'distance' as const } : { distance, unit };
    return compact({ ...gap, step, start: profit(start) });
  };

  const { tp, trailing, breakEven, ...rest } = stated;
  return {
    ...rest,
    ...compact({
      tp: unlessClear(tp, target),
      trailing: unlessClear(trailing, trail),
      breakEven: unlessClear(breakEven, (rule: BreakEven<'r'>) => compact({ ...rule, trigger: profit(rule.trigger) })),
    }),
  };
}

function setIn({ tp, trailing, breakEven }: Stated): Targets<'r'> {
  const set = <Rule>(rule: Rule | 'clear') => (rule === 'clear' ? undefined : rule);
  return { tp: set(tp), trailing: set(trailing), breakEven: set(breakEven) };
}

function unlessClear<From extends object, To>(rule: From | 'clear' | undefined, convert: (rule: From) => To) {
  return typeof rule === 'object' ? convert(rule) : rule;
}
