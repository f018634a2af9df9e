import { Inject, Injectable } from '@nestjs/common';
import { RateLimiterMemory, RateLimiterRedis, RateLimiterRes } from 'rate-limiter-flexible';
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

/** Calls per minute, counted in Redis across all nodes, and by each node alone while Redis is away. */
@Injectable()
export class RateLimits {
  private readonly limiter: RateLimiterRedis;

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
    const used = await this.limiter.consume(caller).catch((over: unknown) => {
      if (over instanceof RateLimiterRes) return over;
      throw over;
    });
    const use = {
      limit,
      remaining: used.remainingPoints,
      resetsAtS: Math.ceil((Date.now() + used.msBeforeNext) / 1000),
    };
    if (used.consumedPoints <= limit) return use;

    const retryAfterS = Math.max(1, Math.ceil(used.msBeforeNext / 1000));
    const message =
      `More than ${limit} calls in a minute. Try again in ${retryAfterS} s. ` +
      'Closing, cancelling, tightening a stop and engaging the kill switch are never limited.';
    return { ...use, overLimit: new ApiError('rate_limited', message, { retryAfterS }) };
  }
}
