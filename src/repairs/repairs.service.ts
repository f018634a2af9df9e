import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { Clock } from '../clock/clock.js';
import { PendingRequests } from '../orders/requests/pending-requests.js';
import type { Repair } from '../orders/requests/repair.js';
import { REPAIR_DUE, REQUEST_MOVED } from '../orders/requests/request-store.js';
import type { StoredRequest } from '../orders/requests/request.entity.js';
import { locate, type Open, type OrderLocation } from '../orders/settlement/order-location.js';
import { Background } from '../platform/background.js';
import { Events } from '../platform/events.js';
import { unlessTerminalFailed } from '../protocol/failure.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import { sideOf } from '../trading/vocabulary.js';
import { Watcher } from '../watcher/watcher.js';
import { followAdd, mayHaveFilled, type Watched } from './add-watch.js';
import { RepairSteps } from './repair-steps.service.js';

const DUTY = 'Repairing positions';

/**
 * Puts right what a request has left wrong with a position: a stop that the broker would not take with the order, levels
 * that a pending add has replaced, or lots that a late close has opened. What is owed is stored with the request, so it
 * outlasts the call, the hook and the process that made it.
 */
@Injectable()
export class Repairs {
  constructor(
    private readonly pending: PendingRequests,
    private readonly accounts: AccountsService,
    private readonly steps: RepairSteps,
    private readonly events: Events,
    background: Background,
    watcher: Watcher,
  ) {
    watcher.register({
      name: DUTY,
      accounts: () => pending.accountsToRepair(),
      perform: (account) => this.look(account),
    });
    // The watcher takes up a new account only in its next round, and a position without a stop must not wait for that.
    events.on(REPAIR_DUE, ({ account }) => void background.run(`${DUTY} on ${account}`, () => this.look(account)));
  }

  private async look(id: string): Promise<void> {
    const account = await this.accounts.find(id);
    const terminal = account && this.accounts.terminalOf(account);
    if (!account || !terminal?.isConnected) return;
    const due = await this.pending.toRepair(id);
    if (due.length > 0) await this.repairAll(account, terminal, due).catch(unlessTerminalFailed);
  }

  private async repairAll(account: Account, terminal: RemoteTerminal, due: StoredRequest[]): Promise<void> {
    const readAtMs = Clock.nowMs();
    // Positions first: an order that fills between the two reads has then left its list, and is followed from there.
    const lists = { positions: await terminal.call('positions', {}), orders: await terminal.call('orders', {}) };
    const watches = due.flatMap((request) => watchedBy(request) ?? []);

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
    }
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

function watchedBy({ intent, repair, orderTicket, sent }: StoredRequest): Watched | undefined {
  if (intent.kind !== 'place' || repair?.kind !== 'watch_add') return undefined;
  return { intent, ticket: orderTicket, sentTp: sent?.tp ?? 0, watch: repair };
}
