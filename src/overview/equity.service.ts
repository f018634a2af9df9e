import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { MoreThanOrEqual } from 'typeorm';
import { Clock } from '../clock/clock.js';
import { Database } from '../platform/database/database.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import type { EquityReading } from '../protocol/feed.js';
import { EquitySample } from './equity-sample.entity.js';
import type { EquityCurve } from './overview.dto.js';

const DAY_MS = 86_400_000;
const MINUTES = { stepS: 60, keptMs: 2 * DAY_MS };
const HOURS = { stepS: 3600, keptMs: 400 * DAY_MS };
const MAX_DELETED_AT_ONCE = 10_000;

/** A broker keeps deals but not what open positions stood at, so the equity curve is sampled here. */
@Injectable()
export class EquityService {
  /** An account that does not change costs no rows. */
  private readonly stored = new LRUCache<string, string>({ max: 100_000 });

  constructor(private readonly db: Database) {}

  async curve(accountId: string, days: number): Promise<EquityCurve> {
    const { stepS } = days * DAY_MS <= MINUTES.keptMs ? MINUTES : HOURS;
    const since = new Date(Clock.nowMs() - days * DAY_MS);
    const repository = this.db.repository(EquitySample);
    const samples = await repository.find({
      where: { accountId, stepS, beginsAt: MoreThanOrEqual(since) },
      order: { beginsAt: 'ASC' },
    });
    const points = samples.map(({ beginsAt, balance, equity }) => ({ at: beginsAt.toISOString(), balance, equity }));
    return { step_s: stepS, points };
  }

  /** Each host reports once a minute. A later reading within the same minute or hour replaces the earlier one. */
  async record(readings: readonly EquityReading[]): Promise<void> {
    const changed = readings.filter((reading) => this.stored.get(reading.account) !== figuresOf(reading));
    if (changed.length === 0) return;
    const nowMs = Clock.nowMs();
    const rows = [MINUTES, HOURS].flatMap(({ stepS }) => {
      const beginsAt = new Date(nowMs - (nowMs % (stepS * 1000)));
      return changed.map(({ account, balance, equity }) => [account, stepS, beginsAt, balance, equity]);
    });
    await this.db.query('REPLACE INTO equity_samples (account_id, step_s, begins_at, balance, equity) VALUES ?', [
      rows,
    ]);
    for (const reading of changed) this.stored.set(reading.account, figuresOf(reading));
  }

  @Recurring({ name: 'Deleting old equity samples', everyMs: MINUTES.stepS * 1000, oncePerCluster: true })
  async deleteOld(): Promise<void> {
    for (const { stepS, keptMs } of [MINUTES, HOURS]) {
      await this.db.query(
        `DELETE FROM equity_samples WHERE step_s = ? AND begins_at < ? LIMIT ${MAX_DELETED_AT_ONCE}`,
        [stepS, new Date(Clock.nowMs() - keptMs)],
      );
    }
  }
}

const figuresOf = ({ balance, equity }: EquityReading) => `${balance} ${equity}`;
