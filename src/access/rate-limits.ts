import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { RateLimiterMemory, RateLimiterRedis, RateLimiterRes } from 'rate-limiter-flexible';
import { Clock } from '../clock/clock.js';
import { Config } from '../platform/config.js';
import { ApiError } from '../platform/errors.js';
import { RedisConnections } from '../platform/redis.js';

export interface RateUse {
  limit: number;
  remaining: number;
  /** UTC seconds. */
  resetsAtS: number;
  overLimit?: ApiError;
}

/** A caller with this many calls left is counted here, and Redis is told a few times a second. */
const FAR_FROM_LIMIT = 1000;
const TELL_EVERY_MS = 100;

interface Tally {
  consumed: number;
  untold: number;
  toldAtMs: number;
  resetsAtMs: number;
}

/** Calls per minute, counted in Redis across all nodes, and by each node alone while Redis is away. */
@Injectable()
export class RateLimits {
  private readonly limiter: RateLimiterRedis;
  private readonly tallies = new LRUCache<string, Tally>({ max: 10_000 });

  constructor(redis: RedisConnections, @Inject(Config) config: Config) {
    const window = { points: config.RATE_LIMIT_PER_MINUTE, duration: 60 };
    this.limiter = new RateLimiterRedis({
      ...window,
      storeClient: redis.commands,
      keyPrefix: 'fillgate:rate',
      rejectIfRedisNotReady: true,
      insuranceLimiter: new RateLimiterMemory(window),
    });
  }

  /** Counts a call. Whether one over the limit is refused is for the door to say, since an exit never is. */
  async count(caller: string): Promise<RateUse> {
    const limit = this.limiter.points;
    const { consumed, resetsAtMs } = await this.tally(caller);
    const use = { limit, remaining: Math.max(0, limit - consumed), resetsAtS: Math.ceil(resetsAtMs / 1000) };
    if (consumed <= limit) return use;

    const retryAfterS = Math.max(1, Math.ceil((resetsAtMs - Clock.nowMs()) / 1000));
    const message =
      `More than ${limit} calls in a minute. Try again in ${retryAfterS} s. ` +
      'Closing, cancelling, tightening a stop and engaging the kill switch are never limited.';
    return { ...use, overLimit: new ApiError('rate_limited', message, { retryAfterS }) };
  }

  private async tally(caller: string): Promise<Pick<Tally, 'consumed' | 'resetsAtMs'>> {
    const nowMs = Clock.nowMs();
    const known = this.tallies.get(caller);
    if (known && nowMs >= known.resetsAtMs) this.tallies.delete(caller);
    const tally = this.tallies.get(caller);
    if (tally && nowMs - tally.toldAtMs < TELL_EVERY_MS && this.limiter.points - tally.consumed > FAR_FROM_LIMIT) {
      tally.untold++;
      return { consumed: ++tally.consumed, resetsAtMs: tally.resetsAtMs };
    }

    const calls = 1 + (tally?.untold ?? 0);
    if (tally) Object.assign(tally, { untold: 0, toldAtMs: nowMs, consumed: tally.consumed + 1 });
    const used = await this.limiter.consume(caller, calls).catch((over: unknown) => {
      if (over instanceof RateLimiterRes) return over;
      throw over;
    });
    const shared = { consumed: used.consumedPoints, resetsAtMs: Clock.nowMs() + used.msBeforeNext };
    const untold = this.tallies.get(caller)?.untold ?? 0;
    this.tallies.set(caller, { ...shared, consumed: shared.consumed + untold, untold, toldAtMs: nowMs });
    return shared;
  }
}
