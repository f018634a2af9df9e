import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/database.js';
import type { Deal } from '../../trading/records.js';
import type { DealFacts } from '../fill.js';
import type { FillQuality } from '../pairing/fill-quality.js';
import { DAY_S } from '../period.js';
import { makerOf, strategyOf } from '../strategy.js';
import type { MeasuredFill } from './measured-orders.js';

/** They are added up in one go, during which this process answers nothing else. */
const MAX_FILLS_READ = 20_000;
/** Most of a back-filled history has no measurement, and MySQL still has to pass over it. */
const MAX_FILLS_SCANNED = 200_000;

/** An order that this process is sending gets its turn after so many have been parsed. */
const FILLS_IN_A_TURN = 1000;

export interface FillSelection {
  accounts: readonly string[];
  fromMs: number;
  /** Not included. */
  untilMs: number;
  symbol?: string;
  strategy?: string;
}

type Row = Omit<MeasuredFill, 'deal' | 'facts' | 'quality'> & Record<'deal' | 'facts' | 'quality' | 'strategy', string>;

/** Reads the fills that have a delay or a slippage. */
@Injectable()
export class MeasuredFills {
  constructor(private readonly db: Database) {}

  /** Oldest first. Of too many it reads the latest, and `fromMs` is then later than was asked for. */
  async latest(selection: FillSelection): Promise<{ fills: (MeasuredFill & { strategy: string })[]; fromMs: number }> {
    const { accounts, untilMs, symbol = null, strategy = null } = selection;
    if (accounts.length === 0) return { fills: [], fromMs: selection.fromMs };
    const scannedFromMs = await this.startOfScan(selection);
    const rows = await this.db.query<Row>(
      `SELECT f.account_id AS accountId, f.trade_id AS tradeId, f.at, f.lots, f.deal, f.facts, f.quality, t.strategy
       FROM fills f FORCE INDEX (fills_by_time) STRAIGHT_JOIN trades t ON t.id = f.trade_id
       WHERE f.account_id IN (?) AND f.at >= ? AND f.at < ? AND f.quality IS NOT NULL
         AND (? IS NULL OR t.symbol_key = ?) AND (? IS NULL OR t.strategy = ?)
       ORDER BY f.at DESC LIMIT ${MAX_FILLS_READ + 1}`,
      [accounts, new Date(scannedFromMs), new Date(untilMs), symbol, symbol, strategy, strategy],
    );
    const firstLeftOut = rows[MAX_FILLS_READ];
    const fromMs = firstLeftOut ? firstLeftOut.at.getTime() + 1 : scannedFromMs;
    const kept = rows.filter(({ at }) => at.getTime() >= fromMs);
    const fills = [];
    for (const row of kept.reverse()) {
      if (fills.push(fillOf(row)) % FILLS_IN_A_TURN === 0) await nextTurn();
    }
    return { fills, fromMs };
  }

  /** The latest day is always scanned. */
  private async startOfScan({ accounts, fromMs, untilMs }: FillSelection): Promise<number> {
    const dayMs = DAY_S * 1000;
    const days = await this.db.query<{ day: number; fills: string }>(
      `SELECT day, SUM(fill_count) AS fills FROM result_days WHERE account_id IN (?) AND day BETWEEN ? AND ?
       GROUP BY day ORDER BY day DESC`,
      [accounts, Math.floor(fromMs / dayMs), Math.floor((untilMs - 1) / dayMs)],
    );
    let scanned = 0;
    for (const [index, { day, fills }] of days.entries()) {
      scanned += Number(fills);
      if (index > 0 && scanned > MAX_FILLS_SCANNED) return (day + 1) * dayMs;
    }
    return fromMs;
  }
}

/** An order counts for whoever sent it. One that the broker made counts for whoever opened its trade. */
function fillOf(row: Row): MeasuredFill & { strategy: string } {
  const [deal, facts] = [JSON.parse(row.deal) as Deal, JSON.parse(row.facts) as DealFacts];
  const strategy = facts.origin ? strategyOf(makerOf(deal, facts.origin)) : row.strategy;
  return { ...row, deal, facts, strategy, quality: JSON.parse(row.quality) as FillQuality };
}
