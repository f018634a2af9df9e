import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Lets a statement that moves several requests find out which of them it moved. */
export class GroupedWrites1798156800039 implements MigrationInterface {
  readonly tables = {};

  async up(runner: QueryRunner): Promise<void> {
    if (await runner.hasColumn('trade_requests', 'group_write')) return;
    await runner.query('ALTER TABLE trade_requests ADD group_write varchar(36) NULL');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE trade_requests DROP group_write');
  }
}
