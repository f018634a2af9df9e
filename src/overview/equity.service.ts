import { Injectable } from '@nestjs/common';
import type { ResultSetHeader } from 'mysql2';
import { LessThanOrEqual, MoreThanOrEqual } from 'typeorm';
import type { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { BoundedCache } from '../clock/bounded-cache.js';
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
  private readonly stored = new BoundedCache<string, string>({ max: 100_000 });

  constructor(
    private readonly db: Database,
    private readonly accounts: AccountsService,
  ) {}

  /** Only changes are stored, so the curve begins with the last sample before the period and ends with the present. */
  async curve(account: Account, days: number): Promise<EquityCurve> {
    const { stepS } = days * DAY_MS <= MINUTES.keptMs ? MINUTES : HOURS;
    const sinceMs = Clock.nowMs() - days * DAY_MS;
    const [samples, earlier, report] = await Promise.all([
      this.db.repository(EquitySample).find({
        where: { accountId: account.id, stepS, beginsAt: MoreThanOrEqual(new Date(sinceMs)) },
        order: { beginsAt: 'ASC' },
      }),
      this.lastBefore(account.id, sinceMs),
      this.accounts.terminalOf(account).isConnected ? this.accounts.tryReport(account) : null,
    ]);
    const points = [
      ...(earlier ? [pointOf(new Date(sinceMs), earlier)] : []),
      ...samples.map((sample) => pointOf(sample.beginsAt, sample)),
      ...(report?.info ? [pointOf(Clock.now(), report.info)] : []),
    ];
    return { step_s: stepS, points };
  }

  /** The last sample that was complete at that moment: a minute's while those are kept, and otherwise an hour's. */
  lastBefore(accountId: string, atMs: number): Promise<EquitySample | undefined> {
    return this.lastBegunBy(accountId, (stepS) => atMs - stepS * 1000);
  }

  latest(accountId: string): Promise<EquitySample | undefined> {
    return this.lastBegunBy(accountId, () => Clock.nowMs());
  }

  private async lastBegunBy(accountId: string, latestMs: (stepS: number) => number) {
    for (const { stepS } of [MINUTES, HOURS]) {
      const sample = await this.db.repository(EquitySample).findOne({
        where: { accountId, stepS, beginsAt: LessThanOrEqual(new Date(latestMs(stepS))) },
        order: { beginsAt: 'DESC' },
      });
      if (sample) return sample;
    }
    return undefined;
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
  async deleteOld(stopping: AbortSignal): Promise<void> {
    const deleting = `DELETE FROM equity_samples WHERE step_s = ? AND begins_at < ? LIMIT ${MAX_DELETED_AT_ONCE}`;
    for (const { stepS, keptMs } of [MINUTES, HOURS]) {
      const values = [stepS, new Date(Clock.nowMs() - keptMs)];
      // Each account can add a row a minute, so one batch a minute would fall behind on a large installation.
      for (let deleted = MAX_DELETED_AT_ONCE; deleted === MAX_DELETED_AT_ONCE && !stopping.aborted;)
        deleted = (await this.db.manager.query<ResultSetHeader>(deleting, values)).affectedRows;
    }
  }
}

function pointOf(at: Date, { balance, equity }: Pick<EquitySample, 'balance' | 'equity'>) {
  return { at: at.toISOString(), balance, equity };
}

const figuresOf = ({ balance, equity }: EquityReading) => `${balance} ${equity}`;
