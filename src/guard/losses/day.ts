/** What a day's loss is measured from. */
import { toBrokerMs } from '../../trading/broker-time.js';
import { difference, sum } from '../../trading/grid.js';
import type { Limits, LossRecord } from '../../trading/limits.js';
import type { Deal } from '../../trading/records.js';
import { capitalMovedBy, floatingOf, net } from './amounts.js';
import { heldOver, type Span } from './position-spans.js';
import { dealsSince, type LossReading } from './timeline.js';

type Day = LossRecord['day'];

/** A reading within this of the reset shows the reset's own figures. */
const ON_TIME_MS = 5000;

/** What is known of an account since its record. `fresh` are the deals that the record lacks. */
export interface Update {
  before: LossRecord | null;
  reading: LossReading;
  fresh: readonly Deal[];
  /** Only where the reading has the open positions. */
  spans?: readonly Span[];
}

export function openingOf({ daily_loss }: Limits, { balance, equity }: Day): number {
  return { balance, equity, higher: Math.max(balance, equity) }[daily_loss?.basis ?? 'higher'];
}

/**
 * The open profit at a reset. If nobody was looking, it lies between the last look before and what the positions have
 * come to since, as far as anyone can tell. Without such a look it has no `low`.
 */
export function floatingAt(resetMs: number, update: Update): { high: number; low?: number } {
  const { before, reading, fresh, spans } = update;
  const resetMsc = toBrokerMs(resetMs, reading.clock);
  const isOnTime = reading.nowMs - resetMs <= ON_TIME_MS;
  // The open profit of the last reading may have been closed before the reset, and is then in the opening balance.
  const lastLook = fresh.every(({ time_msc }) => time_msc >= resetMsc) ? before?.floating.amount : undefined;
  if (!spans) {
    const amount = (isOnTime ? undefined : lastLook) ?? floatingOf(reading);
    return { high: amount, low: amount };
  }
  const held = heldOver(resetMs, spans, reading);
  const since = sum(
    held.flatMap(({ deals, floating }) => [floating, net(deals.filter(({ time_msc }) => time_msc >= resetMsc))]),
  );
  if (isOnTime || held.length === 0) return { high: since, low: since };
  if (lastLook === undefined || !before || before.day.startMs >= resetMs) return { high: Math.max(0, since) };
  return { high: Math.max(lastLook, since), low: Math.min(lastLook, since) };
}

/** `unexplained` is a rise of the balance that no deal explains, which is never taken for a gain. */
export function advanceDay(limits: Limits, startMs: number, update: Update, unexplained: number): Day {
  const { before, reading, fresh } = update;
  if (before?.day.startMs === startMs) {
    const transfers = transfersAfter(limits, before.day, before.balance, fresh, reading);
    return funded({ ...before.day, transfers: sum([transfers, unexplained]) });
  }
  const today = dealsSince(startMs, reading);
  const balance = difference(reading.balance, net(today));
  const day = { startMs, balance, equity: sum([balance, floatingAt(startMs, update).high]), transfers: 0 };
  return funded({ ...day, transfers: transfersAfter(limits, day, balance, today, reading) });
}

/**
 * Where limits speak of a challenge or of payouts, the day's profit is only what the gauge counts as gained. Taking it
 * out then uses up none of the limit.
 */
function transfersAfter(limits: Limits, day: Day, from: number, deals: readonly Deal[], reading: LossReading): number {
  const expectsPayouts = limits.initial_balance !== undefined || limits.max_drawdown?.on_payout !== undefined;
  const base = expectsPayouts
    ? difference(Math.max(day.balance, openingOf(limits, day)), Math.min(0, floatingOf(reading)))
    : day.balance;
  let [balance, transfers] = [from, day.transfers];
  for (const deal of deals) {
    transfers = sum([transfers, capitalMovedBy(deal, sum([balance, -base, -transfers]))]);
    balance = sum([balance, net([deal])]);
  }
  return transfers;
}

/** An account that was empty at the reset opens its day with what is then paid in. */
function funded(day: Day): Day {
  const { balance, equity, transfers } = day;
  return balance > 0
    ? day
    : { ...day, balance: sum([balance, transfers]), equity: sum([equity, transfers]), transfers: 0 };
}
