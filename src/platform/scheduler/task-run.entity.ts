import { Entity, PrimaryColumn } from 'typeorm';
import { CountColumn, NULLABLE, TextColumn, TimeColumn } from '../database/columns.js';

export const TASK_RESULTS = ['ok', 'idle', 'failed'] as const;
export type TaskResult = (typeof TASK_RESULTS)[number];

/** The last run of a recurring task, in whichever process reported last. */
@Entity('task_runs')
export class TaskRun {
  @PrimaryColumn('varchar', { length: 100 }) name!: string;
  /** The longest that the task waits after this run. */
  @CountColumn() pauseMs!: number;
  /** The machine's name and the process id. */
  @TextColumn(100) process!: string;
  @TimeColumn() endedAt!: Date;
  @CountColumn() tookMs!: number;
  @TextColumn(8) result!: TaskResult;
  /** The last failure stays after the task works again. */
  @TimeColumn(NULLABLE) failedAt!: Date | null;
  @TextColumn(100, NULLABLE) error!: string | null;
}
