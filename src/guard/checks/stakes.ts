/**
 * What an account has at stake, and how a trade would change that. A stake is some lots with their price and their
 * stop.
 */
import { openingPrice } from '../../trading/exposure.js';
import { sum } from '../../trading/grid.js';
import type { IntentOf } from '../../trading/intent.js';
import { dealingPrice } from '../../trading/records.js';
import { stakeOfOrder, stakeOfPosition, type Stake } from '../../trading/risk.js';
import { isMarketType, sideOf, SIDES } from '../../trading/vocabulary.js';
import { atWorst, isPosition, sideKey } from '../../trading/worst-case.js';
import type { OpenTrades } from '../requests/request-quota.js';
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

export function stakesIn({ positions, orders, inFlight, unconfirmed, stopsOwed }: AccountSnapshot): Stake[] {
  return [
    ...positions.map((open) => stakeOfPosition({ ...open, sl: open.sl || (stopsOwed.get(open.ticket) ?? 0) })),
    ...orders.map(stakeOfOrder),
    ...inFlight.unseen,
    ...unconfirmed,
  ];
}

export function openTradesIn(snapshot: AccountSnapshot): OpenTrades {
  return { positions: snapshot.positions, count: stakesIn(snapshot).filter(({ lots }) => lots > 0).length };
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
