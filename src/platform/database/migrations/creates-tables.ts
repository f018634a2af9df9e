import type { MigrationInterface, QueryRunner } from 'typeorm';

/** A migration that only adds tables. Released migrations rest on this, so what it runs never changes. */
export abstract class CreatesTables implements MigrationInterface {
  /** Each table's columns and keys, by its name. */
  abstract readonly tables: Record<string, string>;

  async up(runner: QueryRunner): Promise<void> {
    for (const [name, columns] of Object.entries(this.tables)) {
      // MySQL cannot roll a schema change back, so a run that was cut short must be able to go on.
      await runner.query(
        `CREATE TABLE IF NOT EXISTS ${name} (${columns}) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin`,
      );
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const name of Object.keys(this.tables)) await runner.query(`DROP TABLE IF EXISTS ${name}`);
  }
}
