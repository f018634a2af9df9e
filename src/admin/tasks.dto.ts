import { z } from 'zod';
import { IsoTime } from '../platform/api/fields.js';
import { TASK_RESULTS, type TaskRun } from '../platform/scheduler/task-run.entity.js';

/** A run is stored up to 30 s late, and the next one takes time too. */
const OVERDUE_MARGIN_MS = 120_000;

export const TaskView = z
  .object({
    name: z.string(),
    result: z.enum(TASK_RESULTS).describe('Of the last run. `idle` found nothing to do.'),
    last_run_at: IsoTime.describe('When it ended. Runs that go as the one before are recorded every 30 s.'),
    took_ms: z.int(),
    process: z.string().describe("The machine's name and the process id."),
    overdue: z.boolean().describe('The next run should have ended minutes ago: it hangs, or no worker is running.'),
    last_failed_at: IsoTime.nullable(),
    last_error: z.string().nullable().describe("The error's code or class. The process's log has its message."),
  })
  .meta({ id: 'RecurringTask' });
export type TaskView = z.infer<typeof TaskView>;

export function taskView(run: TaskRun, nowMs: number): TaskView {
  return {
    name: run.name,
    result: run.result,
    last_run_at: run.endedAt.toISOString(),
    took_ms: run.tookMs,
    process: run.process,
    overdue: nowMs - run.endedAt.getTime() > run.pauseMs + OVERDUE_MARGIN_MS,
    last_failed_at: run.failedAt?.toISOString() ?? null,
    last_error: run.error,
  };
}
