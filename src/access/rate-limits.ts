import { Inject, Injectable } from '@nestjs/common';
import { BoundedCache } from '../clock/bounded-cache.js';
import { Clock } from '../clock/clock.js';
import { Config } from '../platform/config.js';
import { ApiError } from '../platform/errors.js';
import { RedisConnections } from '../platform/redis.js';
import { WindowCounter } from '../platform/window-counter.js';

interface RateUse {
  limit: number;
  remaining: number;
  /** UTC seconds. */
  resetsAtS: number;
  overLimit?: ApiError;
}

/** A caller with this many calls left is counted here, and Redis is told a few times a second. */
const FAR_FROM_LIMIT = 1000;
const REPORT_EVERY_MS = 100;

interface CallCount {
  consumed: number;
  unreported: number;
  reportedAtMs: number;
  resetsAtMs: number;
}

/** Counts each caller's calls per minute. */
@Injectable()
export class RateLimits {
  private readonly counter: WindowCounter;
  private readonly limit: number;
  private readonly counts = new BoundedCache<string, CallCount>({ max: 10_000 });

  constructor(redis: RedisConnections, @Inject(Config) config: Config) {
    this.counter = new WindowCounter(redis, 'rate', 60);
    this.limit = config.RATE_LIMIT_PER_MINUTE;
  }

  /** Counts a call. It refuses nothing itself, because an exit may go over the limit. */
  async count(caller: string): Promise<RateUse> {
    const { limit } = this;
    const { consumed, resetsAtMs } = await this.addCall(caller);
    const use = { limit, remaining: Math.max(0, limit - consumed), resetsAtS: Math.ceil(resetsAtMs / 1000) };
    if (consumed <= limit) return use;

    const retryAfterS = Math.max(1, Math.ceil((resetsAtMs - Clock.nowMs()) / 1000));
    const message =
      `More than ${limit} calls in a minute. Try again in ${retryAfterS} s. ` +
      'Closing, cancelling, tightening a stop and engaging the kill switch are never limited.';
    return { ...use, overLimit: new ApiError('rate_limited', message, { retryAfterS }) };
  }

  private async addCall(caller: string): Promise<Pick<CallCount, 'consumed' | 'resetsAtMs'>> {
    const nowMs = Clock.nowMs();
    const known = this.counts.get(caller);
    if (known && nowMs >= known.resetsAtMs) this.counts.delete(caller);
    const counted = this.counts.get(caller);
    if (counted && nowMs - counted.reportedAtMs < REPORT_EVERY_MS && this.limit - counted.consumed > FAR_FROM_LIMIT) {
      counted.unreported++;
      return { consumed: ++counted.consumed, resetsAtMs: counted.resetsAtMs };
    }

    const calls = 1 + (counted?.unreported ?? 0);
    if (counted) Object.assign(counted, { unreported: 0, reportedAtMs: nowMs, consumed: counted.consumed + 1 });
    const { count, resetsInMs } = await this.counter.add(caller, calls);
    const shared = { consumed: count, resetsAtMs: Clock.nowMs() + resetsInMs };
    const unreported = this.counts.get(caller)?.unreported ?? 0;
    this.counts.set(caller, { ...shared, consumed: shared.consumed + unreported, unreported, reportedAtMs: nowMs });
    return shared;
  }
}
