import type { MigrationInterface, QueryRunner } from 'typeorm';

export class NoticeFacts1798156800017 implements MigrationInterface {
  readonly tables = {};

  async up(runner: QueryRunner): Promise<void> {
    // MySQL cannot roll a schema change back, so a run that was cut short must be able to go on.
    if (!(await runner.hasColumn('notices', 'facts'))) {
      await runner.query(
        `ALTER TABLE notices ADD facts text NULL, ADD series varchar(140) NULL, ADD cleared_at datetime(3) NULL,
         ADD KEY notices_open (workspace_id, kind, cleared_at, series)`,
      );
    }
    // The overview used to show a day's notices. Older ones must not come back to it.
    await runner.query(
      `UPDATE notices SET series = CONCAT_WS(' ', account_id, SUBSTRING_INDEX(subject, ':', 1)),
         cleared_at = IF(created_at < UTC_TIMESTAMP(3) - INTERVAL 1 DAY, created_at, NULL)
       WHERE series IS NULL AND kind <> 'fill'`,
    );
    if (!(await runner.hasColumn('channels', 'fills_since')))
      await runner.query('ALTER TABLE channels ADD fills_since datetime(3) NULL');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE channels DROP fills_since');
    await runner.query('ALTER TABLE notices DROP KEY notices_open, DROP facts, DROP series, DROP cleared_at');
  }
}
