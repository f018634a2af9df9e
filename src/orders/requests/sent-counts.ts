import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/database.js';
import { firstIdAt } from '../../platform/ids.js';
import { KIND } from './request-sql.js';

/** Ids sort by creation time, and no request waits this long between its creation and its hand-over. */
const LONGEST_WAIT_MS = 3_600_000;

/** An exit plan asks again sooner than its last request may have been handed over, so its queued ones count too. */
const IS_COUNTED = "((handed_at >= ? AND stage <> 'not_sent') OR (stage = 'queued' AND source = 'managed_stop'))";

export interface SentCount {
  all: number;
  /** Those of them by which an exit plan or a copier moved a stop. */
  stopMoves: number;
}

/** Counts the requests that have gone to an account's broker, whatever their kind, source and outcome. */
@Injectable()
export class SentCounts {
  constructor(private readonly db: Database) {}

  async since(account: string, sinceMs: number): Promise<SentCount> {
    const [found] = await this.db.query<{ sent: string; stopMoves: string | null }>(
      `SELECT COUNT(*) AS sent, SUM(source IN ('managed_stop', 'copier') AND ${KIND} = 'levels') AS stopMoves
       FROM trade_requests WHERE account_id = ? AND id >= ? AND ${IS_COUNTED}`,
      [account, firstIdAt('req', new Date(sinceMs - LONGEST_WAIT_MS)), new Date(sinceMs)],
    );
    return { all: Number(found?.sent), stopMoves: Number(found?.stopMoves ?? 0) };
  }
}
