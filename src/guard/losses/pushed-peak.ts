/** A peak of the equity can come and go between two stores of the record. It is carried in memory until the next. */
import { sum } from '../../trading/grid.js';
import type { LossRecord } from '../../trading/limits.js';
import { ownEquity, type Funds } from './amounts.js';
import { raised } from './drawdown.js';

export interface PushedPeak {
  equity: number;
  atMs: number;
  /** The drawdown's at the time. With another of either, the figure no longer compares. */
  start: number;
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
  const { start, transfers, sincePayout, peak } = record.drawdown;
  const equity = ownEquity(funds);
  const highest = known?.equity ?? sum([sincePayout?.peak ?? peak, transfers]);
  return equity > highest ? { equity, atMs, start, transfers } : known;
}

export function withPeak(record: LossRecord, peak: PushedPeak | undefined): LossRecord {
  const { drawdown } = record;
  if (!peak || drawdown?.start !== peak.start || drawdown.transfers !== peak.transfers) return record;
  return { ...record, drawdown: raised(drawdown, 'equity', peak.equity, peak.atMs) };
}
