import type { MigrationInterface, QueryRunner } from 'typeorm';

const SIGN_INS = "'person.sign_in', 'person.password', 'person.password_link', 'person.totp_on', 'person.totp_off'";

/** MySQL cannot roll a schema change back, so every part of it is safe to run again. */
export class SignIns1798156800019 implements MigrationInterface {
  readonly tables = {};

  async up(runner: QueryRunner): Promise<void> {
    if (!(await runner.hasColumn('users', 'password_reset_at')))
      await runner.query('ALTER TABLE users ADD password_reset_at datetime(3) NULL');
    // Whoever once set a password and has none now is in the middle of a reset.
    await runner.query(
      `UPDATE users SET password_reset_at = UTC_TIMESTAMP(3) WHERE password_hash IS NULL
       AND id IN (SELECT subject FROM audit_entries WHERE workspace_id IS NULL AND action = 'person.password')`,
    );
    // Each workspace gets a copy of its members' sign-ins. The copy's id keeps the time, by which the log is sorted.
    await runner.query(
      `INSERT IGNORE INTO audit_entries (id, workspace_id, actor_kind, actor_id, action, subject, details, created_at)
       SELECT CONCAT(LEFT(a.id, 14), LEFT(SHA2(CONCAT(a.id, m.workspace_id), 256), 16)), m.workspace_id,
         a.actor_kind, a.actor_id, a.action, a.subject, a.details, a.created_at
       FROM audit_entries a JOIN memberships m ON m.user_id = a.subject AND m.created_at <= a.created_at
       WHERE a.workspace_id IS NULL AND a.action IN (${SIGN_INS})`,
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`DELETE FROM audit_entries WHERE workspace_id IS NOT NULL AND action IN (${SIGN_INS})`);
    await runner.query('ALTER TABLE users DROP password_reset_at');
  }
}
