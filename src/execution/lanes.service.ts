import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import type { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { Clock } from '../clock/clock.js';
import { TerminalFailure } from '../protocol/failure.js';
import type { BrokerClock } from '../trading/broker-time.js';
import type { Ticket } from '../trading/records.js';
import { ExitPlanStore } from './exit-plans/exit-plan-store.js';
import type { ExitPlan } from './exit-plans/exit-plan.entity.js';
import { mapName } from './instructions/chart-name.js';
import { LaneReader } from './lanes/lane-reader.js';
import { OwnershipStore } from './lanes/ownership-store.js';
import { copyOf, isOpen, withLane, withoutCopy, type Lane } from './lanes/ownership.js';
import type { LiveLane } from './lanes/reconcile.js';

/** After this the last known state is shown instead. */
const TERMINAL_WAIT_MS = 2000;

export interface CurrentLanes {
  lanes: Lane[];
  /** Undefined while the terminal is away or slow. `lanes` are then as last stored. */
  live?: LiveLane[];
  clock: BrokerClock | null;
}

/** Shows what owners hold, and lets go of it. */
@Injectable()
export class LanesService {
  constructor(
    private readonly accounts: AccountsService,
    private readonly ownerships: OwnershipStore,
    private readonly exitPlans: ExitPlanStore,
    private readonly reader: LaneReader,
  ) {}

  /** The account's lanes, or only one owner's. */
  async on(account: Account, ownerId?: string): Promise<CurrentLanes> {
    const all = (await this.ownerships.find(account.id))?.ownership.lanes ?? [];
    return this.read(
      account,
      all.filter(({ owner }) => (ownerId ?? owner.id) === owner.id),
    );
  }

  async read(account: Account, stored: Lane[]): Promise<CurrentLanes> {
    const terminal = this.accounts.terminalOf(account);
    const { clock } = terminal;
    try {
      terminal.assertConnected();
      if (stored.length === 0) return { clock, lanes: [], live: [] };
      const message = new TerminalFailure('terminal_timeout', 'The terminal is slow.');
      const reading = this.reader.read(account, terminal, stored);
      const live = (await Clock.timeout(reading, { milliseconds: TERMINAL_WAIT_MS, message })).lanes;
      return { clock, live, lanes: live.map(({ lane }) => lane).filter((lane) => isOpen(lane) || lane.strategy) };
    } catch (error) {
      if (error instanceof TerminalFailure) return { clock, lanes: stored };
      throw error;
    }
  }

  /** Makes a lane's positions and orders nobody's, and ends their exit plans. Nothing is sent. Undefined for no such lane. */
  async release(
    manager: EntityManager,
    accountId: string,
    { ownerId, tag, symbol }: { ownerId: string; tag: string; symbol: string },
  ): Promise<Lane | undefined> {
    const stored = await this.ownerships.lock(accountId, manager);
    const ofTag = stored?.ownership.lanes.filter((lane) => lane.owner.id === ownerId && lane.tag === tag) ?? [];
    const lane =
      ofTag.find((each) => each.symbol === symbol) ?? ofTag.find((each) => each.chartNames.includes(mapName(symbol)));
    if (!stored) return undefined;
    const ownership = withoutCopy(stored.ownership, ownerId, tag);
    if (!lane) {
      // A follower remembers its shares even when it holds nothing.
      if (copyOf(stored.ownership, ownerId, tag)) await this.ownerships.save(stored, ownership, manager);
      return undefined;
    }
    // An entry that went without levels and has left no trace stays, or nothing would set them if it showed.
    const holdings = lane.holdings.filter(({ protectedBy }) => protectedBy);
    await this.ownerships.save(stored, withLane(ownership, { ...lane, holdings, strategy: undefined }), manager);
    const released = lane.holdings.filter((holding) => !holdings.includes(holding));
    await this.exitPlans.delete(
      accountId,
      released.map(({ key }) => key),
      manager,
    );
    return lane;
  }

  /** The exit plans on a position: those of every entry in it, and its own. */
  async plansOn(account: Account, identifier: Ticket): Promise<ExitPlan[]> {
    const terminal = this.accounts.terminalOf(account);
    terminal.assertConnected();
    // Read afresh, since a stored lane may not know yet which position its last entry became.
    const stored = (await this.ownerships.find(account.id))?.ownership.lanes ?? [];
    const holdings = (await this.reader.read(account, terminal, stored)).lanes.flatMap(({ lane }) => lane.holdings);
    const targets = [identifier, ...holdings.filter((each) => each.identifier === identifier).map(({ key }) => key)];
    return (await this.exitPlans.onAccount(account.id)).filter(({ target }) => targets.includes(target));
  }

  /** Ends exit plans. Their entries stay in their lanes, so their owners can still close them. */
  async endPlans(manager: EntityManager, accountId: string, plans: readonly ExitPlan[]): Promise<void> {
    const stored = await this.ownerships.lock(accountId, manager);
    // The new version makes a delivery that has read these plans start again, and not store them anew.
    if (stored) await this.ownerships.save(stored, stored.ownership, manager);
    await this.exitPlans.delete(
      accountId,
      plans.map(({ target }) => target),
      manager,
    );
  }
}
