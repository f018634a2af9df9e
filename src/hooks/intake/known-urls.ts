import { Injectable } from '@nestjs/common';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Database } from '../../platform/database/database.js';
import { batchedOneAtATime } from '../../platform/database/batched.js';
import type { Hook } from '../setup/hook.entity.js';

const MAX_KEPT = 10_000;

/** A hook's id and the hash of a secret. */
export type UrlKey = `${string} ${string}`;
type Dialect = Pick<Hook, 'format' | 'units'>;

/**
 * Keeps made-up URLs from each taking a transaction. It admits no alert: the transaction that stores one checks the URL
 * again, so a rotation holds at once.
 */
@Injectable()
export class KnownUrls {
  private readonly known = new BoundedCache<UrlKey, Dialect>({ max: MAX_KEPT });
  private readonly lookUp = batchedOneAtATime(
    (keys) =>
      this.db.query<{ url: UrlKey }>(
        "SELECT CONCAT(id, ' ', secret_hash) AS url FROM hooks WHERE id IN (?) AND secret_hash IS NOT NULL",
        [keys.map((key) => key.split(' ')[0])],
      ),
    ({ url }) => url,
  );

  constructor(private readonly db: Database) {}

  /** How its hook read messages when the URL last worked in this process. Undefined if it has not. */
  dialectOf(url: UrlKey): Dialect | undefined {
    return this.known.get(url);
  }

  async mayExist(url: UrlKey): Promise<boolean> {
    return this.known.has(url) || (await this.lookUp(url)).length > 0;
  }

  /** `hook` is what a transaction found under the URL. */
  note(url: UrlKey, hook: Hook | undefined): void {
    if (hook) this.known.set(url, { format: hook.format, units: hook.units });
    else this.known.delete(url);
  }
}
