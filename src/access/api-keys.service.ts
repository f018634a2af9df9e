import { Injectable, type OnModuleInit } from '@nestjs/common';
import { IsNull } from 'typeorm';
import { AuditService } from '../audit/audit.service.js';
import { Clock } from '../clock/clock.js';
import { Endpoints } from '../platform/api/endpoints.js';
import { Database } from '../platform/database/database.js';
import { ApiError, invalid } from '../platform/errors.js';
import { Events } from '../platform/events.js';
import { Extensions, type MethodOf } from '../platform/extensions.js';
import { newId } from '../platform/ids.js';
import type { Actor, Principal, Budget } from '../platform/principal.js';
import { sha256 } from '../platform/secrets.js';
import type { NewKey } from './access.dto.js';
import { ApiKey } from './access.entities.js';
import {
  checkedGrant,
  FindsGrantableAccounts,
  grantsFrom,
  newKey,
  noteUse,
  storedBudget,
  toolsetsFrom,
  type GrantRow,
} from './credentials.js';
import { EXPIRING_KEY_CREATED, Revocations } from './revocations.js';
import { credentialLookup } from './anonymous-calls.js';
import { WorkspacesService } from './workspaces.service.js';

const KEY_FORMAT = /^fg_[0-9a-f]{64}$/;
const MAX_KEYS_LISTED = 1000;

interface CurrentKey extends GrantRow {
  id: string;
  hash: string;
  user: string;
  toolsets: string | null;
  lastUsedAt: Date | null;
}

@Injectable()
export class ApiKeysService implements OnModuleInit {
  private findAccounts!: MethodOf<typeof FindsGrantableAccounts>;
  private readonly current = credentialLookup(
    (hashes) =>
      this.db.query<CurrentKey>(
        `SELECT k.id, k.hash, k.workspace_id AS workspace, k.user_id AS user, k.scopes, k.accounts, k.budget,
           k.paper_only AS paperOnly, k.last_used_at AS lastUsedAt, k.toolsets, m.role
         FROM api_keys k JOIN memberships m ON m.workspace_id = k.workspace_id AND m.user_id = k.user_id
         WHERE k.hash IN (?) AND k.revoked_at IS NULL AND (k.expires_at IS NULL OR k.expires_at > ?)`,
        [hashes, Clock.now()],
      ),
    ({ hash }) => hash,
  );

  constructor(
    private readonly extensions: Extensions,
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly workspaces: WorkspacesService,
    private readonly endpoints: Endpoints,
    private readonly revocations: Revocations,
    private readonly events: Events,
  ) {}

  onModuleInit(): void {
    this.findAccounts = this.extensions.one(FindsGrantableAccounts);
  }

  /** Read from MySQL on every call, so that a revocation or a demotion holds at once on every node. */
  async authenticate(secret: string): Promise<Principal> {
    const [key] = KEY_FORMAT.test(secret) ? await this.current(sha256(secret)) : [];
    if (!key) throw new ApiError('invalid_api_key', 'The API key is unknown, expired or revoked.');

    noteUse(this.db, 'api_keys', key);
    return { kind: 'api_key', id: key.id, user: key.user, operator: false, ...grantsFrom([key]), ...toolsetsFrom(key) };
  }

  /** The secret is returned once and never stored. */
  async create(actor: Principal, workspace: string, asked: NewKey): Promise<{ key: ApiKey; secret: string }> {
    const members = await this.workspaces.members(workspace);
    const holder = asked.user
      ? await this.workspaces.member(workspace, asked.user)
      : members.find(({ user, role }) => (actor.user ? user === actor.user : role === 'owner'));
    // A key in another's name would outlive its maker's place in the workspace.
    if (actor.user && holder?.user !== actor.user) throw invalid('user must be you: people make only their own keys.');
    if (!holder) throw invalid('user is required: the workspace has no owner to hold the key.');
    const grant = await checkedGrant(this.findAccounts, asked, {
      workspace,
      role: holder.role,
      offered: this.endpoints.scopes().ordinary,
    });

    const { secret, ...stored } = newKey('fg');
    const key: ApiKey = {
      id: newId('key'),
      workspaceId: workspace,
      userId: holder.user,
      name: asked.name,
      ...stored,
      ...grant,
      toolsets: asked.toolsets ?? null,
      createdAt: Clock.now(),
      expiresAt: asked.expires_at ?? null,
      revokedAt: null,
      lastUsedAt: null,
    };
    const details = {
      name: key.name,
      ...grant,
      toolsets: asked.toolsets,
      holder: holder.email,
      expires_at: key.expiresAt,
    };
    await this.audit.commit(actor, { action: 'key.create', workspace, subject: key.id, details }, (manager) =>
      manager.insert(ApiKey, key),
    );
    if (key.expiresAt) this.events.publish(EXPIRING_KEY_CREATED, null);
    return { key, secret };
  }

  list(workspaces: readonly string[]): Promise<ApiKey[]> {
    const where = workspaces.map((workspaceId) => ({ workspaceId }));
    return this.db.repository(ApiKey).find({ where, order: { id: 'DESC' }, take: MAX_KEYS_LISTED });
  }

  async setBudget(actor: Actor, workspaces: readonly string[], id: string, asked: Budget): Promise<ApiKey> {
    const key = await this.find(workspaces, id);
    const budget = storedBudget(asked);
    const change = { action: 'key.budget', workspace: key.workspaceId, subject: id, details: { budget } } as const;
    await this.audit.commit(actor, change, (manager) => manager.update(ApiKey, { id }, { budget }));
    await this.revocations.enforce();
    return Object.assign(key, { budget });
  }

  async revoke(actor: Actor, workspaces: readonly string[], id: string): Promise<ApiKey> {
    const key = await this.find(workspaces, id);
    if (key.revokedAt) return key;

    const revokedAt = Clock.now();
    await this.audit.commit(actor, { action: 'key.revoke', workspace: key.workspaceId, subject: id }, (manager) =>
      manager.update(ApiKey, { id, revokedAt: IsNull() }, { revokedAt }),
    );
    await this.revocations.enforce();
    return Object.assign(key, { revokedAt });
  }

  private async find(workspaces: readonly string[], id: string): Promise<ApiKey> {
    const key = await this.db.repository(ApiKey).findOneBy({ id });
    if (key && workspaces.includes(key.workspaceId)) return key;
    throw new ApiError('no_such_key', 'There is no such API key.');
  }
}
