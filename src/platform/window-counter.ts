import { RateLimiterRedis } from 'rate-limiter-flexible';
import { BoundedCache } from '../clock/bounded-cache.js';
import { Clock } from '../clock/clock.js';
import type { RedisConnections } from './redis.js';

/** Beyond this, the key that was used longest ago is forgotten. */
export const MAX_KEYS_IN_MEMORY = 50_000;

export interface WindowCount {
  count: number;
  resetsInMs: number;
}

/**
 * Counts by key, in a window that begins with the key's first use. With Redis, all nodes share the counts. Without it,
 * or while it is away, this process counts in its own memory.
 */
export class WindowCounter {
  private readonly shared: RateLimiterRedis;
  private readonly own = new BoundedCache<string, { count: number; endsAtMs: number }>({ max: MAX_KEYS_IN_MEMORY });

  constructor(
    private readonly redis: RedisConnections,
    name: string,
    private readonly windowS: number,
  ) {
    this.shared = new RateLimiterRedis({
      storeClient: redis.commands,
      keyPrefix: `fillgate:${name}`,
      points: Number.MAX_SAFE_INTEGER,
      duration: windowS,
    });
  }

  /** Never rejects. A negative amount gives back what was counted. */
  async add(key: string, amount: number): Promise<WindowCount> {
    const counted = this.redis.isUp ? await this.shared.penalty(key, amount).catch(() => undefined) : undefined;
    return counted ? { count: counted.consumedPoints, resetsInMs: counted.msBeforeNext } : this.addHere(key, amount);
  }

  private addHere(key: string, amount: number): WindowCount {
    const nowMs = Clock.monotonicMs();
    const known = this.own.get(key);
    const window = known && nowMs < known.endsAtMs ? known : { count: 0, endsAtMs: nowMs + this.windowS * 1000 };
    window.count = Math.max(0, window.count + amount);
    if (window.count === 0) this.own.delete(key);
    else this.own.set(key, window);
    return { count: window.count, resetsInMs: Math.round(window.endsAtMs - nowMs) };
  }
}
