import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { MoreThanOrEqual } from 'typeorm';
import { Clock } from '../clock/clock.js';
import { Background } from '../platform/background.js';
import { Database } from '../platform/database/database.js';
import { Terminals } from '../terminal/terminals.js';
import { EquitySample } from './equity-sample.entity.js';
import type { EquityCurve } from './overview.dto.js';

const DAY_MS = 86_400_000;
const MINUTES = { stepS: 60, keptMs: 2 * DAY_MS };
const HOURS = { stepS: 3600, keptMs: 400 * DAY_MS };
const PAGE_SIZE = 1000;
const READS_AT_ONCE = 10;
const MAX_DELETED_AT_ONCE = 10_000;

/** A broker keeps deals but not what open positions stood at, so the equity curve is sampled here. */
@Injectable()
export class EquityService implements OnApplicationBootstrap {
  /** An account that does not change costs no rows. */
  private readonly stored = new LRUCache<string, string>({ max: 100_000 });

  constructor(
    private readonly db: Database,
    private readonly terminals: Terminals,
    private readonly background: Background,
  ) {}

  onApplicationBootstrap(): void {
    this.background.every('Sampling equity', MINUTES.stepS * 1000, () => this.round());
  }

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

  private async round(): Promise<void> {
    for (let after: string | undefined = ''; after !== undefined && this.background.isWorking;) {
      const accounts: { id: string; hostId: string }[] = await this.db.query(
        `SELECT id, host_id AS hostId FROM accounts WHERE id > ? AND desired = 'running' ORDER BY id LIMIT ${PAGE_SIZE}`,
        [after],
      );
      await this.sample(accounts);
      after = accounts[PAGE_SIZE - 1]?.id;
    }
    for (const { stepS, keptMs } of [MINUTES, HOURS]) {
      await this.db.query(
        `DELETE FROM equity_samples WHERE step_s = ? AND begins_at < ? LIMIT ${MAX_DELETED_AT_ONCE}`,
        [stepS, new Date(Clock.nowMs() - keptMs)],
      );
    }
  }

  private async sample(accounts: { id: string; hostId: string }[]): Promise<void> {
    const read = async (id: string, hostId: string) => {
      const terminal = this.terminals.of(id, hostId);
      const report = terminal.isConnected ? await terminal.call('report', {}).catch(() => undefined) : undefined;
      if (!report?.info) return [];
      const { balance, equity } = report.info;
      return this.stored.get(id) === `${balance} ${equity}` ? [] : [{ id, balance, equity }];
    };
    const inTurn = pLimit(READS_AT_ONCE);
    const changed = (await Promise.all(accounts.map(({ id, hostId }) => inTurn(read, id, hostId)))).flat();
    if (changed.length === 0) return;
    const rows = [MINUTES, HOURS].flatMap(({ stepS }) => {
      const beginsAt = new Date(Clock.nowMs() - (Clock.nowMs() % (stepS * 1000)));
      return changed.map(({ id, balance, equity }) => [id, stepS, beginsAt, balance, equity]);
    });
    await this.db.query('REPLACE INTO equity_samples (account_id, step_s, begins_at, balance, equity) VALUES ?', [
      rows,
    ]);
    for (const { id, balance, equity } of changed) this.stored.set(id, `${balance} ${equity}`);
  }
}
