import { Injectable } from '@nestjs/common';
import { Between, IsNull } from 'typeorm';
import { Clock } from '../clock/clock.js';
import { Database } from '../platform/database/database.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { ApiKey } from './access.entities.js';
import { EXPIRING_KEY_CREATED, Revocations } from './revocations.js';

const IDLE_MS = 20_000;

/** Enforces the revocations that no call announces: a key's expiry, or one whose process crashed before `enforce`. */
@Injectable()
export class RevocationCheck {
  constructor(
    private readonly db: Database,
    private readonly revocations: Revocations,
  ) {}

  @Recurring({
    name: 'Enforcing revocations',
    everyMs: 2000,
    idleMs: IDLE_MS,
    wakeOn: [EXPIRING_KEY_CREATED],
    oncePerCluster: true,
  })
  async check(): Promise<'idle' | undefined> {
    const expiresAt = Between(Clock.now(), new Date(Clock.nowMs() + IDLE_MS));
    const expiresSoon = await this.db.repository(ApiKey).existsBy({ expiresAt, revokedAt: IsNull() });
    await this.revocations.enforce();
    return expiresSoon ? undefined : 'idle';
  }
}
