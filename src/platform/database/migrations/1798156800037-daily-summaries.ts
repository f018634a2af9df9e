import type { MigrationInterface, QueryRunner } from 'typeorm';

export class DailySummaries1798156800037 implements MigrationInterface {
  readonly tables = {};

  async up(runner: QueryRunner): Promise<void> {
    // MySQL cannot roll a schema change back, so a run that was cut short must be able to go on.
    if (!(await runner.hasColumn('channels', 'summary'))) {
      await runner.query(
        'ALTER TABLE channels ADD summary text NULL, ADD summary_from datetime(3) NULL, ADD summary_ends_at datetime(3) NULL',
      );
    }
    if (!(await runner.hasColumn('outbox', 'summary'))) await runner.query('ALTER TABLE outbox ADD summary text NULL');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE outbox DROP summary');
    await runner.query('ALTER TABLE channels DROP summary, DROP summary_from, DROP summary_ends_at');
  }
}
