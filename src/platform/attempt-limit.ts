import { RateLimiterMemory, RateLimiterRedis, RateLimiterRes } from 'rate-limiter-flexible';
import { ApiError } from './errors.js';
import { RedisConnections } from './redis.js';

/** A limit on attempts in a time window, counted across all nodes, and by each alone while Redis is away. */
export class AttemptLimit {
  private readonly limiter: RateLimiterRedis;

  /** `what` completes "Too many ...". */
  constructor(
    redis: RedisConnections,
    name: string,
    points: number,
    windowS: number,
    private readonly what: string,
  ) {
    const window = { points, duration: windowS };
    this.limiter = new RateLimiterRedis({
      ...window,
      storeClient: redis.commands,
      keyPrefix: `fillgate:${name}`,
      rejectIfRedisNotReady: true,
      insuranceLimiter: new RateLimiterMemory(window),
    });
  }

  /** Returns how many attempts are left. */
  async take(key: string): Promise<number> {
    const { remainingPoints } = await this.limiter.consume(key).catch((over: unknown) => {
      if (!(over instanceof RateLimiterRes)) throw over;
      const retryAfterS = Math.max(1, Math.ceil(over.msBeforeNext / 1000));
      throw new ApiError('rate_limited', `Too many ${this.what}. Try again in ${Math.ceil(retryAfterS / 60)} min.`, {
        retryAfterS,
      });
    });
    return remainingPoints;
  }

  async giveBack(key: string): Promise<void> {
    await this.limiter.reward(key);
  }
}
