import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Without these, a filter that few entries pass reads the whole audit log. */
export class AuditFilters1798156800023 implements MigrationInterface {
  readonly tables = {};

  async up(runner: QueryRunner): Promise<void> {
    const found = (await runner.query(
      "SHOW INDEX FROM audit_entries WHERE Key_name = 'audit_entries_by_action'",
    )) as unknown[];
    if (found.length > 0) return;
    await runner.query(
      `ALTER TABLE audit_entries ADD KEY audit_entries_by_action (action, workspace_id, id),
       ADD KEY audit_entries_by_actor (actor_id, workspace_id, id)`,
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE audit_entries DROP KEY audit_entries_by_action, DROP KEY audit_entries_by_actor');
  }
}
