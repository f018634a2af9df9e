import { Injectable } from '@nestjs/common';
import { RateLimiterMemory, RateLimiterRedis } from 'rate-limiter-flexible';
import { RedisConnections } from '../../platform/redis.js';
import type { Meter } from './arrival.js';
import type { Usage } from './judge.js';

/** Only counts. Each hook has limits of its own, which the judge holds the counts against. */
const WINDOW = { points: Number.MAX_SAFE_INTEGER, duration: 60 };

export interface Reservation {
  /** Before this reservation. */
  used: Usage;
  /** Until each count starts again. */
  resetsInMs: Usage;
  /** Gives back what was not spent. It never waits and never fails. */
  settle(spent: Usage): void;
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
    const [used, resetsInMs] = [noUsage(), noUsage()];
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
    const settle = (spent: Usage) => {
      for (const { meter, key, count } of asked) {
        if (count > spent[meter]) this.counter.reward(key, count - spent[meter]).catch(() => undefined);
      }
    };
    return { used, resetsInMs, settle };
  }
}

function noUsage(): Usage {
  return { entry: 0, exit: 0, test: 0 };
}
