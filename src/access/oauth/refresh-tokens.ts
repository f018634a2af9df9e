import { Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { Database } from '../../platform/database/database.js';
import type { Actor } from '../../platform/principal.js';
import { ConnectionGrant } from '../access.entities.js';
import { Revocations } from '../revocations.js';
import { endConnection } from './end-connection.js';
import { OAuthRecord, recordId } from './oauth-record.entity.js';

const MODEL = 'RefreshToken';
const ITSELF: Actor = { kind: 'system', id: 'oauth' };
/** After a token's first use, the app's other windows have this long to use it too. */
const SHARED_FOR_MS = 3_600_000;
/**
 * A window that closes leaves its token unused, which must not stay good for a thief while the others go on. Only days
 * on which they renewed count, so that every window still works after a holiday.
 */
const MAX_DAYS_BEHIND = 7;

/**
 * Decides whether a refresh token may be used. The windows of one app start out with the same token, and each renews it
 * on its own. Each use gets a new token, so from then on no window depends on when another renews.
 */
@Injectable()
export class RefreshTokens {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly revocations: Revocations,
  ) {}

  private get records() {
    return this.db.repository(OAuthRecord);
  }

  /** An old token ends the connection: one of its holders may be a thief, and nothing tells which. */
  async use(token: string): Promise<boolean> {
    const id = recordId(MODEL, token);
    const record = await this.records.findOneBy({ id });
    if (!record?.grantId) return false;
    if (await this.isOld(record, record.grantId)) {
      await this.end(record.grantId);
      await this.revocations.enforce();
      return false;
    }
    // Only the first use is recorded, or repeated use would extend the grace period without end.
    await this.records.update({ id, consumedAt: IsNull() }, { consumedAt: Clock.now() });
    return true;
  }

  private async isOld({ consumedAt, expiresAt }: OAuthRecord, grantId: string): Promise<boolean> {
    if (consumedAt) return Clock.nowMs() - consumedAt.getTime() > SHARED_FOR_MS;
    // All have the same life, so each later day of expiry stands for a later day of issue.
    const laterDays = await this.db.query(
      `SELECT DISTINCT DATE(expires_at) FROM oauth_records WHERE grant_id = ? AND model = ? AND expires_at > ?`,
      [grantId, MODEL, expiresAt],
    );
    return laterDays.length > MAX_DAYS_BEHIND;
  }

  private end(connectionId: string): Promise<void> {
    return this.db.transaction(async (manager) => {
      const grants = await manager.find(ConnectionGrant, {
        where: { connectionId },
        lock: { mode: 'pessimistic_write' },
      });
      await endConnection(manager, connectionId);
      for (const { workspaceId: workspace } of grants) {
        const details = { reason: 'An old refresh token was used. It may have been stolen.' };
        const change = { action: 'connection.revoke', workspace, subject: connectionId, details } as const;
        await this.audit.record(ITSELF, change, manager);
      }
    });
  }
}
