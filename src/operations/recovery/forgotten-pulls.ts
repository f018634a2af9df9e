import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { PulledOrderStore } from '../../orders/pulled/pulled-order-store.js';
import { pullKey, putBackKey } from '../../orders/requests/pull-keys.js';
import { RECOVERED_KEY } from '../../orders/requests/recovered.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import { Notices } from '../../platform/notices.js';
import { sha256 } from '../../platform/secrets.js';
import type { Ticket } from '../../trading/records.js';

/** More than are made to take one order off, or to put it back. */
const ATTEMPTS = Array.from({ length: 300 }, (_, attempt) => attempt);

/** The orders that these recovered requests may have taken off for a closed window, and did not put back. */
export function leftOff(recovered: readonly StoredRequest[]): Ticket[] {
  const keysOf = (requests: readonly StoredRequest[]) => new Set(requests.map(({ idempotencyKey }) => idempotencyKey));
  const cancels = recovered.filter(({ stage }) => stage !== 'rejected' && stage !== 'not_sent');
  const [sent, succeeded] = [keysOf(cancels), keysOf(recovered.filter(({ stage }) => SUCCEEDED.includes(stage)))];
  // A journal has only the hash of a key, so each key that there could have been is tried.
  const isAmong = (keys: Set<string | null>, keyOf: (attempt: number) => string) =>
    ATTEMPTS.some((attempt) => keys.has(RECOVERED_KEY + sha256(keyOf(attempt))));
  return [...new Set(cancels.flatMap(({ intent }) => (intent.kind === 'cancel' ? intent.order : [])))].filter(
    (ticket) =>
      isAmong(sent, (attempt) => pullKey(ticket, attempt)) &&
      !isAmong(succeeded, (attempt) => putBackKey({ ticket, attempt })),
  );
}

/** A restore forgets the orders that were taken off after the backup. Only the hosts' journals still tell of them. */
@Injectable()
export class ForgottenPulls {
  constructor(
    private readonly requests: RequestStore,
    private readonly pulledOrders: PulledOrderStore,
    private readonly notices: Notices,
  ) {}

  async tellOwners(accounts: readonly Account[]): Promise<void> {
    for (const { id, workspaceId } of accounts) {
      for (const ticket of leftOff(await this.requests.recovered(id, {}))) {
        // One that the backup has gets a fuller notice from the guard.
        if (await this.pulledOrders.find(id, ticket)) continue;
        await this.notices.tell({
          workspaceId,
          accountId: id,
          kind: 'order_not_put_back',
          subject: `${id}:${ticket}`,
          message:
            `The pending order with the ticket ${ticket} was taken off for news or closed hours, and Fillgate will not ` +
            "put it back, since the database was restored from an earlier backup. MT5's history has its terms.",
          facts: {},
        });
      }
    }
  }
}
