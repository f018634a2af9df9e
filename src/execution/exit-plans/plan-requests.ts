import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { Intake } from '../../orders/sending/intake.js';
import type { Trade } from '../../orders/sending/new-request.js';
import type { Owner } from '../instructions/owner.js';
import { ATTEMPTS_READ } from './attempts.js';

const MAX_SEEN_ENDED = 100_000;

/** The requests that exit plans make. The earlier ones are the only record of what a plan has done. */
@Injectable()
export class PlanRequests {
  /** By request: when this process first saw one whose end lies in the future, because the clock was set back. */
  private readonly seenEnded = new BoundedCache<string, Date>({ max: MAX_SEEN_ENDED });

  constructor(
    private readonly store: RequestStore,
    private readonly intake: Intake,
  ) {}

  async submit(account: Account, { kind, id }: Owner, key: string, trade: Trade): Promise<void> {
    await this.intake.submitOwn({ account, actor: { kind, id }, source: 'managed_stop', key }, trade);
  }

  /** The last ones whose key starts with `prefix`, newest first. */
  async attemptsUnder(account: Account, prefix: string): Promise<StoredRequest[]> {
    const attempts = await this.store.lastAttempts(account.id, prefix, ATTEMPTS_READ);
    return attempts.map((attempt) => this.endedByNow(attempt));
  }

  /** If the clock was set back, an attempt seems to end in the future. The pause after it then counts from now. */
  private endedByNow(attempt: StoredRequest): StoredRequest {
    const now = Clock.now();
    const endedAt = this.seenEnded.get(attempt.id) ?? attempt.settledAt ?? attempt.createdAt;
    if (endedAt > now) this.seenEnded.set(attempt.id, now);
    return { ...attempt, settledAt: endedAt > now ? now : endedAt };
  }
}
