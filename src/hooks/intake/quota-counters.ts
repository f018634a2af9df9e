import { Injectable } from '@nestjs/common';
import { RateLimiterMemory, RateLimiterRedis } from 'rate-limiter-flexible';
import { Clock } from '../../clock/clock.js';
import { RedisConnections } from '../../platform/redis.js';
import { NO_USAGE, type Usage } from './alert-rules.js';
import type { Counter } from './arrival.js';

/** Only counts. Each hook has limits of its own, which `AlertRules` compares with the counts. */
const WINDOW = { points: Number.MAX_SAFE_INTEGER, duration: 60 };

export interface Reservation {
  /** The counts before this reservation. */
  used: Usage;
  /** Until each count starts again. */
  resetsInMs: Usage;
  /** Gives back all that was reserved beyond `spent`. It never waits and never fails. */
  keepOnly(spent: Usage): void;
}

/** A hook's alerts per minute, counted in Redis across all nodes, and by each node alone while Redis is away. */
@Injectable()
export class QuotaCounters {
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
  async reserve(hook: string, wanted: Counter[]): Promise<Reservation> {
    const [used, resetsInMs] = [{ ...NO_USAGE }, { ...NO_USAGE }];
    const askedMs = Clock.monotonicMs();
    const asked = [...new Set(wanted)].map((counter) => ({
      counter,
      key: `${hook}:${counter}`,
      count: wanted.filter((each) => each === counter).length,
    }));
    await Promise.all(
      asked.map(async ({ counter, key, count }) => {
        const { consumedPoints, msBeforeNext } = await this.counter.consume(key, count);
        used[counter] = Math.max(0, consumedPoints - count);
        resetsInMs[counter] = msBeforeNext;
      }),
    );
    const keepOnly = (spent: Usage) => {
      for (const each of asked) {
        const unspent = each.count - spent[each.counter];
        each.count -= unspent;
        // Given back after its minute, it would be added to the next minute's quota.
        const isSameMinute = Clock.monotonicMs() - askedMs < resetsInMs[each.counter];
        if (unspent > 0 && isSameMinute) this.counter.reward(each.key, unspent).catch(() => undefined);
      }
    };
    return { used, resetsInMs, keepOnly };
  }
}
