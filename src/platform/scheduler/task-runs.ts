import { hostname } from 'node:os';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { MoreThan } from 'typeorm';
import { Clock } from '../../clock/clock.js';
import { Database } from '../database/database.js';
import { errorCode } from '../log.js';
import { ThrottledWrite } from '../throttled-write.js';
import { TaskRun, type TaskResult } from './task-run.entity.js';

/** A task's first run, a failure and a recovery are stored within about this time. Other runs are stored less often. */
const NEWS_EVERY_MS = 1000;
const ROUTINE_EVERY_MS = 30_000;
/** A task that has not run for this long belongs to an older release, or to a feature that is switched off. */
const FORGOTTEN_AFTER_MS = 7 * 86_400_000;
const PROCESS = `${hostname().slice(0, 80)}:${process.pid}`;

export interface EndedRun {
  result: TaskResult;
  tookMs: number;
  pauseMs: number;
  error?: unknown;
}

/** Keeps each recurring task's last run in MySQL, so that the operator sees those of every process. */
@Injectable()
export class TaskRuns implements OnApplicationShutdown {
  private readonly latest = new Map<string, TaskRun>();
  private readonly stored = new WeakSet<TaskRun>();
  private readonly storing = new ThrottledWrite(NEWS_EVERY_MS, () => this.store());
  private storedAtMs = -Infinity;

  constructor(private readonly db: Database) {}

  note(name: string, { result, tookMs, pauseMs, error }: EndedRun): void {
    const before = this.latest.get(name);
    const failed = result === 'failed';
    const endedAt = Clock.now();
    this.latest.set(name, {
      name,
      pauseMs,
      process: PROCESS,
      endedAt,
      tookMs,
      result,
      failedAt: failed ? endedAt : (before?.failedAt ?? null),
      error: failed ? kindOf(error) : (before?.error ?? null),
    });
    const isNews = !before || failed !== (before.result === 'failed');
    if (isNews || Clock.monotonicMs() - this.storedAtMs >= ROUTINE_EVERY_MS) this.storing.request();
  }

  list(): Promise<TaskRun[]> {
    const endedAt = MoreThan(new Date(Clock.nowMs() - FORGOTTEN_AFTER_MS));
    return this.db.repository(TaskRun).find({ where: { endedAt }, order: { name: 'ASC' } });
  }

  onApplicationShutdown(): Promise<void> {
    return this.storing.close();
  }

  private async store(): Promise<void> {
    this.storedAtMs = Clock.monotonicMs();
    // In one order, so that two processes cannot deadlock.
    const runs = [...this.latest.values()]
      .filter((run) => !this.stored.has(run))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    if (runs.length === 0) return;
    await this.db.query(
      `INSERT INTO task_runs (name, pause_ms, process, ended_at, took_ms, result, failed_at, error) VALUES ?
       ON DUPLICATE KEY UPDATE pause_ms = VALUES(pause_ms), process = VALUES(process), ended_at = VALUES(ended_at),
         took_ms = VALUES(took_ms), result = VALUES(result),
         error = IF(VALUES(failed_at) >= COALESCE(failed_at, VALUES(failed_at)), VALUES(error), error),
         failed_at = IF(VALUES(failed_at) >= COALESCE(failed_at, VALUES(failed_at)), VALUES(failed_at), failed_at)`,
      [runs.map((r) => [r.name, r.pauseMs, r.process, r.endedAt, r.tookMs, r.result, r.failedAt, r.error])],
    );
    for (const run of runs) this.stored.add(run);
  }
}

/** Never the message, which can quote a URL with a token or a row's values. The process's log has it. */
function kindOf(error: unknown): string {
  return (errorCode(error) ?? (error instanceof Error ? error.name : 'Error')).slice(0, 100);
}
