/** What the total loss is measured from. Every kind of peak is kept, so that a change of the trail forgives none. */
import { NEW_YORK_CLOSE, zoneOffsetS } from '../../trading/broker-time.js';
import { difference, sum } from '../../trading/grid.js';
import type { Drawdown, Limits, LossRecord, Peaks, TRAILS } from '../../trading/limits.js';
import { tradingDay } from '../calendar.js';
import { capitalMovedBy, isTransfer, isWithdrawal, ownEquity } from './amounts.js';
import type { Update } from './day.js';
import { isFlatAfter } from './position-spans.js';
import type { LossReading, Moment } from './timeline.js';

type Trail = (typeof TRAILS)[number];

/** A deal that is older than this when it is first read was made while nobody watched the equity. */
const WATCHED_MS = 60_000;
const HOUR_MS = 3_600_000;
/** The rules by which brokers change their clocks. */
const BROKER_ZONES = [NEW_YORK_CLOSE, 'Europe/Athens'];

export function trailOf({ max_drawdown: rule }: Limits): Trail | undefined {
  return rule?.trailing === true ? 'equity' : rule?.trailing || undefined;
}

function peakOf({ peak, balancePeak = peak, dayEndPeak = peak }: Peaks, trail: Trail): number {
  return { equity: peak, balance: balancePeak, day_end_balance: dayEndPeak }[trail];
}

export const peaksAt = (amount: number, atMs: number, dayEndPeak = amount): Peaks => ({
  peak: amount,
  peakAtMs: atMs,
  balancePeak: amount,
  dayEndPeak,
});

/** The starting balance that the limits state. */
const statedStart = (limits: Limits) => limits.max_drawdown?.from_balance ?? limits.initial_balance;

export function advanceDrawdown(
  limits: Limits,
  update: Update,
  moments: readonly Moment[],
  { day, unexplained }: { day: LossRecord['day']; unexplained: number },
): Drawdown {
  const { before, reading } = update;
  const { balance, nowMs } = reading;
  let drawdown: Drawdown;
  if (before?.drawdown && before.drawdown.start > 0) {
    drawdown = moments.reduce((last, moment) => drawdownAfter(moment, last, limits, update), before.drawdown);
    drawdown = { ...drawdown, transfers: sum([drawdown.transfers, unexplained]) };
  } else {
    const dayEnd = statedStart(limits) === undefined ? balance : sum([day.balance, day.transfers]);
    drawdown = { start: balance, transfers: 0, ...peaksAt(balance, nowMs, dayEnd) };
  }
  const seen = raised(drawdown, 'equity', ownEquity(reading), nowMs);
  const amount = limits.max_drawdown?.highest;
  if (amount === seen.stated?.amount) return seen;
  return { ...seen, stated: amount === undefined ? undefined : restated(seen, amount, nowMs) };
}

/** A credential may raise `highest`. That must not lower the floor by the deposits since it was last stated. */
function restated({ stated, transfers }: Drawdown, amount: number, atMs: number): Drawdown['stated'] {
  const isRaised = stated && amount > stated.amount;
  const shortBy = isRaised ? sum([stated.amount, -stated.transfers, -amount, transfers]) : 0;
  if (!stated || shortBy <= 0) return { amount, transfers, atMs };
  return { amount, transfers: difference(transfers, shortBy), atMs: stated.atMs };
}

export function drawdownAfter(
  moment: Moment,
  drawdown: Drawdown,
  limits: Limits,
  { reading, spans }: Update,
): Drawdown {
  const { deal, balance, amount, atMs } = moment;
  if (!deal) return raised(drawdown, 'day_end_balance', balance, atMs);
  if (isTransfer(deal)) {
    const { sincePayout } = drawdown;
    // A payout that the firm books back left the floor where it was, so its return must not raise it.
    if (limits.max_drawdown?.on_payout === 'keep' && sincePayout?.amount === amount)
      return { ...drawdown, sincePayout: { ...sincePayout, amount: undefined } };
    const start = statedStart(limits) ?? drawdown.start;
    const profit = sum([balance, -amount, -start, -drawdown.transfers]);
    const moved = capitalMovedBy(deal, profit);
    const transfers = sum([drawdown.transfers, limits.max_drawdown?.on_payout ? Math.max(0, moved) : moved]);
    if (!isWithdrawal(deal) || profit <= 0) return { ...drawdown, transfers };
    const peaks = peaksAt(difference(balance, transfers), atMs, start);
    return { ...drawdown, transfers, sincePayout: { atMs, amount: -amount, ...peaks } };
  }
  let next = raised(drawdown, 'balance', balance, atMs);
  if (mayEndDay(limits, atMs, reading))
    next = raised(next, 'day_end_balance', Math.max(balance, difference(balance, amount)), atMs);
  // With nothing else open, the balance was the equity. Where nobody watched, it is the best evidence of it.
  const showsEquity = spans !== undefined && (reading.nowMs - atMs > WATCHED_MS || isFlatAfter(deal, spans));
  return showsEquity ? raised(next, 'equity', balance, atMs) : next;
}

/** Without the broker's zone, a deal from before a clock change can be an hour off, and so on either side of a reset. */
function mayEndDay(limits: Limits, atMs: number, { clock, nowMs }: LossReading): boolean {
  if (clock.zone || BROKER_ZONES.every((zone) => zoneOffsetS(zone, atMs) === zoneOffsetS(zone, nowMs))) return false;
  const { startMs, endMs } = tradingDay(limits, atMs);
  return Math.min(atMs - startMs, endMs - atMs) <= HOUR_MS;
}

/** With a figure that the account showed at `atMs`. A peak since a payout takes only what came after it. */
export function raised(drawdown: Drawdown, trail: Trail, figure: number, atMs: number): Drawdown {
  const amount = difference(figure, drawdown.transfers);
  const raise = <Kept extends Peaks>(peaks: Kept): Kept => {
    if (amount <= peakOf(peaks, trail)) return peaks;
    // Peaks that the equity's stood for must not rise with it.
    const { peak, balancePeak = peak, dayEndPeak = peak } = peaks;
    if (trail === 'equity') return { ...peaks, peak: amount, peakAtMs: atMs, balancePeak, dayEndPeak };
    return trail === 'balance' ? { ...peaks, balancePeak: amount } : { ...peaks, dayEndPeak: amount };
  };
  const { sincePayout } = drawdown;
  return {
    ...raise(drawdown),
    sincePayout: sincePayout && atMs >= sincePayout.atMs ? raise(sincePayout) : sincePayout,
  };
}

/**
 * The figure that the limit is taken from, without transfers. `equity` is the present one, which the record may not have
 * seen yet.
 */
export function measuredFrom(
  limits: Limits,
  drawdown: Drawdown,
  { start, limit, equity }: { start: number; limit: number; equity: number },
): number {
  const { on_payout, lock_at_initial } = limits.max_drawdown ?? {};
  const { sincePayout, stated, transfers } = drawdown;
  const restarted = on_payout === 'restart' ? sincePayout : undefined;
  const trail = trailOf(limits);
  const peaks = [
    trail && peakOf(restarted ?? drawdown, trail),
    trail === 'equity' && difference(equity, transfers),
    trail && stated && stated.atMs > (restarted?.atMs ?? -Infinity) && difference(stated.amount, stated.transfers),
  ];
  const locked = sum([start, limit]);
  const highest = Math.max(start, ...peaks.map((peak) => peak || start));
  const trailed = lock_at_initial ? Math.min(highest, locked) : highest;
  return on_payout === 'lock' && sincePayout ? Math.max(trailed, locked) : trailed;
}
