import { Injectable } from '@nestjs/common';
import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { KeepsRequests } from '../../orders/requests/retention.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import { BeforeInstructionsAreDeleted } from '../../trades/instruction-retention.js';
import { groupBy } from '../../trading/group-by.js';
import { NO_TICKET } from '../../trading/records.js';
import { RecordStore } from '../record-store.js';
import { OriginReader } from './origin-reader.js';

const dealOf = ({ result }: StoredRequest) => (result && 'deal' in result ? result.deal : NO_TICKET);

/**
 * A terminal that is stopped just after an order can stay away for longer than requests are kept. The order's origin is
 * then set aside before its request or its instruction is deleted.
 */
@Injectable()
export class UnrecordedOrigins {
  constructor(
    private readonly store: RecordStore,
    private readonly origins: OriginReader,
    private readonly requests: RequestStore,
  ) {}

  /** It then needs none of them any longer. */
  @KeepsRequests()
  async setAside(accountId: string, requests: readonly StoredRequest[]): Promise<StoredRequest[]> {
    const done = requests.filter(({ stage }) => SUCCEEDED.includes(stage));
    const recorded = new Set((await this.store.fillsOfDeals(accountId, done.map(dealOf))).map(({ ticket }) => ticket));
    const orders = done
      .filter((request) => !recorded.has(dealOf(request)))
      .flatMap(({ orderTicket }) => orderTicket ?? []);
    await this.origins.setAside(accountId, orders);
    return [];
  }

  @BeforeInstructionsAreDeleted()
  async setAsideOf(deliveries: readonly Delivery[]): Promise<void> {
    const requests = await this.requests.findByIds(deliveries.flatMap(({ progress }) => progress.requests));
    for (const [account, own] of groupBy(requests, ({ accountId }) => accountId)) await this.setAside(account, own);
  }
}
