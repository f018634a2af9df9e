import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { Watcher } from '../../watcher/watcher.js';
import { DeliveryStore } from '../deliveries/delivery-store.js';
import { BookStore, needsWatching } from '../lanes/book-store.js';
import { withHoldings, withLane, type Book } from '../lanes/book.js';
import type { StoredBook } from '../lanes/lane-book.entity.js';
import { LaneReader } from '../lanes/lane-reader.js';
import type { LiveLane } from '../lanes/reconcile.js';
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
    watcher: Watcher,
  ) {
    watcher.register({ name: 'Lanes', accounts: () => books.dueForALook(), perform: (account) => this.look(account) });
  }

  private async look(id: string): Promise<void> {
    const [account, stored] = await Promise.all([this.accounts.find(id), this.books.find(id)]);
    if (!account) return this.books.remove(id);
    if (!stored?.lookAt || stored.lookAt > new Date()) return;
    try {
      await this.follow(account, stored);
    } catch (error) {
      // The account's status shows a terminal that is away.
      if (!(error instanceof TerminalFailure)) throw error;
      if (!needsWatching(stored.book)) await this.books.postponeLook(stored);
    }
  }

  private async follow(account: Account, stored: StoredBook): Promise<void> {
    const terminal = this.accounts.terminalOf(account);
    terminal.assertConnected();
    const readAt = new Date();
    const { lanes, closing } = await this.reader.read(account, terminal, stored.book.lanes);

    const book = await this.reviveExits(
      lanes.reduce((known, { lane }) => withLane(known, lane), stored.book),
      lanes,
    );
    if (!isDeepStrictEqual(book, stored.book)) {
      // An alert or a release has changed the lanes, and the next look goes by that.
      if (!(await this.books.save(stored, book))) return;
    } else if (!needsWatching(book)) await this.books.postponeLook(stored);

    for (const live of lanes) {
      // One symbol without a price must not stop the others' stops.
      await this.keeper.keep(account, terminal, live, closing, readAt).catch((error: unknown) => {
        if (!(error instanceof TerminalFailure)) throw error;
      });
    }
  }

  /** An entry that was given up for lost has shown after all, and an exit has passed meanwhile. */
  private async reviveExits(book: Book, lanes: readonly LiveLane[]): Promise<Book> {
    const shown = lanes.flatMap(({ positions, orders }) => [
      ...positions.flatMap(({ holdings }) => holdings),
      ...orders.map(({ holding }) => holding),
    ]);
    const revived: string[] = [];
    for (const { key, closedBy = [] } of shown) {
      const taken = await Promise.all(closedBy.map((exit) => this.deliveries.revive(exit)));
      if (taken.length > 0 && taken.every(Boolean)) revived.push(key);
    }
    return withHoldings(book, revived, ({ closedBy, ...holding }) => holding);
  }
}
