import { Injectable } from '@nestjs/common';
import { RedisConnections } from '../../platform/redis.js';
import { sha256 } from '../../platform/secrets.js';
import { AttemptLimit } from '../../platform/attempt-limit.js';

const WINDOW_S = 15 * 60;

/**
 * Failed tries in a window. The limit for a person from anywhere is far above that from one place, or a stranger could
 * keep the owner from the kill switch by guessing wrong ten times.
 */
const LIMITS = { pair: 10, origin: 50, person: 200 };
type Count = keyof typeof LIMITS;

/** Slows down the guessing of passwords and codes, across all nodes. */
@Injectable()
export class SignInThrottle {
  private readonly limiters: Record<Count, AttemptLimit>;

  constructor(redis: RedisConnections) {
    const limiter = (count: Count) =>
      new AttemptLimit(redis, `sign-in:${count}`, LIMITS[count], WINDOW_S, 'failed tries');
    this.limiters = { pair: limiter('pair'), origin: limiter('origin'), person: limiter('person') };
  }

  /** A try is counted before it is judged, so that many at once gain nothing, and given back if it succeeds. */
  async attempt<Result>(email: string, origin: string, judge: () => Promise<Result>): Promise<Result> {
    const person = sha256(email);
    const keys: [Count, string][] = [
      ['pair', `${person} ${origin}`],
      ['origin', origin],
      ['person', person],
    ];
    for (const [count, key] of keys) await this.limiters[count].take(key);
    const result = await judge();
    await Promise.all(keys.map(([count, key]) => this.limiters[count].giveBack(key)));
    return result;
  }
}
