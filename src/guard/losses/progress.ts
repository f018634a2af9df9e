/** How far a challenge has come, and which entries that bars. */
import Big from 'big.js';
import { isoTime } from '../../platform/api/iso-time.js';
import { toBrokerMs, type BrokerClock } from '../../trading/broker-time.js';
import { difference, sum } from '../../trading/grid.js';
import type { Breach, Limits, LossRecord, Tally } from '../../trading/limits.js';
import type { Progress } from '../../trading/progress.js';
import type { Position } from '../../trading/records.js';
import { tradingDay } from '../calendar.js';
import { cents, floatingOf, type Funds } from './amounts.js';
import { runAt } from './losing-run.js';
import { isTargetReached, minProfitOf, targetOf } from './tally.js';

/** A reason why no entry can be made: for a refusal, and for the status. */
export interface ProgressBar {
  breach: Breach & { rule: 'profit_target' | 'pause_after_losses' };
  message: string;
  until: string | null;
}

export interface Present {
  funds: Funds;
  nowMs: number;
  /** An opening that costs nothing leaves the balance as it was, so the record may lack it. */
  open?: { positions: readonly Position[]; clock: BrokerClock };
}

/** Its divisions stop at two decimals and round up, so that a share that is too large never reads as the limit itself. */
const RoundedUp = Object.assign(Big(), { DP: 2, RM: Big.roundUp });

export function progressOf(
  limits: Limits,
  { tally, run }: LossRecord,
  present: Present,
): { progress: Progress; bars: ProgressBar[] } {
  const progress: Progress = {};
  const bars: ProgressBar[] = [];
  if (tally && limits.min_trading_days)
    progress.min_trading_days = daysOf(limits, limits.min_trading_days.days, tally, present);
  if (tally && limits.best_day) progress.best_day = bestDayOf(limits.best_day, tally);
  const target = tally && targetOf(limits, tally);
  if (tally && target !== undefined) {
    const [{ profit }, reached] = [tally, isTargetReached(limits, tally)];
    progress.profit_target = { target, profit, left: Math.max(0, difference(target, profit)), reached };
    if (reached) {
      const { message, entries } = wayToFinish(limits, progress, tally);
      progress.next_step = message;
      const until = entries === 'tomorrow' ? isoTime(tradingDay(limits, present.nowMs).endMs) : null;
      if (entries !== 'now')
        bars.push({ breach: { rule: 'profit_target', limit: target, value: profit }, message, until });
    }
  }
  if (run && limits.pause_after_losses) {
    const { losses: limit } = limits.pause_after_losses;
    const { losses, pausedUntilMs } = runAt(limits, run, present.nowMs);
    const until = pausedUntilMs === undefined ? null : isoTime(pausedUntilMs);
    progress.pause_after_losses = { limit, losses, paused_until: until };
    const value = Math.max(limit, losses);
    const message = `Entries are paused after ${value === 1 ? 'a loss' : `${value} losses in a row`}.`;
    if (until) bars.push({ breach: { rule: 'pause_after_losses', limit: until, value }, message, until });
  }
  return { progress, bars };
}

function daysOf(limits: Limits, required: number, tally: Tally, { funds, nowMs, open }: Present) {
  const least = minProfitOf(limits, tally);
  if (least !== undefined) {
    const done = tally.profitable && tally.profitable.least >= least ? tally.profitable.days : 0;
    const today_counts = sum([tally.today.profit, Math.min(0, floatingOf(funds))]) >= least;
    return { required, done, today_counts, met: done >= required };
  }
  const { startMs } = tradingDay(limits, nowMs);
  const isOpened = open?.positions.some(({ time_msc }) => time_msc >= toBrokerMs(startMs, open.clock));
  const today_counts = tally.today.opened || isOpened === true;
  const done = tally.daysOpened + Number(today_counts);
  return { required, done, today_counts, met: done >= required };
}

function bestDayOf({ percent, of = 'net' }: NonNullable<Limits['best_day']>, tally: Tally): Progress['best_day'] {
  const profit = Math.max(tally.bestDay, tally.today.profit);
  const whole = of === 'net' ? tally.profit : sum([tally.winningDays, Math.max(0, tally.today.profit)]);
  const lacking = RoundedUp(profit).times(100).div(percent).minus(whole).round(2).toNumber();
  const profit_needed = profit > 0 ? Math.max(0, lacking) : 0;
  return {
    max_percent: percent,
    profit,
    share_percent: whole > 0 ? RoundedUp(profit).times(100).div(whole).toNumber() : null,
    met: profit_needed === 0,
    profit_needed,
  };
}

/** With the target reached, an entry is allowed only while it can bring the trader closer to passing. */
function wayToFinish(
  limits: Limits,
  { min_trading_days: days, best_day: best }: Progress,
  tally: Tally,
): { message: string; entries: 'now' | 'tomorrow' | 'never' } {
  const least = minProfitOf(limits, tally);
  const steps: string[] = [];
  let canHelpToday = false;
  if (days && !days.met) {
    const left = days.required - days.done;
    const kind = least === undefined ? 'an opening, however small' : `a profit of ${cents(least)}`;
    const pending = least !== undefined && days.today_counts ? ' Today will count if it ends as it stands.' : '';
    steps.push(`It takes ${left} more ${left === 1 ? 'day' : 'days'} with ${kind}.${pending}`);
    canHelpToday = !days.today_counts;
  }
  if (best && !best.met) {
    steps.push(`For the best day's share, other days must make ${cents(best.profit_needed)} more.`);
    // More profit on the best day itself only raises its share.
    canHelpToday ||= tally.today.profit < tally.bestDay;
  }
  const entries = steps.length === 0 ? 'never' : canHelpToday ? 'now' : 'tomorrow';
  const close = {
    never: 'Close what is still open, and cancel pending orders. To trade on, raise or remove the target.',
    now: 'Entries are allowed for that.',
    tomorrow: 'No entry today can help, so entries wait for the next day.',
  }[entries];
  return { entries, message: ['The profit target is reached.', ...steps, close].join(' ') };
}
