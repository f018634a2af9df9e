import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Repairs1798156800010 implements MigrationInterface {
  readonly tables = {};

  async up(runner: QueryRunner): Promise<void> {
    // A tally now keeps each stake's prices in place of its risk. The guard makes a missing one afresh.
    await runner.query('UPDATE accounts SET tally = NULL');
    // MySQL cannot roll a schema change back, so a run that was cut short must be able to go on.
    if (await runner.hasColumn('trade_requests', 'repairing')) return;
    await runner.query(
      `ALTER TABLE trade_requests ADD not_before datetime(3) NULL, ADD repair text NULL,
       ADD repairing tinyint NOT NULL DEFAULT 0, ADD KEY trade_requests_to_repair (repairing, account_id)`,
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'ALTER TABLE trade_requests DROP KEY trade_requests_to_repair, DROP not_before, DROP repair, DROP repairing',
    );
  }
}
