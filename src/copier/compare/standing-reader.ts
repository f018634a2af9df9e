import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { DeliveryLog } from '../../execution/deliveries/delivery-log.js';
import { LanesService } from '../../execution/lanes.service.js';
import { OwnershipStore } from '../../execution/lanes/ownership-store.js';
import { NOTHING_OWNED } from '../../execution/lanes/ownership.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import { Terminals } from '../../terminal/terminals.js';
import { groupBy } from '../../trading/group-by.js';
import type { CopierWithFollowers } from '../copier-store.js';
import type { LeaderRecord } from '../leader/copy-draft.js';
import { LeaderReader } from '../leader/leader-reader.js';
import { LeaderRecords } from '../leader/leader-records.js';
import { PartyReader } from '../leader/party-reader.js';
import { isBelievable } from '../leader/position-changes.js';
import type { TerminalStatus } from './comparison.dto.js';
import { CopyHistory } from './copy-history.js';
import type { Standing } from './standing.js';

/** As long as a follower's terminal is waited for. */
const LEADER_WAIT_MS = 2000;

interface Wanted {
  /** The followers' accounts. All, if left out. */
  only?: readonly string[];
  /** The leader's prices, from which copies can be sized. */
  prices?: boolean;
}

/** Reads all terminals at once, so that the slowest one sets the time and none adds to it. */
@Injectable()
export class StandingReader {
  constructor(
    private readonly records: LeaderRecords,
    private readonly leaders: LeaderReader,
    private readonly parties: PartyReader,
    private readonly history: CopyHistory,
    private readonly deliveries: DeliveryLog,
    private readonly ownerships: OwnershipStore,
    private readonly lanes: LanesService,
    private readonly terminals: Terminals,
  ) {}

  /** Deliveries are read before lanes, so that a trade shows in one of the two whenever it finishes. */
  async read(copier: CopierWithFollowers, { only, prices = false }: Wanted = {}): Promise<Standing> {
    const wanted = copier.followers.filter(({ accountId }) => only?.includes(accountId) ?? true);
    const record = await this.records.of(copier);
    const [parties, unfinished, entries] = await Promise.all([
      this.parties.read([{ ...copier, followers: wanted }]),
      this.deliveries.unfinishedOf(copier.id),
      this.history.ofPositions(
        copier.id,
        record.positions.map(({ id }) => id),
      ),
    ]);
    const attempts = await this.deliveries.briefly(
      [...entries.values()].flat().map(({ id }) => id),
      wanted.map(({ accountId }) => accountId),
    );
    const byAccount = groupBy(attempts, ({ accountId }) => accountId);

    const followers = wanted.flatMap((follower) => {
      const account = parties.accounts.get(follower.accountId);
      if (!account) return [];
      return this.readFollower(account, copier.id).then((held) => ({
        ...held,
        follower,
        account,
        unfinished: unfinished.filter(({ accountId }) => accountId === account.id),
        attempts: new Map(byAccount.get(account.id)?.map((attempt) => [attempt.instructionId, attempt])),
      }));
    });
    const [leader, read] = await Promise.all([this.readLeader(record, prices), Promise.all(followers)]);
    return { ...record, leader, entries, parties, followers: read };
  }

  private async readLeader(record: LeaderRecord, prices: boolean): Promise<Standing['leader']> {
    const { leaderId } = record.copier;
    const read = this.leaders.read(this.terminals.find(leaderId), [record], prices).catch(unlessTerminalFailed);
    const answer = await Clock.timeout(read, { milliseconds: LEADER_WAIT_MS, message: false });
    const isRead = answer && (record.positions.length === 0 || isBelievable(answer.positions, answer.info));
    return isRead ? { terminal: 'connected', reading: answer } : { terminal: this.whyUnread(leaderId) };
  }

  private async readFollower(account: Account, copier: string) {
    const { lanes: all, copies = [] } = (await this.ownerships.find(account.id))?.ownership ?? NOTHING_OWNED;
    const lanes = all.filter(({ owner }) => owner.id === copier);
    const { live } = await this.lanes.read(account, lanes);
    const terminal: TerminalStatus = live ? 'connected' : this.whyUnread(account.id);
    return { terminal, lanes, live, memories: copies.filter(({ ownerId }) => ownerId === copier) };
  }

  private whyUnread(account: string): TerminalStatus {
    return this.terminals.find(account).isConnected ? 'slow' : 'away';
  }
}
