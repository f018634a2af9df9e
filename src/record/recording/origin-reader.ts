import { Injectable } from '@nestjs/common';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import { DeliveryLog } from '../../execution/deliveries/delivery-log.js';
import { deliveryOfStep } from '../../execution/steps/step-key.js';
import { PulledOrderStore } from '../../orders/pulled/pulled-order-store.js';
import { putsBack } from '../../orders/requests/pull-keys.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { isId } from '../../platform/ids.js';
import { InstructionStore } from '../../trades/instruction-store.js';
import { byKey } from '../../trading/group-by.js';
import { NO_TICKET, type Order, type Ticket } from '../../trading/records.js';
import type { Origin } from '../origin.js';
import { OrderOrigin } from '../record.entities.js';
import { originOf } from './origins.js';

/** After this long, an origin is deleted once its order is gone. */
const KEPT_MS = 30 * 86_400_000;
const MAX_PUT_BACKS_FOLLOWED = 3;
const MAX_ACCOUNTS = 100_000;

/** Finds out who asked for an order, while its request is stored. For a pending order it keeps the answer. */
@Injectable()
export class OriginReader {
  private readonly kept: Table<OrderOrigin>;
  /** Only an account that has gained origins is cleared of old ones, so that other passes need no query for it. */
  private readonly haveGained = new BoundedCache<string, true>({ max: MAX_ACCOUNTS });

  constructor(
    private readonly db: Database,
    private readonly requests: RequestStore,
    private readonly pulled: PulledOrderStore,
    private readonly deliveries: DeliveryLog,
    private readonly instructions: InstructionStore,
  ) {
    this.kept = db.table(OrderOrigin);
  }

  /** By ticket. An order that Fillgate did not send has none. */
  async of(
    account: string,
    orders: readonly Ticket[],
    putBacks = MAX_PUT_BACKS_FOLLOWED,
  ): Promise<Map<Ticket, Origin>> {
    const { kept, found } = await this.read(account, orders, putBacks);
    return new Map([...kept, ...found]);
  }

  /** Keeps these orders' origins beyond their requests. */
  async setAside(accountId: string, orders: readonly Ticket[]): Promise<void> {
    const { found } = await this.read(accountId, orders, MAX_PUT_BACKS_FOLLOWED);
    const rows = [...found].map(([ticket, origin]) => ({ accountId, ticket, origin, keptAt: Clock.now() }));
    await this.kept.insertAll(rows, this.db.manager, 'skip_duplicates');
    if (rows.length > 0) this.haveGained.set(accountId, true);
  }

  /** Orders that are long gone are forgotten only while `isAllRecorded`, since one of them may just have filled. */
  async keep(accountId: string, working: readonly Order[], isAllRecorded: boolean): Promise<void> {
    const tickets = working.filter(({ reason }) => reason === 'expert').map(({ ticket }) => ticket);
    await this.setAside(accountId, tickets);
    if (!isAllRecorded || !this.haveGained.delete(accountId)) return;
    const needed = [...tickets, ...(await this.pulled.onAccount(accountId)).map(({ ticket }) => ticket)];
    await this.db.query('DELETE FROM order_origins WHERE account_id = ? AND kept_at < ? AND ticket NOT IN (?)', [
      accountId,
      new Date(Clock.nowMs() - KEPT_MS),
      // SQL has no empty list.
      [NO_TICKET, ...needed],
    ]);
  }

  /** `found` are those that are not `kept`, and whose requests are still stored. */
  private async read(account: string, orders: readonly Ticket[], putBacks: number) {
    const kept = await this.keptFor(account, orders);
    const requests = await this.requests.sendersOf(
      account,
      orders.filter((order) => !kept.has(order)),
    );
    const replaced = requests.flatMap((request) => putsBack(request) ?? []);
    const earlier = putBacks > 0 && replaced.length > 0 ? await this.of(account, replaced, putBacks - 1) : undefined;
    const own = await this.originsOf(requests);
    const found = new Map<Ticket, Origin>();
    for (const [index, request] of requests.entries()) {
      const origin = earlier?.get(putsBack(request) ?? '') ?? fromMt5(request) ?? own[index];
      if (origin && request.orderTicket) found.set(request.orderTicket, origin);
    }
    return { kept, found };
  }

  private async keptFor(account: string, orders: readonly Ticket[]): Promise<Map<Ticket, Origin>> {
    const rows =
      orders.length > 0 ? await this.kept.select('WHERE account_id = ? AND ticket IN (?)', [account, orders]) : [];
    return new Map(rows.map(({ ticket, origin }) => [ticket, origin]));
  }

  private async originsOf(requests: readonly StoredRequest[]): Promise<(Origin | undefined)[]> {
    const deliveries = await this.deliveries.findAll(
      requests.flatMap((each) => deliveryOfStep(each.idempotencyKey) ?? []),
    );
    const ids = deliveries.map(({ instructionId }) => instructionId).filter((id) => isId('ins', id));
    const given = byKey(ids.length > 0 ? await this.instructions.findAll(ids) : [], ({ id }) => id);
    const byId = byKey(deliveries, ({ id }) => id);
    return requests.map((request) => {
      const delivery = byId.get(deliveryOfStep(request.idempotencyKey) ?? '');
      return originOf(request, delivery, delivery && given.get(delivery.instructionId));
    });
  }
}

/** The limits put an order back in their own name if no request placed it. Its trade is still its first maker's. */
function fromMt5(request: StoredRequest): Origin | undefined {
  const { id, source, intent } = request;
  if (source !== 'guard' || intent.kind !== 'place' || !putsBack(request)) return undefined;
  return { source: intent.magic === NO_TICKET ? 'manual' : 'other', request: id };
}
