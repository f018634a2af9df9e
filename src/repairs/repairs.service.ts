import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { Clock } from '../clock/clock.js';
import { consumerTaskKey, ConsumesFeed, type FeedConsumer, type Interest, type LiveAccount } from '../feed/consumer.js';
import { PendingRequests } from '../orders/requests/pending-requests.js';
import type { Repair } from '../orders/requests/repair.js';
import { REPAIR_DUE, REQUEST_MOVED } from '../orders/requests/request-store.js';
import type { StoredRequest } from '../orders/requests/request.entity.js';
import { locate, type Open, type OrderLocation } from '../orders/settlement/order-location.js';
import { Events } from '../platform/events.js';
import { KeyedTasks } from '../platform/keyed-tasks.js';
import { unlessTerminalFailed } from '../protocol/failure.js';
import { sideOf } from '../trading/vocabulary.js';
import { followAdd, mayHaveFilled, type WatchedAdd } from './add-watch.js';
import { RepairSteps } from './repair-steps.service.js';

const REPAIRING = 'Repairing positions';
const RETRY_MS = 1000;
/** A pending order that only has to be watched changes with the account's trades, which the feed reports. */
const WATCH_PAUSE_MS = 10_000;

/**
 * Puts right what a request has left wrong with a position: a stop that the broker would not take with the order, levels
 * that a pending add has replaced, or lots that a late close has opened. What is owed is stored with the request, so it
 * outlasts the call, the hook and the process that made it.
 */
@Injectable()
export class Repairs implements FeedConsumer {
  constructor(
    private readonly pending: PendingRequests,
    private readonly accounts: AccountsService,
    private readonly steps: RepairSteps,
    private readonly events: Events,
    keyedTasks: KeyedTasks,
  ) {
    // A position without a stop must not wait for the account's lease, which a worker that has died may still hold.
    events.on(REPAIR_DUE, ({ account: id }) => {
      void keyedTasks.run(consumerTaskKey(REPAIRING, id), async () => {
        await this.repair({ id }).catch(unlessTerminalFailed);
      });
    });
  }

  async interests(only?: readonly string[]): Promise<Interest[]> {
    return (await this.pending.accountsToRepair(only)).map((account) => ({ account, data: undefined }));
  }

  /** It always asks to be called again, because a new repair whose event is lost leaves the interest unchanged. */
  @ConsumesFeed({ name: REPAIRING, on: ['trades'], rereadOn: [REPAIR_DUE] })
  async repair({ id }: Pick<LiveAccount, 'id'>): Promise<number> {
    const [account, due] = await Promise.all([this.accounts.find(id), this.pending.toRepair(id)]);
    if (!account || due.length === 0) return RETRY_MS;
    const terminal = this.accounts.terminalOf(account);
    terminal.assertConnected();
    const readAtMs = Clock.nowMs();
    // Positions first: an order that fills between the two reads has then left its list, and is followed from there.
    const lists = { positions: await terminal.call('positions', {}), orders: await terminal.call('orders', {}) };
    const watches = due.flatMap((request) => watchedBy(request) ?? []);

    let pauseMs = WATCH_PAUSE_MS;
    for (let request of due) {
      const watched = watchedBy(request);
      if (watched) {
        const since = mayHaveFilled(watched, lists) ? await this.steps.changesSince(request, watched.watch) : [];
        const watchedLevels = watches
          .filter(({ intent }) => intent.symbol === request.symbol)
          .map(({ watch }) => watch.order);
        request = await this.keep(request, followAdd(watched, { lists, watchedLevels, since, readAtMs }));
      }
      if (request.repairing && request.repair?.kind === 'set_levels')
        request = await this.carryOut(account, request, lists);
      if (request.repairing && request.repair?.kind === 'close') await this.carryOut(account, request, lists);
      if (request.repair?.kind !== 'watch_add' || request.repair.goneAtMs) pauseMs = RETRY_MS;
    }
    return pauseMs;
  }

  private async carryOut(account: Account, request: StoredRequest, lists: Open): Promise<StoredRequest> {
    const { repair, intent } = request;
    if (!repair || repair.kind === 'watch_add') return request;
    const place = repair.identifier
      ? { position: lists.positions.find(({ identifier }) => identifier === repair.identifier) }
      : (await locate(this.accounts.terminalOf(account), [request], lists)).get(request.id);
    const { position, order, state }: Partial<OrderLocation> = place ?? {};
    if (!position && (order ?? state === 'unseen')) return request;

    const side = repair.kind === 'close' ? repair.side : intent.kind === 'place' && sideOf(intent.type);
    if (position?.type !== side) return this.keep(request, repair.thenWatch ?? null);
    const next = await (repair.kind === 'close'
      ? this.steps.close(account, request, repair, position)
      : this.steps.setLevels(account, request, repair, position));
    return this.keep(request, next ?? repair.thenWatch ?? null);
  }

  /** A finished repair stays on record, for the request's message. If another worker has moved it on, that one goes on. */
  private async keep(request: StoredRequest, next: Repair | null): Promise<StoredRequest> {
    if (isDeepStrictEqual(next, request.repair)) return request;
    const changes = next ? { repair: next } : { repairing: false };
    const isKept = await this.pending.advanceRepair(request, changes);
    if (isKept && request.repair?.kind !== 'watch_add')
      this.events.publish(REQUEST_MOVED, { id: request.id, account: request.accountId });
    return { ...request, ...(isKept ? changes : { repairing: false }) };
  }
}

function watchedBy({ intent, repair, orderTicket, sent }: StoredRequest): WatchedAdd | undefined {
  if (intent.kind !== 'place' || repair?.kind !== 'watch_add') return undefined;
  return { intent, ticket: orderTicket, sentTp: sent?.tp ?? 0, watch: repair };
}
