/** What figures and deals come to in money. Money that is moved is neither gain nor loss. */
import Big from 'big.js';
import { difference, sum } from '../../trading/grid.js';
import type { Money } from '../../trading/limits.js';
import type { AccountInfo, Deal } from '../../trading/records.js';
import { CREDIT_DEALS, TRANSFERS } from '../../trading/vocabulary.js';

export type Funds = Pick<AccountInfo, 'balance' | 'equity' | 'credit'>;

/** A broker's credit is in the equity, but is neither gain nor loss. */
export const ownEquity = ({ equity, credit }: Funds) => difference(equity, credit);

export const floatingOf = (funds: Funds) => difference(ownEquity(funds), funds.balance);

/** What these deals add to the balance, after costs. */
export function net(deals: readonly Deal[]): number {
  return sum(
    deals
      .filter(({ type }) => !CREDIT_DEALS.includes(type))
      .flatMap(({ profit, commission, swap, fee }) => [profit, commission, swap, fee].filter(Boolean)),
  );
}

export const isTrade = ({ type }: Deal) => type === 'buy' || type === 'sell';

export const isTransfer = ({ type }: Deal) => TRANSFERS.includes(type);

/** Most brokers book a bonus as credit, and some into the balance. */
export const withBonusInBalance = (deals: readonly Deal[]) =>
  deals.map((deal): Deal => (deal.type === 'bonus' ? { ...deal, type: 'correction' } : deal));

/**
 * How far a deal moves the capital that a floor is measured from, given the profit above that capital. A withdrawal takes
 * profit first, which leaves the floor where it is.
 */
export function capitalMovedBy(deal: Deal, profit: number): number {
  if (!isTransfer(deal)) return 0;
  const amount = net([deal]);
  return deal.type === 'balance' && amount < 0 ? Math.min(0, sum([amount, Math.max(0, profit)])) : amount;
}

export function inMoney({ percent = 0, amount }: Money, base: number): number {
  return amount ?? Big(base).times(percent).div(100).round(2, Big.roundDown).toNumber();
}

/** For a sentence. */
export const cents = (amount: number) => amount.toLocaleString('en-US', { minimumFractionDigits: 2 });
