import type { QueryRunner } from 'typeorm';
import { CreatesTables } from './creates-tables.js';

const INDEXES = [
  { table: 'deliveries', name: 'deliveries_by_state', columns: 'owner_id, state, instruction_id' },
  { table: 'alerts', name: 'alerts_by_original', columns: 'original_id, source' },
];

/**
 * Lets a log be searched by outcome and for resends, and a hook be found by the key that made it.
 * MySQL cannot roll a schema change back, so every part is safe to run again after a run that was cut short.
 */
export class AlertOutcomes1798156800021 extends CreatesTables {
  readonly tables = {};

  override async up(runner: QueryRunner): Promise<void> {
    for (const { table, name, columns } of INDEXES) {
      const found = (await runner.query(`SHOW INDEX FROM ${table} WHERE Key_name = ?`, [name])) as unknown[];
      if (found.length === 0) await runner.query(`CREATE INDEX ${name} ON ${table} (${columns})`);
    }
    if (await runner.hasColumn('hooks', 'claim')) return;
    await runner.query(
      'ALTER TABLE hooks ADD claim varchar(64) NULL, ADD digest varchar(64) NULL, ADD UNIQUE KEY hooks_once (claim)',
    );
  }

  override async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE hooks DROP KEY hooks_once, DROP claim, DROP digest');
    for (const { table, name } of INDEXES) await runner.query(`DROP INDEX ${name} ON ${table}`);
  }
}
