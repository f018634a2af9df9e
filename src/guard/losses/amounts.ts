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
  const amounts: number[] = [];
  for (const { type, profit, commission, swap, fee } of deals)
    if (!CREDIT_DEALS.includes(type)) amounts.push(profit, commission, swap, fee);
  return sum(amounts.filter(Boolean));
}

export const isTransfer = ({ type }: Deal) => TRANSFERS.includes(type);

export const isWithdrawal = (deal: Deal) => deal.type === 'balance' && net([deal]) < 0;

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
  return isWithdrawal(deal) ? Math.min(0, sum([amount, Math.max(0, profit)])) : amount;
}

export function inMoney({ percent = 0, amount }: Money, base: number): number {
  return amount ?? Big(base).times(percent).times('0.01').round(2, Big.roundDown).toNumber();
}

/** For a sentence. */
export const cents = (amount: number) => amount.toLocaleString('en-US', { minimumFractionDigits: 2 });
