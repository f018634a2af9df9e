import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { Watcher } from '../../watcher/watcher.js';
import { DeliveryStore } from '../deliveries/delivery-store.js';
import { BookStore, columnsOf, isDue, needsWatching } from '../lanes/lane-store.js';
import { withHoldings, withLane, type Book } from '../lanes/lanes.js';
import type { StoredBook } from '../lanes/stored-lanes.entity.js';
import { LaneReader } from '../lanes/lane-reader.js';
import type { LiveLane } from '../lanes/reconcile.js';
import { withoutCallToRetry } from '../planning/setback.js';
import { StalledStops } from './stalled-stops.js';
import { StopKeeper } from './stop-keeper.js';

/** Follows an account's lanes between alerts. It goes by the lanes alone, so it outlives their hook. */
@Injectable()
export class LaneWatch {
  constructor(
    private readonly accounts: AccountsService,
    private readonly books: BookStore,
    private readonly reader: LaneReader,
    private readonly keeper: StopKeeper,
    private readonly deliveries: DeliveryStore,
    private readonly stalled: StalledStops,
    watcher: Watcher,
  ) {
    watcher.register({ name: 'Lanes', accounts: () => books.dueForALook(), perform: (account) => this.look(account) });
  }

  private async look(id: string): Promise<void> {
    const [account, stored] = await Promise.all([this.accounts.find(id), this.books.find(id)]);
    if (!account) return this.books.remove(id);
    if (!stored || !isDue(stored)) return;
    const failures = await this.follow(account, stored).catch(async (error: unknown) => {
      if (error instanceof TerminalFailure && !needsWatching(stored.book)) await this.books.postponeLook(stored);
      return [error];
    });
    const [failure] = failures;
    // The account's status shows a terminal that is away, and that has a notice of its own.
    const isStalled =
      failure !== undefined && needsWatching(stored.book) && this.accounts.terminalOf(account).isConnected;
    this.stalled.note(account, isStalled ? causeOf(failure) : undefined);
    for (const error of failures) if (!(error instanceof TerminalFailure)) throw error;
  }

  /** Returns what kept some lanes' stops from being run. */
  private async follow(account: Account, stored: StoredBook): Promise<unknown[]> {
    const terminal = this.accounts.terminalOf(account);
    terminal.assertConnected();
    const readAt = Clock.now();
    const { lanes, closing } = await this.reader.read(account, terminal, stored.book.lanes);

    const book = await this.reviveDeliveries(
      lanes.reduce((known, { lane }) => withLane(known, lane), stored.book),
      lanes,
    );
    if (!isDeepStrictEqual(book, stored.book)) {
      // An alert or a release has changed the lanes, and the next look goes by that.
      if (!(await this.books.save(stored, book))) return [];
    } else if (!isDeepStrictEqual(columnsOf(book).lookAt, stored.lookAt)) await this.books.postponeLook(stored);

    const failures: unknown[] = [];
    for (const live of lanes) {
      // One symbol without a price must not stop the others' stops.
      await this.keeper.keep(account, terminal, live, closing, readAt).catch((error: unknown) => failures.push(error));
    }
    return failures;
  }

  /** An entry that was given up for lost has shown after all. An exit may have passed meanwhile, or it may lack its levels. */
  private async reviveDeliveries(book: Book, lanes: readonly LiveLane[]): Promise<Book> {
    const shown = lanes.flatMap(({ positions, orders }) => [
      ...positions.flatMap(({ holdings }) => holdings),
      ...orders.map(({ holding }) => holding),
    ]);
    const revived: string[] = [];
    for (const { key, closedBy = [], protectedBy } of shown) {
      const taken = await Promise.all([
        ...closedBy.map((exit) => this.deliveries.revive(exit, 'exit')),
        ...(protectedBy ? [this.deliveries.revive(protectedBy, 'protect')] : []),
      ]);
      if (taken.length > 0 && taken.every(Boolean)) revived.push(key);
    }
    return withHoldings(book, revived, ({ closedBy, protectedBy, ...holding }) => holding);
  }
}

function causeOf(failure: unknown): string {
  return failure instanceof TerminalFailure
    ? withoutCallToRetry(failure.message)
    : "It met an error of its own, which is in the gateway's log.";
}
