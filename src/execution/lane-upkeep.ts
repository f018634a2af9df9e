import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { AccountsService } from '../accounts/accounts.service.js';
import { KeyedTasks } from '../platform/keyed-tasks.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { TerminalFailure } from '../protocol/failure.js';
import { DELIVERY_FINISHED } from './deliveries/delivery-events.js';
import { DeliveryStore } from './deliveries/delivery-store.js';
import { LaneReader, withLiveLanes } from './lanes/lane-reader.js';
import { LOOK_IN_DOUBT_MS, OwnershipStore, isDue } from './lanes/ownership-store.js';
import { withHoldings, type Ownership } from './lanes/ownership.js';
import type { LiveLane } from './lanes/reconcile.js';

/** Keeps the stored lanes true between deliveries: it drops what has closed, and acts on entries that show up late. */
@Injectable()
export class LaneUpkeep {
  constructor(
    private readonly accounts: AccountsService,
    private readonly ownerships: OwnershipStore,
    private readonly reader: LaneReader,
    private readonly deliveries: DeliveryStore,
    private readonly keyedTasks: KeyedTasks,
  ) {}

  @Recurring({
    name: 'Comparing lanes with the terminal',
    everyMs: 1000,
    idleMs: 10_000,
    wakeOn: [DELIVERY_FINISHED],
    oncePerCluster: true,
  })
  async round(): Promise<'idle' | undefined> {
    const soon = await this.ownerships.dueWithin(LOOK_IN_DOUBT_MS);
    // Not awaited, so that a stuck terminal delays no other account.
    for (const { accountId } of soon.filter(isDue))
      void this.keyedTasks.run(`Lanes on ${accountId}`, () => this.look(accountId));
    return soon.length === 0 ? 'idle' : undefined;
  }

  private async look(id: string): Promise<void> {
    const [account, stored] = await Promise.all([this.accounts.find(id), this.ownerships.find(id)]);
    if (!account) return this.ownerships.remove(id);
    if (!stored || !isDue(stored)) return;
    try {
      const terminal = this.accounts.terminalOf(account);
      terminal.assertConnected();
      const { lanes } = await this.reader.read(account, terminal, stored.ownership.lanes);
      const ownership = await this.reviveDeliveries(withLiveLanes(stored.ownership, lanes), lanes);
      // If a delivery or a release has changed the lanes meanwhile, nothing is stored, and the next look goes by that.
      if (isDeepStrictEqual(ownership, stored.ownership)) await this.ownerships.postponeLook(stored);
      else await this.ownerships.save(stored, ownership);
    } catch (error) {
      if (!(error instanceof TerminalFailure)) throw error;
      await this.ownerships.postponeLook(stored);
    }
  }

  /** An entry that was given up for lost has shown after all. An exit may have passed meanwhile, or it may lack its levels. */
  private async reviveDeliveries(ownership: Ownership, lanes: readonly LiveLane[]): Promise<Ownership> {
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
    return withHoldings(ownership, revived, ({ closedBy, protectedBy, ...holding }) => holding);
  }
}
