import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { ListsOpenLanes } from '../../accounts/extension-points.js';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { ApiError } from '../../platform/errors.js';
import type { Actor } from '../../platform/principal.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { mapName } from '../instructions/chart-name.js';
import { BookStore, columnsOf } from './lane-store.js';
import { isOpen, withLane, type Lane } from './lanes.js';
import { StoredBook } from './stored-lanes.entity.js';
import { LaneReader } from './lane-reader.js';
import { laneView, type LaneView, type Owned, type StaysOpen } from './lane.views.js';
import type { ReleaseOwned } from './owned.dto.js';

/** After this the last known state is shown instead. */
const TERMINAL_WAIT_MS = 2000;

/** Showing what hooks own, and letting go of it. */
@Injectable()
export class OwnedService {
  constructor(
    private readonly accounts: AccountsService,
    private readonly books: BookStore,
    private readonly reader: LaneReader,
    private readonly audit: AuditService,
  ) {}

  async on(account: Account, hook?: string): Promise<Owned> {
    const all = (await this.books.find(account.id))?.book.lanes ?? [];
    return this.read(
      account,
      all.filter((lane) => hook === undefined || lane.hook === hook),
    );
  }

  private async read(account: Account, stored: Lane[]): Promise<Owned> {
    const terminal = this.accounts.terminalOf(account);
    const known = { account: account.id, clock: terminal.clock };
    try {
      terminal.assertConnected();
      if (stored.length === 0) return { ...known, lanes: [], live: [] };
      const message = new TerminalFailure('terminal_timeout', 'The terminal is slow.');
      const reading = this.reader.read(account, terminal, stored);
      const live = (await Clock.timeout(reading, { milliseconds: TERMINAL_WAIT_MS, message })).lanes;
      return { ...known, live, lanes: live.map(({ lane }) => lane).filter((lane) => isOpen(lane) || lane.strategy) };
    } catch (error) {
      if (error instanceof TerminalFailure) return { ...known, lanes: stored };
      throw error;
    }
  }

  /** What a hook still holds: on one account, or on all that it has ever traded. */
  async staysOpen(of: { workspace: string; hook: string; account?: string }): Promise<StaysOpen> {
    const books = (await this.books.openIn(of.workspace)).filter(
      ({ accountId, book }) =>
        (of.account ?? accountId) === accountId && book.lanes.some(({ hook }) => hook === of.hook),
    );
    const accounts = await Promise.all(books.map(({ accountId }) => this.accounts.find(accountId)));
    const open = accounts.map(async (account) => (account ? this.openOn(account, of.hook) : []));
    return (await Promise.all(open)).flat();
  }

  @ListsOpenLanes()
  async openOn(account: Account, hook?: string): Promise<StaysOpen> {
    return (await this.on(account, hook)).lanes.filter(isOpen).map((lane) => laneView(account.id, lane));
  }

  /** Nothing is sent: its positions and orders stay as they are, and are no longer managed or closed by alerts. */
  async release(actor: Actor, account: Account, { hook, tag = '', symbol }: ReleaseOwned): Promise<LaneView> {
    const accountId = account.id;
    const details = { hook, tag, symbol };
    const change = { action: 'lane.release', workspace: account.workspaceId, subject: accountId, details };
    const released = await this.audit.commit(actor, change, async (manager) => {
      const stored = await manager.findOne(StoredBook, { where: { accountId }, lock: { mode: 'pessimistic_write' } });
      const ofTag = stored?.book.lanes.filter((lane) => lane.hook === hook && lane.tag === tag) ?? [];
      const lane =
        ofTag.find((each) => each.symbol === symbol) ?? ofTag.find((each) => each.chartNames.includes(mapName(symbol)));
      if (!stored || !lane) {
        throw new ApiError('no_such_lane', 'The account has no lane of this hook, tag and symbol. See list_owned.');
      }
      // An entry that went without levels and has left no trace stays, or nothing would set them if it showed.
      const holdings = lane.holdings.filter(({ protectedBy }) => protectedBy);
      const book = withLane(stored.book, { ...lane, holdings, strategy: undefined });
      await manager.update(StoredBook, { accountId }, { ...columnsOf(book), version: stored.version + 1 });
      return lane;
    });
    // The book learns of a fill only at its next look.
    const { live } = await this.read(account, [released]);
    return laneView(accountId, live?.[0]?.lane ?? released);
  }
}
