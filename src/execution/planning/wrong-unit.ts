/** Catches a level whose number was meant in another unit than the one it is read in. */
import Big from 'big.js';
import { gain, priceOf, type Instrument, type Level, type StatedLevels } from '../../trading/levels.js';
import { describeGap, isOutOfReach, looksLikePrice } from '../../trading/plausible-levels.js';
import { opposite, type Side } from '../../trading/vocabulary.js';
import { withAdvice, type Wording } from '../instructions/owner.js';
import { verdict, type DeliveryReason, type Verdict } from '../instructions/reasons.js';
import type { PlanContext } from './context.js';

/** `from` is the price that distances count from, and `other` a position's second price: its entry, or the market's. */
export function refuseUnitOfLevels(
  { sl, tp }: StatedLevels,
  side: Side,
  { from, other = from }: { from: number; other?: number },
  { instrument, wording }: Pick<PlanContext, 'instrument' | 'wording'>,
): Verdict | undefined {
  const check = (kind: 'sl' | 'tp', level: Level) => {
    const [name, toward] = kind === 'sl' ? (['stop loss', opposite(side)] as const) : (['take profit', side] as const);
    const price = priceOf(level, toward, from, instrument);
    const isMisread =
      isOutOfReach(kind, price, [from, other]) ||
      [from, other].some((near) => isPriceAsDistance(level, toward, near, instrument));
    return isMisread ? askAboutUnit('invalid_stops', name, level, price, from, wording) : undefined;
  };
  const asked = (levels: StatedLevels['tp']) => (levels === undefined || levels === 'clear' ? [] : [levels].flat());
  const verdicts = [...asked(sl).map((level) => check('sl', level)), ...asked(tp).map((level) => check('tp', level))];
  return verdicts.find(Boolean);
}

export function refuseUnitOfEntry(
  at: Level,
  toward: Side,
  from: number,
  { instrument, wording }: Pick<PlanContext, 'instrument' | 'wording'>,
): Verdict | undefined {
  const price = priceOf(at, toward, from, instrument);
  // An order can wait as far off as a target.
  const isMisread = isOutOfReach('tp', price, [from]) || isPriceAsDistance(at, toward, from, instrument);
  return isMisread ? askAboutUnit('invalid_entry', 'entry', at, price, from, wording) : undefined;
}

function isPriceAsDistance(level: Level, toward: Side, from: number, instrument: Instrument): boolean {
  const { unit, value, defaultUnit = false } = level;
  if (unit === 'price') return false;
  const gap = Big(priceOf(level, toward, from, instrument))
    .minus(from)
    .abs()
    .toNumber();
  // A percentage near the price is no sign by itself: 1.1% on EURUSD at 1.1 is ordinary.
  const couldBePrice = defaultUnit && unit !== 'percent' && gain(toward, from, value).gt(0);
  return looksLikePrice({ value, gap, couldBePrice }, from);
}

function askAboutUnit(
  reason: DeliveryReason,
  name: string,
  level: Level,
  price: number,
  from: number,
  { advice }: Wording,
): Verdict {
  const { unit, value, defaultUnit } = level;
  const lies = price > 0 ? `${describeGap(price, from)} the price, ${from}` : 'at no price above 0';
  const question =
    unit === 'price'
      ? `The ${name}, ${value}, is read as a price and lies ${lies}. Is it in another unit, such as pips?`
      : `The ${name}, ${value}, is read as ${unit === 'distance' ? 'a distance' : unit} and lies ${lies}. Is it a price?`;
  return verdict(reason, withAdvice(question, defaultUnit ? advice.wrongDefaultUnit : advice.wrongUnit));
}
