/** What has happened to an account between two readings: its deals in order, and the ends of the days among them. */
import { toBrokerMs, toUtcMs, type BrokerClock } from '../../trading/broker-time.js';
import { sum } from '../../trading/grid.js';
import type { Limits } from '../../trading/limits.js';
import type { Deal, Position } from '../../trading/records.js';
import { tradingDay } from '../calendar.js';
import { net, type Funds } from './amounts.js';

export interface LossReading extends Funds {
  nowMs: number;
  clock: BrokerClock;
  /** Those that are new since the record's `readAtS`. On a new day, or for a new rule, also all since the day began. */
  deals: readonly Deal[];
  /** What is open now. With it the deals show when the account was flat. */
  positions?: readonly Position[];
  /** The earlier deals of the positions that `deals` close, for the losing run. */
  earlier?: readonly Deal[];
  /** Only for a replay: the challenge's deals from before `deals`. */
  past?: readonly Deal[];
}

/** `balance` is as the moment left it. Without a deal, it is the end of a day. */
export interface Moment {
  atMs: number;
  balance: number;
  deal?: Deal;
  amount: number;
}

/** Days in which nothing happened change nothing, and are left out. */
export function* momentsOf(
  limits: Limits,
  from: { dayStartMs: number; balance: number },
  deals: readonly Deal[],
  { nowMs, clock }: LossReading,
): Generator<Moment> {
  let { balance } = from;
  let { endMs } = tradingDay(limits, from.dayStartMs);
  for (const deal of deals) {
    const [atMs, amount] = [Math.min(toUtcMs(deal.time_msc, clock), nowMs), net([deal])];
    if (atMs >= endMs) {
      yield { atMs: endMs, balance, amount: 0 };
      endMs = tradingDay(limits, atMs).endMs;
    }
    balance = sum([balance, amount]);
    yield { atMs, balance, deal, amount };
  }
  if (nowMs >= endMs) yield { atMs: endMs, balance, amount: 0 };
}

export function dealsSince(sinceMs: number, { deals, clock }: LossReading): Deal[] {
  const sinceMsc = toBrokerMs(sinceMs, clock);
  return deals.filter(({ time_msc }) => time_msc >= sinceMsc);
}
