import type { QueryRunner } from 'typeorm';
import { CreatesTables } from './creates-tables.js';

const COLUMNS = [
  ['api_keys', 'paper_only', 'tinyint NOT NULL DEFAULT 0'],
  ['connection_grants', 'paper_only', 'tinyint NOT NULL DEFAULT 0'],
  ['accounts', 'kill_by', 'varchar(64) NULL'],
  ['hooks', 'suspension', 'varchar(500) NULL'],
] as const;

/** `by` is the kind and the id of whoever made the present secret. */
const MAKER = "JSON_UNQUOTE(JSON_EXTRACT(h.secret_makers, '$[0].by'))";
const MADE_AT = "TIMESTAMPADD(MICROSECOND, JSON_EXTRACT(h.secret_makers, '$[0].atMs') * 1000, '1970-01-01 00:00:00')";
const ADD_HOLDERS = 'INSERT IGNORE INTO hook_url_holders (hook_id, holder_id, workspace_id, paper_only)';

/** No backup holds this table. A restore needs it before it has run any migration. */
export class CarryOvers extends CreatesTables {
  readonly tables = {
    carry_overs: `
      kind varchar(32) NOT NULL,
      id varchar(64) NOT NULL,
      fact text NOT NULL,
      noted_at datetime(3) NOT NULL,
      PRIMARY KEY (kind, id)`,
  };
}

export class Credentials1798156800011 extends CreatesTables {
  readonly tables = {
    hook_url_holders: `
      hook_id varchar(32) NOT NULL,
      holder_id varchar(32) NOT NULL,
      workspace_id varchar(32) NOT NULL,
      paper_only tinyint NOT NULL,
      lapse varchar(16) NULL,
      PRIMARY KEY (hook_id, holder_id)`,
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    await new CarryOvers().up(runner);
    for (const [table, column, type] of COLUMNS) {
      if (!(await runner.hasColumn(table, column))) await runner.query(`ALTER TABLE ${table} ADD ${column} ${type}`);
    }
    // A URL was shown to its maker, and to each person who has revealed it since.
    await runner.query(
      `${ADD_HOLDERS} SELECT h.id, SUBSTRING_INDEX(${MAKER}, ' ', -1), h.workspace_id, FALSE FROM hooks h
       WHERE h.status <> 'deleted' AND ${MAKER} NOT LIKE 'cli %'`,
    );
    await runner.query(
      `${ADD_HOLDERS} SELECT h.id, a.actor_id, h.workspace_id, FALSE FROM audit_entries a JOIN hooks h ON h.id = a.subject
       WHERE a.action = 'hook.reveal' AND a.actor_kind = 'person' AND h.status <> 'deleted' AND a.created_at >= ${MADE_AT}`,
    );
  }

  override async down(runner: QueryRunner): Promise<void> {
    for (const [table, column] of COLUMNS) await runner.query(`ALTER TABLE ${table} DROP ${column}`);
    await new CarryOvers().down(runner);
    await super.down(runner);
  }
}
