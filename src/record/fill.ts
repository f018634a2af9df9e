/** A deal as the record keeps it. */
import { compareTickets, type Deal } from '../trading/records.js';
import type { Origin } from './origin.js';

/** What the deal itself does not say. It is gathered once, when the deal is first recorded. */
export interface DealFacts {
  origin?: Origin;
  /** The stop loss on its order, in the broker's history. */
  orderStop?: number;
  /** The price of the pending order, stop loss or take profit that it filled. */
  level?: number;
  /** The symbol's point. It is looked up only for a deal that has a price to be compared with. */
  point?: number;
}

export interface KnownDeal {
  deal: Deal;
  facts: DealFacts;
  at: Date;
  /** The broker's clock had not been measured, so `at` is worked out again once it has. */
  timeAssumed: boolean;
}

/** A `charge` is a commission, interest, tax or dividend in a deal of its own. A `transfer` is no profit. */
export type Effect = 'opens' | 'closes' | 'charge' | 'transfer';

export interface Amounts {
  profit: number;
  commission: number;
  swap: number;
  fee: number;
}

/** What one deal does to one trade. A reversal is two fills: it closes one trade and opens the next. */
export interface Fill extends KnownDeal, Amounts {
  effect: Effect;
  lots: number;
}

export const fillKey = ({ deal, effect }: Pick<Fill, 'deal' | 'effect'>) => `${deal.ticket} ${effect}`;

/** Tickets only rise, where a broker's clock goes back an hour in autumn. A reversal closes before it opens. */
export function inDealingOrder<Each extends Pick<Fill, 'deal' | 'effect'>>(fills: readonly Each[]): Each[] {
  const opensLast = ({ effect }: Each) => Number(effect === 'opens');
  return fills.toSorted((a, b) => compareTickets(a.deal.ticket, b.deal.ticket) || opensLast(a) - opensLast(b));
}
