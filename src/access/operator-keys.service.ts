import { Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import type { NewKey } from './access.dto.js';
import { OperatorKey } from './access.entities.js';
import { knownScopes, newKey, noteUse } from './credentials.js';
import { AuthenticatesBearer } from './extension-points.js';
import { credentialLookup } from './anonymous-calls.js';
import { AuditService } from '../audit/audit.service.js';
import { Clock } from '../clock/clock.js';
import { Endpoints } from '../platform/api/endpoints.js';
import { Database } from '../platform/database/database.js';
import { ApiError } from '../platform/errors.js';
import { newId } from '../platform/ids.js';
import type { Actor, Principal } from '../platform/principal.js';
import { sha256 } from '../platform/secrets.js';

const KEY_FORMAT = /^fgo_[0-9a-f]{64}$/;
const MAX_LISTED = 1000;

@Injectable()
export class OperatorKeysService {
  private readonly current = credentialLookup(
    (hashes) =>
      this.db.table(OperatorKey).select(
        `WHERE hash IN (?) AND revoked_at IS NULL AND (expires_at IS NULL OR expires_at > ?)
           AND user_id IN (SELECT id FROM users WHERE operator_since IS NOT NULL)`,
        [hashes, Clock.now()],
      ),
    ({ hash }) => hash,
  );

  constructor(
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly endpoints: Endpoints,
  ) {}

  @AuthenticatesBearer(KEY_FORMAT)
  async authenticate(secret: string): Promise<Principal> {
    const [key] = await this.current(sha256(secret));
    if (!key) throw new ApiError('invalid_api_key', 'The operator key is unknown, expired or revoked.');
    noteUse(this.db, 'operator_keys', key);
    // `operator` is false, because true would allow what only the person may do, such as adding a host.
    return { kind: 'operator_key', id: key.id, user: key.userId, operator: false, grants: [], ownScopes: key.scopes };
  }

  async create(
    person: Principal,
    { name, scopes: asked, expires_at: expiresAt }: Pick<NewKey, 'name' | 'expires_at'> & { scopes: string[] },
  ) {
    const scopes = knownScopes(asked, this.endpoints.scopes().admin);
    const { secret, ...stored } = newKey('fgo');
    const key: OperatorKey = {
      id: newId('opk'),
      userId: person.id,
      name,
      scopes,
      ...stored,
      createdAt: Clock.now(),
      expiresAt: expiresAt ?? null,
      revokedAt: null,
      lastUsedAt: null,
    };
    const change = {
      action: 'operator_key.create',
      workspace: null,
      subject: key.id,
      details: { name, scopes },
    } as const;
    await this.audit.commit(person, change, (manager) => manager.insert(OperatorKey, key));
    return { key, secret };
  }

  list(): Promise<OperatorKey[]> {
    return this.db.repository(OperatorKey).find({ order: { id: 'DESC' }, take: MAX_LISTED });
  }

  revoke(actor: Actor, id: string): Promise<OperatorKey> {
    return this.audit.commit(
      actor,
      { action: 'operator_key.revoke', workspace: null, subject: id },
      async (manager) => {
        await manager.update(OperatorKey, { id, revokedAt: IsNull() }, { revokedAt: Clock.now() });
        const key = await manager.findOneBy(OperatorKey, { id });
        if (key) return key;
        throw new ApiError('no_such_key', 'There is no such operator key.');
      },
    );
  }
}
