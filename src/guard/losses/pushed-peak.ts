/** A peak of the equity can come and go between two stores of the record. It is carried in memory until the next. */
import type { LossRecord } from '../../trading/limits.js';
import { ownEquity, type Funds } from './amounts.js';
import { raised } from './drawdown.js';

export interface PushedPeak {
  equity: number;
  atMs: number;
  /** The drawdown's at the time. After a transfer the figure no longer compares. */
  transfers: number;
}

/** Figures whose balance the record does not explain are passed over, since they may hold a deposit. */
export function higherPeak(
  known: PushedPeak | undefined,
  record: LossRecord | null,
  funds: Funds,
  atMs: number,
): PushedPeak | undefined {
  if (!record?.drawdown || record.balance !== funds.balance) return known;
  const equity = ownEquity(funds);
  return known && known.equity >= equity ? known : { equity, atMs, transfers: record.drawdown.transfers };
}

export function withPeak(record: LossRecord, peak: PushedPeak | undefined): LossRecord {
  const { drawdown } = record;
  if (!peak || drawdown?.transfers !== peak.transfers) return record;
  return { ...record, drawdown: raised(drawdown, 'equity', peak.equity, peak.atMs) };
}
