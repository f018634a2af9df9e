/** Whether a record was built from the history of the challenge that the limits name. */
import { needsRecord, type Limits, type LossRecord } from '../../trading/limits.js';
import { needsTally, restartsAtPayout } from './tally.js';

/** The limits that a record's figures depend on: those that name the challenge and its days, and the rules. */
export function historyMarkOf(limits: Limits): Required<NonNullable<LossRecord['history']>> {
  const { initial_balance, started_at, zone = 'UTC', reset_time = '00:00', max_drawdown: total } = limits;
  const least = limits.min_trading_days?.min_profit;
  return {
    challenge: [initial_balance, started_at, zone, reset_time].join(),
    rules: [
      total && [total.from_balance, total.on_payout !== undefined].join(' '),
      needsTally(limits),
      restartsAtPayout(limits),
      least && [least.percent, least.amount].join(' '),
      limits.pause_after_losses !== undefined,
    ].join(),
  };
}

export function needsHistory(limits: Limits, record: LossRecord | null): boolean {
  if (limits.initial_balance === undefined || !needsRecord(limits)) return false;
  const { challenge, rules } = historyMarkOf(limits);
  return record?.history?.challenge !== challenge || record.history.rules !== rules;
}

/** What still holds of a record's mark under these limits. */
export function markUnder(limits: Limits, record: LossRecord | null): LossRecord['history'] {
  if (!record?.history) return undefined;
  const { challenge, rules } = historyMarkOf(limits);
  if (record.history.challenge !== challenge) return undefined;
  return record.history.rules === rules ? record.history : { challenge };
}
