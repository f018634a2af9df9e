/** How much of each loss limit is used, and where its floor lies. */
import { difference, roundMoney, sum } from '../../trading/grid.js';
import type { Limits, LossGauge, LossGauges, LossLimit, LossRecord } from '../../trading/limits.js';
import { inMoney, ownEquity, type Funds } from './amounts.js';
import { openingOf } from './day.js';
import { measuredFrom } from './drawdown.js';
import { unreconciledForMs } from './reconciling.js';

/** History trails the balance, and until a deal shows, a withdrawal and a loss look the same. After this it is a loss. */
const WAIT_FOR_DEAL_MS = 30_000;
/** An initial balance that is off by less than this may be right, with a deal missing from the history. */
const MISTYPED_SHARE = 0.15;

/**
 * Each loss limit's gauge. A change of the balance that no deal explains yet is unreconciled: a fall counts against a new
 * entry, but is no reason yet to close anything. An account that has had no money has no gauges.
 */
export function lossGauges(
  limits: Limits,
  record: LossRecord,
  funds: Funds,
  unexplainedChange: 'counts' | { waitsAtMs: number },
): LossGauges {
  const unexplained = difference(funds.balance, record.balance);
  const counts =
    unexplainedChange === 'counts' || unreconciledForMs(record, unexplainedChange.waitsAtMs) >= WAIT_FOR_DEAL_MS;
  const equity = difference(ownEquity(funds), counts ? Math.max(0, unexplained) : unexplained);
  const gauge = (rule: LossLimit, whole: number, from: number): LossGauge => {
    const limit = inMoney({ percent: difference(100, rule.buffer_percent ?? 0) }, whole);
    const used = roundMoney(difference(from, equity));
    return {
      limit,
      used,
      left: Math.max(0, difference(limit, used)),
      floor: roundMoney(sum([from, funds.credit, -limit])),
      breach_floor: roundMoney(sum([from, funds.credit, -whole])),
    };
  };

  const { daily_loss: daily, max_drawdown: total } = limits;
  const { day, drawdown } = record;
  const initial = initialBalanceOf(limits, record);
  const gauges: LossGauges = {};
  const opening = openingOf(limits, day);
  if (daily && opening > 0) {
    const base = daily.of === 'initial' ? (initial ?? opening) : opening;
    gauges.daily_loss = gauge(daily, inMoney(daily, base), sum([opening, day.transfers]));
  }
  const start = total?.from_balance ?? initial ?? drawdown?.start ?? 0;
  if (total && drawdown && start > 0) {
    const limit = inMoney(total, start);
    // A deal that has not been read may have been a deposit, so only an explained equity is a peak.
    const from = measuredFrom(limits, drawdown, {
      start: difference(start, depositsInStart(limits, record, start)),
      limit,
      equity: unexplained === 0 ? equity : 0,
    });
    gauges.max_drawdown = gauge(total, limit, sum([from, drawdown.transfers]));
  }
  return gauges;
}

/**
 * Deposits that make up the initial balance are part of it, and must not raise the floor a second time. A record that is
 * built from history leaves them out. One that is still waiting for its history can have them among its transfers.
 */
function depositsInStart(limits: Limits, { drawdown, historyFault }: LossRecord, start: number): number {
  if (!drawdown || start !== limits.initial_balance || limits.max_drawdown?.from_balance !== undefined) return 0;
  const lacking = historyFault?.kind === 'reset' ? Infinity : difference(start, drawdown.start);
  return Math.max(0, Math.min(drawdown.transfers, lacking));
}

/** A mistyped initial balance must close nothing. Where the history shows a likelier one, that is watched meanwhile. */
function initialBalanceOf({ initial_balance: stated }: Limits, { historyFault: fault, balance }: LossRecord) {
  if (stated === undefined || fault?.kind !== 'other_start' || fault.balance <= 0) return stated;
  const isFar = Math.abs(stated - fault.balance) > stated * MISTYPED_SHARE;
  return isFar && Math.abs(balance - fault.balance) < Math.abs(balance - stated) ? fault.balance : stated;
}

/** The daily gauge as it would stand if the next day began with these figures. */
export function dailyGaugeAfterReset(limits: Limits, record: LossRecord, funds: Funds): LossGauge | undefined {
  const day = { ...record.day, balance: funds.balance, equity: ownEquity(funds), transfers: 0 };
  return lossGauges(limits, { ...record, balance: funds.balance, day }, funds, 'counts').daily_loss;
}
