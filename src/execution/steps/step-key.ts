import { RECOVERED_KEY } from '../../orders/requests/recovered.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';

/** Stored requests and hosts' journals hold keys with this prefix, so it is the same for every owner and never changes. */
const PREFIX = 'hk:';

/** The idempotency key of a delivery's step. */
export function stepKey(delivery: string, number: number): string {
  return `${PREFIX}${delivery}:${number}`;
}

/** Undefined unless the key is a step's. */
export function deliveryOfStep(key: string | null): string | undefined {
  return key?.startsWith(PREFIX) ? key.split(':')[1] : undefined;
}

/** A request that was recovered after a restore has only the hash of its key, and so may be a step too. */
export function mayBeStep({ idempotencyKey }: StoredRequest): boolean {
  return [PREFIX, RECOVERED_KEY].some((prefix) => idempotencyKey?.startsWith(prefix));
}
