import type { QueryRunner } from 'typeorm';
import { CreatesTables } from './creates-tables.js';

export class Checklists1798156800022 extends CreatesTables {
  readonly tables = {
    checklist_marks: `
      workspace_id varchar(32) NOT NULL,
      mark varchar(16) NOT NULL,
      PRIMARY KEY (workspace_id, mark)`,
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    // A workspace that has traded is not new.
    await runner.query(
      "INSERT IGNORE INTO checklist_marks (workspace_id, mark) SELECT DISTINCT workspace_id, 'hidden' FROM trade_requests",
    );
  }
}
