import { Inject, Injectable } from '@nestjs/common';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import { Config } from '../../platform/config.js';
import { firstIdAt } from '../../platform/ids.js';
import { KeyedTasks } from '../../platform/keyed-tasks.js';
import type { NoticeKind } from '../../platform/notice.entity.js';
import { Notices } from '../../platform/notices.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { showsChange } from '../../protocol/send.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { toBrokerMs } from '../../trading/broker-time.js';
import { NO_TICKET, type Position } from '../../trading/records.js';
import { opposite, plainName } from '../../trading/vocabulary.js';
import { PendingRequests } from '../requests/pending-requests.js';
import { noticeAbout, tradeOf } from '../requests/request-notices.js';
import { RequestStore, SETTLEMENT_DUE } from '../requests/request-store.js';
import type { Evidence, StoredRequest } from '../requests/request.entity.js';
import { SUCCEEDED } from '../requests/stages.js';
import { stepFor } from '../requests/transition.js';
import { examine, type BrokerRecords, type SettlementFinding } from './evidence.js';
import { readBrokerRecords } from './read-broker-records.js';
import { absentSince, isWatchedLongEnough, nextSearch } from './schedule.js';

const IDLE_MS = 10_000;

/** How far the broker's clock may be from its measured offset. */
const CLOCK_SLACK_MS = 120_000;
const MAX_CANDIDATES = 20;

/** Follows requests whose outcome is unclear until the host's journal or the broker's records settle them. */
@Injectable()
export class Settler {
  constructor(
    private readonly pending: PendingRequests,
    private readonly store: RequestStore,
    private readonly accounts: AccountsService,
    private readonly notices: Notices,
    private readonly keyedTasks: KeyedTasks,
    @Inject(Config) private readonly config: Config,
  ) {}

  @Recurring({
    name: 'Settling unclear requests',
    everyMs: 200,
    idleMs: IDLE_MS,
    wakeOn: [SETTLEMENT_DUE],
    roles: ['worker', 'command'],
  })
  async settleDue(): Promise<'idle' | undefined> {
    const soon = await this.pending.accountsToSettle(Clock.now(), IDLE_MS);
    for (const { account, isDue } of soon) {
      if (isDue) void this.keyedTasks.run(`Settling ${account}`, () => this.search(account));
    }
    return soon.length > 0 ? undefined : 'idle';
  }

  private async search(account: string): Promise<void> {
    const now = Clock.now();

    const mine: StoredRequest[] = [];
    for (const request of await this.pending.dueToSettle(account, now)) {
      if (await this.pending.postponeSearch(request, nextSearch(request, now))) mine.push(request);
    }
    if (mine.length === 0) return;

    // A presumed request is still searched for after its account has moved to another host, but not after it has been
    // removed.
    const record = await this.accounts.find(account);
    if (!record) {
      for (const request of mine) await this.store.note(request, { followAt: null });
      return;
    }
    const terminal = this.accounts.terminalOf(record);
    try {
      const unclear = await this.askHost(terminal, mine);
      if (unclear.length === 0) return;
      terminal.assertConnected();
      const records = await readBrokerRecords(terminal, unclear);
      for (const request of unclear) await this.conclude(request, records, terminal);
    } catch (error) {
      if (!(error instanceof TerminalFailure)) throw error;
      // A failed search may have missed the order, so the settling time starts again.
      for (const request of mine) {
        if (request.absentSince) await this.store.note(request, { absentSince: null });
        if (error.code === 'range_too_large' && !request.settledAt) await this.tell(request, 'request_needs_person');
      }
    }
  }

  /**
   * Settles what the host's journal knows, and returns the other requests. Once asked, the host refuses a request that
   * has yet to arrive.
   */
  private async askHost(terminal: RemoteTerminal, requests: StoredRequest[]): Promise<StoredRequest[]> {
    const unclear: StoredRequest[] = [];
    for (const request of requests) {
      const step =
        request.stage === 'unknown' && stepFor(request, await terminal.call('inquire', { request: request.id }));
      if (!step) unclear.push(request);
      else if (step.event !== 'silence') await this.store.advance(request, step);
      else {
        if (step.facts && !request.sent) await this.store.note(request, step.facts);
        unclear.push({ ...request, ...step.facts });
      }
    }
    return unclear;
  }

  private async conclude(request: StoredRequest, records: BrokerRecords, terminal: RemoteTerminal): Promise<void> {
    const now = Clock.now();
    const shown = closeIsShown(request, records.positions);
    if (SUCCEEDED.includes(request.stage)) {
      if (shown || this.hasSettled(request.settledAt, now))
        await this.store.note(request, { claim: null, followAt: null });
      return;
    }

    const finding = await this.find(request, records, terminal);
    if (finding.kind === 'executed') {
      if (request.stage === 'presumed') await this.tell(request, 'request_corrected');
      const { evidence, openedLots } = finding;
      const repair = await this.repairOfLateClose(request, evidence, openedLots);
      const orderTicket = evidence.order === NO_TICKET ? null : evidence.order;
      await this.store.advance(request, {
        event: 'found',
        facts: { result: { kind: 'evidence', ...evidence }, orderTicket, ...(repair && { repair }) },
        shown,
      });
    } else if (finding.kind === 'unfilled') {
      await this.store.advance(request, { event: 'found_unfilled', facts: { result: null } });
    } else if (request.stage === 'presumed') {
      // This may be a late fill that lost its tag. No notice is needed if a person dismissed the request, since they
      // saw the candidates.
      if (finding.kind === 'candidates' && request.settlement === 'presumed')
        await this.tell(request, 'request_needs_person');
      if (isWatchedLongEnough(request, now)) await this.store.note(request, { followAt: null });
    } else if (finding.kind === 'absent') {
      await this.presumeInTime(request, now);
    } else {
      const candidates = finding.kind === 'candidates' ? finding.tickets.slice(0, MAX_CANDIDATES) : null;
      await this.store.note(request, { absentSince: null, candidates });
      if (this.hasSettled(request.handedAt, now)) await this.tell(request, 'request_needs_person');
    }
  }

  /** On a netting account a close is an opposite order, and acts on whatever the symbol holds when it fills. */
  private async repairOfLateClose(request: StoredRequest, { position, volume }: Evidence, openedLots?: number) {
    const { id, intent } = request;
    if (intent.kind !== 'close' || (!openedLots && position === intent.identifier)) return undefined;
    const side = opposite(intent.side);
    const effect = openedLots
      ? `opened a ${side} position. Fillgate closes that at once`
      : 'closed lots of a newer position';
    const message = `A close of ${volume} lots of ${plainName(intent.symbol)} filled late, when its position had gone, and ${effect}.`;
    await this.notices.tell({
      ...noticeAbout(request, 'request_corrected', message, 'late_close'),
      subject: `${id}:late`,
    });
    return openedLots ? ({ kind: 'close', side, lots: openedLots } as const) : undefined;
  }

  private async find(
    request: StoredRequest,
    records: BrokerRecords,
    { clock }: RemoteTerminal,
  ): Promise<SettlementFinding> {
    const earliest = new Date((request.handedAt ?? request.createdAt).getTime() - CLOCK_SLACK_MS);
    const finding = examine(request, records, clock ? toBrokerMs(earliest.getTime(), clock) : 0);
    if (finding.kind !== 'candidates') return finding;

    const sinceId = firstIdAt('req', new Date(earliest.getTime() - this.config.REQUEST_DEADLINE_MS));
    const taken = await this.pending.ordersAccountedFor(request.accountId, finding.tickets, sinceId);
    const tickets = finding.tickets.filter((ticket) => !taken.has(ticket));
    return tickets.length > 0 ? { kind: 'candidates', tickets } : { kind: 'absent' };
  }

  private async presumeInTime(request: StoredRequest, now: Date): Promise<void> {
    const since = absentSince(request, now);
    if (this.hasSettled(since, now)) {
      await this.tell(request, 'request_presumed');
      await this.store.advance(request, { event: 'never_found', facts: { result: null } });
    } else if (since !== request.absentSince) {
      await this.store.note(request, { absentSince: since, candidates: null });
    }
  }

  private hasSettled(since: Date | null, now: Date): boolean {
    return since !== null && now.getTime() - since.getTime() >= this.config.SETTLING_TIME_MS;
  }

  private tell(request: StoredRequest, kind: keyof typeof NOTICES): Promise<void> {
    return this.notices.tell(noticeAbout(request, kind, `${tradeOf(request)} ${NOTICES[kind]}`));
  }
}

const NOTICES = {
  request_presumed:
    "left no trace in the broker's records and is presumed not to have executed. It was not sent again.",
  request_corrected:
    'was taken not to have executed, but its order has now shown up at the broker. Check your positions.',
  request_needs_person: 'cannot be settled from the records. Look at the account in MT5, then settle it by hand.',
} satisfies Partial<Record<NoticeKind, string>>;

function closeIsShown({ intent, positionBefore }: StoredRequest, positions: Position[]): boolean {
  const position = positions.find((open) => 'identifier' in intent && open.identifier === intent.identifier);
  return positionBefore === null || showsChange(positionBefore, position);
}
