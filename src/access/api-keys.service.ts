import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import { AuditService } from '../audit/audit.service.js';
import { Database } from '../platform/database/database.js';
import { gathered } from '../platform/database/gathered.js';
import { ApiError, invalid } from '../platform/errors.js';
import { newId } from '../platform/ids.js';
import {
  ROLE_SCOPES,
  SCOPES,
  type Actor,
  type Principal,
  type Scope,
  type WorkspaceRole,
} from '../platform/principal.js';
import { sha256 } from '../platform/secrets.js';
import type { NewKey } from './access.dto.js';
import { ApiKey } from './access.entities.js';
import { WorkspacesService } from './workspaces.service.js';

const KEY_FORMAT = /^fg_[0-9a-f]{64}$/;
const LAST_USE_PRECISION_MS = 60_000;
const MAX_KEYS_LISTED = 1000;

interface CurrentKey {
  id: string;
  hash: string;
  workspace: string;
  user: string;
  scopes: string;
  role: WorkspaceRole;
  lastUsedAt: Date | null;
}

@Injectable()
export class ApiKeysService {
  private readonly current = gathered(
    (hashes) =>
      this.db.query<CurrentKey>(
        `SELECT k.id, k.hash, k.workspace_id AS workspace, k.user_id AS user, k.scopes, k.last_used_at AS lastUsedAt, m.role
         FROM api_keys k JOIN memberships m ON m.workspace_id = k.workspace_id AND m.user_id = k.user_id
         WHERE k.hash IN (?) AND k.revoked_at IS NULL AND (k.expires_at IS NULL OR k.expires_at > ?)`,
        [hashes, new Date()],
      ),
    ({ hash }) => hash,
  );

  constructor(
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly workspaces: WorkspacesService,
  ) {}

  /** Read from MySQL on every call, so that a revocation or a demotion holds at once on every node. */
  async authenticate(secret: string): Promise<Principal> {
    const now = new Date();
    const [key] = KEY_FORMAT.test(secret) ? await this.current(sha256(secret)) : [];
    if (!key) throw new ApiError('invalid_api_key', 'The API key is unknown, expired or revoked.');

    if (now.getTime() - (key.lastUsedAt?.getTime() ?? 0) > LAST_USE_PRECISION_MS) {
      // A call need not wait for this, nor fail with it.
      this.db.query('UPDATE api_keys SET last_used_at = ? WHERE id = ?', [now, key.id]).catch(() => undefined);
    }
    const scopes = (JSON.parse(key.scopes) as Scope[]).filter((scope) => ROLE_SCOPES[key.role].includes(scope));
    return {
      kind: 'api_key',
      id: key.id,
      user: key.user,
      operator: false,
      grants: [{ workspace: key.workspace, role: key.role, scopes }],
    };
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
    const beyondRole = asked.scopes.find((scope) => !ROLE_SCOPES[holder.role].includes(scope));
    if (beyondRole) throw invalid(`scopes cannot include ${beyondRole}: the key's holder is only a ${holder.role}.`);

    const secret = `fg_${randomBytes(32).toString('hex')}`;
    const key: ApiKey = {
      id: newId('key'),
      workspaceId: workspace,
      userId: holder.user,
      name: asked.name,
      hash: sha256(secret),
      ending: secret.slice(-4),
      scopes: SCOPES.filter((scope) => asked.scopes.includes(scope)),
      createdAt: new Date(),
      expiresAt: asked.expires_at ?? null,
      revokedAt: null,
      lastUsedAt: null,
    };
    const details = { name: key.name, scopes: key.scopes, holder: holder.email, expires_at: key.expiresAt };
    await this.audit.commit(actor, { action: 'key.create', workspace, subject: key.id, details }, (manager) =>
      manager.insert(ApiKey, key),
    );
    return { key, secret };
  }

  list(workspaces: readonly string[]): Promise<ApiKey[]> {
    const where = workspaces.map((workspaceId) => ({ workspaceId }));
    return this.db.repository(ApiKey).find({ where, order: { id: 'DESC' }, take: MAX_KEYS_LISTED });
  }

  async revoke(actor: Actor, workspaces: readonly string[], id: string): Promise<ApiKey> {
    const key = await this.db.repository(ApiKey).findOneBy({ id });
    if (!key || !workspaces.includes(key.workspaceId)) throw new ApiError('no_such_key', 'No API key has this id.');
    if (key.revokedAt) return key;

    const revokedAt = new Date();
    await this.audit.commit(actor, { action: 'key.revoke', workspace: key.workspaceId, subject: id }, (manager) =>
      manager.update(ApiKey, { id, revokedAt: IsNull() }, { revokedAt }),
    );
    return Object.assign(key, { revokedAt });
  }
}
