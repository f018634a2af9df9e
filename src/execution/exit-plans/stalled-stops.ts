import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Account } from '../../accounts/account.entity.js';
import { CACHE_CLOCK, Clock } from '../../clock/clock.js';
import { Notices } from '../../platform/notices.js';

/** Most failed reads are over sooner than this, and are nothing to wake anyone for. */
const TELL_AFTER_MS = 10_000;
const TELL_EVERY_MS = 6 * 3_600_000;
const MAX_ACCOUNTS = 100_000;

/** Tells the owner when managed stops cannot be run on an account whose terminal is connected. */
@Injectable()
export class StalledStops {
  /** Since when, by a clock that cannot be set. An account that is no longer looked at is forgotten. */
  private readonly failing = new LRUCache<string, number>({ max: MAX_ACCOUNTS, ttl: 60_000, perf: CACHE_CLOCK });

  constructor(private readonly notices: Notices) {}

  /** `cause` is undefined after a look that worked. */
  note({ id, workspaceId }: Account, cause: string | undefined): void {
    const sinceMs = this.failing.get(id) ?? Clock.monotonicMs();
    this.failing.delete(id);
    if (cause === undefined) return;
    const isDue = Clock.monotonicMs() - sinceMs >= TELL_AFTER_MS;
    this.failing.set(id, isDue ? Clock.monotonicMs() : sinceMs);
    if (!isDue) return;
    this.notices.tellSoon({
      workspaceId,
      accountId: id,
      kind: 'stops_not_set',
      subject: `${id}:${Math.floor(Clock.nowMs() / TELL_EVERY_MS)}`,
      message: `Fillgate cannot run all trailing stops, break-evens and ladders on this account, and keeps trying. The levels at the broker stand. ${cause}`,
    });
  }
}
