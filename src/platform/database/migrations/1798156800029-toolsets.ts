import type { MigrationInterface, QueryRunner } from 'typeorm';

const TABLES = ['api_keys', 'connections'];

export class Toolsets1798156800029 implements MigrationInterface {
  readonly tables = {};

  async up(runner: QueryRunner): Promise<void> {
    for (const table of TABLES) {
      if (!(await runner.hasColumn(table, 'toolsets')))
        await runner.query(`ALTER TABLE ${table} ADD toolsets text NULL`);
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const table of TABLES) await runner.query(`ALTER TABLE ${table} DROP toolsets`);
  }
}
