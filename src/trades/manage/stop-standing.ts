/** Where a position's stop stands after a change, and what it still waits for. Pure. */
import type Big from 'big.js';
import { breakEvenStop, isFrozen, leastStopGap, nextStop, onGrid, type ExitRules } from '../../trading/exit-rules.js';
import { ahead, asDistance, closingPrice, distanceOf, gain } from '../../trading/levels.js';
import type { Distance, Instrument, Quote } from '../../trading/levels.js';
import type { Position } from '../../trading/records.js';
import { tightensStop } from '../../trading/stops.js';

const FROZEN = 'The broker allows no change while the price is this near one of its levels, so the stop waits.';

export interface StopFacts {
  position: Pick<Position, 'type' | 'price_open' | 'sl' | 'tp'> & { costDistance?: number };
  stopBefore: number;
  /** The stop that the change itself has set. */
  stopSet?: number;
  /** Those of its plan's rules that the change has set. */
  rules: Pick<ExitRules, 'trailing' | 'breakEven'>;
  quote: Quote;
  instrument: Instrument;
}

export interface StopStanding {
  stop: 'moved' | 'stays' | 'waits';
  message: string;
  /** Its rules call for a move now, which the broker has not made yet. */
  isDue?: true;
}

export function stopStanding(facts: StopFacts): StopStanding {
  const { position, stopBefore, stopSet, rules, quote, instrument } = facts;
  const hasMoved = position.sl !== stopBefore;
  const moved = position.sl ? `The stop has moved to ${position.sl}.` : 'The stop has been removed.';
  const waits = (text: string): StopStanding => ({ stop: 'waits', message: hasMoved ? `${moved} ${text}` : text });
  const stays = (message: string): StopStanding => ({ stop: 'stays', message });

  // A trailing stop is due again with every better price, so once it has moved only the break-even is waited for.
  const hasTrailed = hasMoved && position.sl !== stopSet;
  const due = nextStop(position, hasTrailed ? { breakEven: rules.breakEven } : rules, quote, instrument);
  if (due !== undefined) return { ...waits(`The stop is due at ${due}, but has not moved there yet.`), isDue: true };
  const waitsFor = breakEvenWait(facts) ?? (hasMoved ? undefined : trailingWait(facts));
  if (waitsFor) return waits(waitsFor);

  if (hasMoved) return { stop: 'moved', message: moved };
  if (rules.breakEven) return stays(`The stop stays at ${position.sl}, which is at break-even or better.`);
  if (rules.trailing) return stays(`The stop stays at ${position.sl} until trailing would bring it closer.`);
  return stays(position.sl ? `The stop is at ${position.sl} already.` : 'It has no stop.');
}

function breakEvenWait(facts: StopFacts): string | undefined {
  const { position, rules, instrument } = facts;
  const stop = rules.breakEven && breakEvenStop(position, rules.breakEven, instrument);
  if (!stop || !tightensStop(position, stop)) return undefined;
  const withRoom = ahead(position.type, stop, leastStopGap(instrument.spec));
  const price = pricePast(facts, withRoom, priceAtProfit(rules.breakEven?.trigger ?? 0, facts));
  return isReached(price, facts) ? FROZEN : `The stop moves to break-even, ${stop}, once the price reaches ${price}.`;
}

function trailingWait(facts: StopFacts): string | undefined {
  const { position, rules, quote, instrument } = facts;
  if (!rules.trailing) return undefined;
  const { start } = rules.trailing;
  const price = start === undefined ? undefined : pricePast(facts, priceAtProfit(start, facts));
  if (price !== undefined && !isReached(price, facts)) return `The stop trails once the price reaches ${price}.`;
  return isFrozen(position, quote, instrument.spec) ? FROZEN : undefined;
}

function priceAtProfit(profit: number | Distance, { position, instrument }: StopFacts): Big {
  const { unit, value } = asDistance(profit);
  return ahead(position.type, position.price_open, distanceOf(unit, value, position.price_open, instrument));
}

/** The first price on the grid that has reached them all. */
function pricePast({ position: { type }, instrument }: StopFacts, ...prices: Big[]): number {
  const quoted = prices.map((price) => onGrid(price, type, instrument.spec));
  return type === 'buy' ? Math.max(...quoted) : Math.min(...quoted);
}

function isReached(price: number, { position: { type }, quote }: StopFacts): boolean {
  return gain(type, price, closingPrice(type, quote)).gte(0);
}
