import { BoundedCache } from '../../clock/bounded-cache.js';
import type { StoredRequest } from './request.entity.js';

const MAX_KEPT = 1000;

/** The queued requests that this process has stored. One does not change while it is queued, so it need not be read back. */
export class StoredHere {
  private readonly byId = new BoundedCache<string, StoredRequest>({ max: MAX_KEPT });
  /** By account, the ids that were stored since its sender last took one. Two tell as much as more would. */
  private readonly newIds = new BoundedCache<string, string[]>({ max: MAX_KEPT });

  add(request: StoredRequest): void {
    const { id, accountId } = request;
    this.byId.set(id, request);
    this.newIds.set(accountId, [id, ...(this.newIds.get(accountId) ?? [])].slice(0, 2));
  }

  take(account: string, id: string): StoredRequest | undefined {
    const request = this.byId.get(id);
    this.byId.delete(id);
    this.newIds.delete(account);
    return request;
  }

  /** Only a guess at what is waiting: other processes store and send requests too. */
  takeOnlyNewOn(account: string): StoredRequest | undefined {
    const [id, other] = this.newIds.get(account) ?? [];
    this.newIds.delete(account);
    return id && !other ? this.byId.get(id) : undefined;
  }
}
