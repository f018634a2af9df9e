/**
 * What a restore copies from the database that it replaces, so that going back to a backup removes no lock, limit or
 * revocation. The copies wait in a table that no restore drops, so they survive a restore that is cut short.
 */
import type { QueryRunner } from 'typeorm';
import { Clock } from '../../clock/clock.js';
import { isDatabaseOutage } from '../../platform/database/database.js';
import { CarryOvers } from '../../platform/database/migrations/1798156800011-credentials.js';

/** The facts of the one kind that is being applied. */
const NOTED = '(SELECT * FROM carry_overs WHERE kind = ?)';

const revoked = (table: string) => ({
  find: `SELECT id, '' AS fact FROM ${table} WHERE revoked_at IS NOT NULL`,
  apply: `UPDATE ${table} t JOIN ${NOTED} c ON c.id = t.id SET t.revoked_at = COALESCE(t.revoked_at, c.noted_at)`,
});

/** `find` selects rows of the old database, each as its id and one fact. `apply` changes those of the new one. */
const CARRIED = {
  'kill switches': {
    find: 'SELECT id, kill_epoch AS fact FROM accounts WHERE kill_since IS NOT NULL',
    apply: `UPDATE accounts t JOIN ${NOTED} c ON c.id = t.id AND t.kill_epoch <= CAST(c.fact AS SIGNED)
      SET t.kill_epoch = CAST(c.fact AS SIGNED), t.kill_since = COALESCE(t.kill_since, c.noted_at),
        t.kill_deviation = COALESCE(t.kill_deviation, 0)`,
  },
  limits: {
    find: 'SELECT id, limits AS fact FROM accounts WHERE limits IS NOT NULL',
    apply: `UPDATE accounts t JOIN ${NOTED} c ON c.id = t.id SET t.limits = c.fact, t.guarded = TRUE, t.tally = NULL`,
  },
  'floors of loss limits': {
    find: "SELECT id, COALESCE(loss_book, '') AS fact FROM accounts WHERE limits IS NOT NULL",
    apply: `UPDATE accounts t JOIN ${NOTED} c ON c.id = t.id SET t.loss_book = NULLIF(c.fact, '')`,
  },
  "API keys' budgets": {
    find: 'SELECT id, budget AS fact FROM api_keys WHERE budget IS NOT NULL',
    apply: `UPDATE api_keys t JOIN ${NOTED} c ON c.id = t.id SET t.budget = c.fact`,
  },
  "connections' budgets": {
    find: 'SELECT CONCAT(connection_id, workspace_id) AS id, budget AS fact FROM connection_grants WHERE budget IS NOT NULL',
    apply: `UPDATE connection_grants t JOIN ${NOTED} c ON c.id = CONCAT(t.connection_id, t.workspace_id)
      SET t.budget = c.fact`,
  },
  // The backup's calendar lacks the events that were added since, so it no longer counts as complete.
  'changes of news calendars': {
    find: "SELECT id, revision AS fact FROM news_calendars WHERE id <> 'feed'",
    apply: `UPDATE news_calendars t JOIN ${NOTED} c ON c.id = t.id AND t.revision <> CAST(c.fact AS SIGNED)
      SET t.complete = '[]', t.revision = GREATEST(t.revision, CAST(c.fact AS SIGNED)) + 1`,
  },
  'paused hooks': {
    find: "SELECT id, status AS fact FROM hooks WHERE status IN ('paused', 'halted')",
    apply: `UPDATE hooks t JOIN ${NOTED} c ON c.id = t.id SET t.status = c.fact WHERE t.status = 'active'`,
  },
  // A deleted copier comes back paused, so that it opens nothing and still closes what it had copied.
  'paused and deleted copiers': {
    find: `SELECT id, '' AS fact FROM copiers WHERE state <> 'active'
      UNION SELECT id, '' FROM former_names WHERE LEFT(id, 4) = 'cpr_'`,
    apply: `UPDATE copiers t JOIN ${NOTED} c ON c.id = t.id SET t.state = 'paused' WHERE t.state = 'active'`,
  },
  // Each copier is noted with its active followers. Any other follower that it has in the backup is paused.
  "copiers' followers": {
    find: `SELECT id, '' AS fact FROM copiers
      UNION SELECT CONCAT(copier_id, account_id), '' FROM copier_followers WHERE state = 'active'`,
    apply: `UPDATE copier_followers t JOIN ${NOTED} c ON c.id = t.copier_id
      LEFT JOIN carry_overs kept ON kept.kind = c.kind AND kept.id = CONCAT(t.copier_id, t.account_id)
      SET t.state = 'paused' WHERE t.state = 'active' AND kept.id IS NULL`,
  },
  'days that summaries have told': {
    find: 'SELECT id, CAST(summary_from AS CHAR) AS fact FROM channels WHERE summary_from IS NOT NULL',
    apply: `UPDATE channels t JOIN ${NOTED} c ON c.id = t.id SET t.summary_from = CAST(c.fact AS DATETIME(3))`,
  },
  'revoked API keys': revoked('api_keys'),
  'revoked operator keys': revoked('operator_keys'),
  'revoked connections': {
    find: `SELECT id, COALESCE((SELECT GROUP_CONCAT(workspace_id) FROM connection_grants WHERE connection_id = connections.id), '')
      AS fact FROM connections`,
    apply: `DELETE t FROM connection_grants t JOIN ${NOTED} c ON c.id = t.connection_id
      WHERE NOT FIND_IN_SET(t.workspace_id, c.fact)`,
  },
  "hooks' URLs": {
    find: "SELECT id, COALESCE(secret_hash, '') AS fact FROM hooks",
    apply: `UPDATE hooks t JOIN ${NOTED} c ON c.id = t.id AND c.fact <> t.secret_hash
      SET t.suspension = 'A restore brought back a URL that had been replaced or deleted.'`,
  },
};

/** Returns what could not be read. A damaged database is a reason to restore, and must not prevent it. */
export async function noteCarryOvers(runner: QueryRunner): Promise<string[]> {
  await new CarryOvers().up(runner);
  const unread: string[] = [];
  for (const [what, { find }] of Object.entries(CARRIED)) {
    try {
      // IGNORE keeps the first copy: after a restore that was cut short, the tables may hold the backup's rows already.
      await runner.query(
        `INSERT IGNORE INTO carry_overs (kind, id, fact, noted_at) SELECT ?, id, fact, ? FROM (${find}) found`,
        [what, Clock.now()],
      );
    } catch (error) {
      if (isDatabaseOutage(error)) throw error;
      unread.push(what);
    }
  }
  return unread;
}

export async function applyCarryOvers(runner: QueryRunner): Promise<void> {
  for (const [what, { apply }] of Object.entries(CARRIED)) await runner.query(apply, [what]);
}

export async function dropCarryOvers(runner: QueryRunner): Promise<void> {
  await runner.query('DELETE FROM carry_overs');
}
