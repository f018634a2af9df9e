/** What an account has made or lost since its trading day began. Pure. */
import { isTrade } from '../trading/deals.js';
import { difference, roundMoney, sum } from '../trading/grid.js';
import type { AccountInfo, Deal, Position, Ticket } from '../trading/records.js';
import { CREDIT_DEALS, TRANSFERS } from '../trading/vocabulary.js';

/** Whether anything was open when the day began: the day's deals then do not add up to the lots that are open now. */
export function heldOvernight(positions: readonly Position[], today: readonly Deal[]): boolean {
  const lots = new Map<Ticket, number>();
  const add = (position: Ticket, amount: number) => lots.set(position, sum([lots.get(position) ?? 0, amount]));
  for (const { identifier, type, volume } of positions) add(identifier, type === 'buy' ? volume : -volume);
  for (const { position_id, type, volume } of today.filter(isTrade))
    add(position_id, type === 'buy' ? -volume : volume);
  return [...lots.values()].some((left) => left !== 0);
}

/** The open profit of a moment at the day's start, from the balance and equity then. */
export function openProfitThen(
  then: Pick<AccountInfo, 'balance' | 'equity'>,
  creditNow: number,
  today: readonly Deal[],
): number {
  const granted = today.filter(({ type }) => CREDIT_DEALS.includes(type)).map(({ profit }) => profit);
  return sum([then.equity, -then.balance, -creditNow, ...granted]);
}

export function openProfitOf({ equity, balance, credit }: Pick<AccountInfo, 'equity' | 'balance' | 'credit'>): number {
  return sum([equity, -balance, -credit]);
}

/** `carried` is the open profit that the day began with, which belongs to earlier days. Null if it is not known. */
export function dayResult(
  info: Pick<AccountInfo, 'equity' | 'balance' | 'credit' | 'currency_digits'>,
  today: readonly Deal[],
  carried: number | null,
): { closed: number; result: number | null } {
  const closed = sum(
    today
      .filter(({ type }) => !TRANSFERS.includes(type))
      .flatMap(({ profit, commission, swap, fee }) => [profit, commission, swap, fee]),
  );
  const round = (amount: number) => roundMoney(amount, info.currency_digits);
  return {
    closed: round(closed),
    result: carried === null ? null : round(difference(sum([closed, openProfitOf(info)]), carried)),
  };
}
