import { Injectable } from '@nestjs/common';
import { RateLimiterMemory, RateLimiterRedis } from 'rate-limiter-flexible';
import { Clock } from '../../clock/clock.js';
import { RedisConnections } from '../../platform/redis.js';
import type { Meter } from './arrival.js';
import { NO_USAGE, type Usage } from './alert-rules.js';

/** Only counts. Each hook has limits of its own, which the judge holds the counts against. */
const WINDOW = { points: Number.MAX_SAFE_INTEGER, duration: 60 };

export interface Reservation {
  /** Before this reservation. */
  used: Usage;
  /** Until each count starts again. */
  resetsInMs: Usage;
  /** Gives back whatever else it still holds. It never waits and never fails. */
  keepOnly(spent: Usage): void;
}

/** A hook's alerts per minute, counted in Redis across all nodes, and by each node alone while Redis is away. */
@Injectable()
export class Meters {
  private readonly counter: RateLimiterRedis;

  constructor(redis: RedisConnections) {
    this.counter = new RateLimiterRedis({
      ...WINDOW,
      storeClient: redis.commands,
      keyPrefix: 'fillgate:alerts',
      rejectIfRedisNotReady: true,
      insuranceLimiter: new RateLimiterMemory(WINDOW),
    });
  }

  /** Counts alerts before it is known which are repeats, so that Redis and MySQL can be asked at the same time. */
  async reserve(hook: string, wanted: Meter[]): Promise<Reservation> {
    const [used, resetsInMs] = [{ ...NO_USAGE }, { ...NO_USAGE }];
    const askedMs = Clock.monotonicMs();
    const asked = [...new Set(wanted)].map((meter) => ({
      meter,
      key: `${hook}:${meter}`,
      count: wanted.filter((each) => each === meter).length,
    }));
    await Promise.all(
      asked.map(async ({ meter, key, count }) => {
        const { consumedPoints, msBeforeNext } = await this.counter.consume(key, count);
        used[meter] = Math.max(0, consumedPoints - count);
        resetsInMs[meter] = msBeforeNext;
      }),
    );
    const keepOnly = (spent: Usage) => {
      for (const each of asked) {
        const unspent = each.count - spent[each.meter];
        each.count -= unspent;
        // Given back after its minute, it would be added to the next minute's quota.
        const isSameMinute = Clock.monotonicMs() - askedMs < resetsInMs[each.meter];
        if (unspent > 0 && isSameMinute) this.counter.reward(each.key, unspent).catch(() => undefined);
      }
    };
    return { used, resetsInMs, keepOnly };
  }
}
