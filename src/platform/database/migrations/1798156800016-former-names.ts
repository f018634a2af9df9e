import type { QueryRunner } from 'typeorm';
import { CreatesTables } from './creates-tables.js';

const NAME_IN_DETAILS = "JSON_UNQUOTE(JSON_EXTRACT(a.details, '$.name'))";

export class FormerNames1798156800016 extends CreatesTables {
  readonly tables = {
    former_names: `
      id varchar(32) NOT NULL,
      workspace_id varchar(32) NOT NULL,
      name varchar(254) NOT NULL,
      PRIMARY KEY (id, workspace_id)`,
  };

  /** The audit log still has the names of what was deleted before this table existed. */
  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    const sources = [
      `SELECT a.subject, COALESCE(a.workspace_id, ''), ${NAME_IN_DETAILS} FROM audit_entries a
       WHERE a.action IN ('account.remove', 'channel.create', 'host.pair') AND ${NAME_IN_DETAILS} IS NOT NULL`,
      `SELECT u.id, a.workspace_id, u.email FROM audit_entries a
       JOIN users u ON u.email = LOWER(JSON_UNQUOTE(JSON_EXTRACT(a.details, '$.email'))) WHERE a.action = 'member.remove'`,
      `SELECT c.id, a.workspace_id, c.app FROM audit_entries a JOIN connections c ON c.id = a.subject
       WHERE a.workspace_id IS NOT NULL`,
      'SELECT c.id, g.workspace_id, c.app FROM connection_grants g JOIN connections c ON c.id = g.connection_id',
    ];
    for (const source of sources)
      await runner.query(`INSERT IGNORE INTO former_names (id, workspace_id, name) ${source}`);
  }
}
