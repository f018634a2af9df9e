import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Clock } from '../clock/clock.js';
import { Database } from '../platform/database/database.js';
import type { Topic } from '../platform/events.js';
import { Extensions } from '../platform/extensions.js';
import { SCOPES, type Grant } from '../platform/principal.js';
import { grantsFrom, type GrantRow } from './credentials.js';
import { EnforcesRevocations } from './extension-points.js';

export const EXPIRING_KEY_CREATED: Topic<null> = { name: 'expiring_key_created' };

/** A key, a connection or a person, in one workspace. */
export interface Holder {
  id: string;
  workspace: string;
}

export interface HolderStanding {
  /** As a person would say it, such as `the key "Agent"`. */
  name: string;
  /** Undefined once it is revoked or expired, or its person has left the workspace. */
  grant?: Grant;
}

/**
 * A credential can leave things behind that work without it, such as a hook's URL or an entry that waits for approval.
 * The modules that own those mark a method `@EnforcesRevocations`, which ends them once the credential has lost the right.
 */
@Injectable()
export class Revocations implements OnModuleInit {
  private enforcers: (() => Promise<void>)[] = [];

  constructor(
    private readonly db: Database,
    private readonly extensions: Extensions,
  ) {}

  onModuleInit(): void {
    this.enforcers = this.extensions.all(EnforcesRevocations).map(({ run }) => run);
  }

  /** To be called once a revocation or a demotion is committed, and before it is answered. It is safe to repeat. */
  async enforce(): Promise<void> {
    await Promise.all(this.enforcers.map((enforce) => enforce()));
  }

  /** Each of them with what it may do now. */
  async standings<Each extends Holder>(holders: readonly Each[]): Promise<(Each & HolderStanding)[]> {
    if (holders.length === 0) return [];
    const ids = [...new Set(holders.map(({ id }) => id))];
    const [names, grants] = await Promise.all([this.names(ids), this.grants(ids)]);
    return holders.map((holder) => ({
      ...holder,
      name: names.get(holder.id) ?? 'an unknown credential',
      grant: grants.get(`${holder.id} ${holder.workspace}`),
    }));
  }

  private async names(ids: string[]): Promise<Map<string, string>> {
    const rows = await this.db.query<{ id: string; name: string }>(
      `SELECT id, CONCAT('the key "', name, '"') AS name FROM api_keys WHERE id IN (?)
       UNION ALL SELECT id, CONCAT('the app "', app, '"') FROM connections WHERE id IN (?)
       UNION ALL SELECT id, email FROM users WHERE id IN (?)`,
      [ids, ids, ids],
    );
    return new Map(rows.map(({ id, name }) => [id, name]));
  }

  private async grants(ids: string[]): Promise<Map<string, Grant | undefined>> {
    const rows = await this.db.query<GrantRow & { id: string }>(
      `SELECT g.id, g.workspace_id AS workspace, g.scopes, g.accounts, g.paper_only AS paperOnly, g.budget, m.role
       FROM (SELECT id, workspace_id, user_id, scopes, accounts, paper_only, budget FROM api_keys
           WHERE id IN (?) AND revoked_at IS NULL AND (expires_at IS NULL OR expires_at > ?)
         UNION ALL SELECT connection_id, workspace_id, user_id, scopes, accounts, paper_only, budget
           FROM connection_grants WHERE connection_id IN (?)
         UNION ALL SELECT user_id, workspace_id, user_id, ?, NULL, FALSE, NULL FROM memberships WHERE user_id IN (?)
       ) g JOIN memberships m ON m.workspace_id = g.workspace_id AND m.user_id = g.user_id`,
      [ids, Clock.now(), ids, JSON.stringify(SCOPES), ids],
    );
    return new Map(rows.map((row) => [`${row.id} ${row.workspace}`, grantsFrom([row]).grants[0]]));
  }
}
