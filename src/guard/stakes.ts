/**
 * What an account has at stake, and how a trade would change that. A stake is some lots with their price and their
 * stop.
 */
import { openingPrice } from '../trading/exposure.js';
import { sum } from '../trading/grid.js';
import type { IntentOf } from '../trading/intent.js';
import { dealingPrice } from '../trading/records.js';
import { stakeOfOrder, stakeOfPosition, type Stake } from '../trading/risk.js';
import { widerStop } from '../trading/stops.js';
import { isMarketType, sideOf, SIDES } from '../trading/vocabulary.js';
import { isNetting, type AccountSnapshot } from './account-snapshot.js';

/** How the account stands after a trade, with each stop as wide as it may come to be. */
export interface Effect {
  /** The trade itself, which the guard remembers until the terminal's lists show it. */
  stake: Stake;
  /** All that the account then has at stake. */
  account: Stake[];
  /** The part of `account` that the trade's stop protects. */
  trade: Stake[];
  /** For a change: the same part as it stands now. */
  tradeBefore?: Stake[];
}

const isPosition = ({ opened }: Stake) => opened !== undefined;
const isChange = ({ lots, ticket }: Stake) => lots === 0 && ticket !== undefined;
const sideKey = ({ side, symbol }: Stake) => `${side} ${symbol}`;

export function stakesIn({ positions, orders, inFlight, unconfirmed, stopsOwed }: AccountSnapshot): Stake[] {
  return [
    ...positions.map((open) => stakeOfPosition({ ...open, sl: open.sl || (stopsOwed.get(open.ticket) ?? 0) })),
    ...orders.map(stakeOfOrder),
    ...inFlight.unseen,
    ...unconfirmed,
  ];
}

/**
 * Gives each stake the widest stop that it may come to have. A change that is not listed yet may or may not have been
 * made. A netted position takes the stop of the order that fills last, so every stake on its side gets the widest stop
 * among the orders.
 */
export function atWorst(stakes: readonly Stake[], netting: boolean): Stake[] {
  const changes = stakes.filter(isChange);
  const held = stakes.filter(({ lots }) => lots > 0);
  const imposed = new Map<string, number>();
  for (const stake of netting ? [...changes, ...held.filter((each) => !isPosition(each))] : [])
    imposed.set(sideKey(stake), widerStop(stake.side, stake.sl, imposed.get(sideKey(stake)) ?? stake.sl));

  return held.map((stake) => {
    const own = changes.filter(({ ticket }) => ticket === stake.ticket);
    const stops = [imposed.get(sideKey(stake)) ?? stake.sl, ...own.map(({ sl }) => sl)];
    const prices = [stake.price, ...own.map(({ price }) => price).filter(Boolean)];
    return {
      ...stake,
      sl: stops.reduce((widest, sl) => widerStop(stake.side, widest, sl), stake.sl),
      price: stake.side === 'buy' ? Math.max(...prices) : Math.min(...prices),
    };
  });
}

/** A market order deals at the quote, whatever price its sender names. */
export function stakeOfEntry(intent: IntentOf<'place'>, { tick }: Pick<AccountSnapshot, 'tick'>): Stake {
  const { symbol, type, volume: lots, sl = 0, price, stoplimit } = intent;
  const quote = tick ? dealingPrice(sideOf(type), tick) : 0;
  return {
    symbol,
    side: sideOf(type),
    lots,
    sl,
    price: isMarketType(type) ? quote : openingPrice(type, price, stoplimit),
  };
}

export function effectOfEntry(intent: IntentOf<'place'>, snapshot: AccountSnapshot): Effect {
  const stake = stakeOfEntry(intent, snapshot);
  const netting = isNetting(snapshot);
  const isAlongside = (other: Stake) => netting && sideKey(other) === sideKey(stake);
  // On a netting account a market order's stop replaces the position's at once. A pending order's may never do so.
  const before = stakesIn(snapshot).map((other) =>
    isMarketType(intent.type) && isAlongside(other) && isPosition(other) ? { ...other, sl: stake.sl } : other,
  );
  const account = atWorst([...before, stake], netting);
  return { stake, account, trade: netting ? account.filter(isAlongside) : [stake] };
}

/** `changed` is a listed position or order, as the change would leave it. */
export function effectOfChange(changed: Stake, snapshot: AccountSnapshot): Effect {
  const { symbol, side, sl, ticket } = changed;
  const stake = { symbol, side, sl, ticket, lots: 0, price: isPosition(changed) ? 0 : changed.price };
  const netting = isNetting(snapshot);
  const isTarget = (other: Stake) =>
    other.ticket === ticket && other.lots > 0 && isPosition(other) === isPosition(changed);
  const isBehind = (other: Stake) => (netting ? sideKey(other) === sideKey(changed) : isTarget(other));
  const before = stakesIn(snapshot);
  const account = atWorst([...before.map((other) => (isTarget(other) ? changed : other)), stake], netting);
  return { stake, account, trade: account.filter(isBehind), tradeBefore: atWorst(before, netting).filter(isBehind) };
}

/** On a netting account the two sides of a symbol cannot be open together, so only the larger counts. */
export function lotsBySymbol(stakes: readonly Stake[], netting: boolean): Map<string, number> {
  const symbols = [...new Set(stakes.filter(({ lots }) => lots > 0).map(({ symbol }) => symbol))];
  return new Map(
    symbols.map((name) => {
      const sides = SIDES.map((wanted) =>
        sum(stakes.filter(({ symbol, side }) => symbol === name && side === wanted).map(({ lots }) => lots)),
      );
      return [name, netting ? Math.max(...sides) : sum(sides)];
    }),
  );
}

export function positionCount(stakes: readonly Stake[], netting: boolean): number {
  const open = stakes.filter(({ lots }) => lots > 0);
  return netting ? new Set(open.map(({ symbol }) => symbol)).size : open.length;
}
