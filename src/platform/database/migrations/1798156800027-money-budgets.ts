import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Lets a budget in money find the few requests of a credential that still count. */
export class MoneyBudgets1798156800027 implements MigrationInterface {
  readonly tables = {};

  async up(runner: QueryRunner): Promise<void> {
    if (await runner.hasColumn('trade_requests', 'counts_until')) return;
    await runner.query(
      `ALTER TABLE trade_requests ADD counts_until datetime(3) NULL,
       ADD KEY trade_requests_counted (actor_id, exposure, counts_until)`,
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE trade_requests DROP KEY trade_requests_counted, DROP counts_until');
  }
}
