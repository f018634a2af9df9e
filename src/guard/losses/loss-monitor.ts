import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import type { LimitedAccount } from '../../accounts/account-repository.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import { ConsumesFeed, type FeedConsumer, type Interest, type LiveAccount } from '../../feed/consumer.js';
import { KILL_SWITCH_SET, KillSwitchService } from '../../kill-switch/kill-switch.service.js';
import { Notices } from '../../platform/notices.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import { needsRecord } from '../../trading/limits.js';
import type { AccountInfo } from '../../trading/records.js';
import { tradingDay } from '../calendar.js';
import { GuardedAccounts, LIMITS_SET } from '../guarded-accounts.js';
import { GUARD } from '../guard-actor.js';
import { needsHistory } from './challenge.js';
import { HistoryReads } from './history-reads.js';
import { describeUnread } from './history-wording.js';
import { advanceRecord, recordWithoutHistory } from './loss-record.js';
import { respondToLosses, type LossNotice } from './loss-response.js';
import { Losses } from './losses.service.js';
import { progressNotices } from './progress-notices.js';
import { higherPeak, withPeak, type PushedPeak } from './pushed-peak.js';
import { UNEXPLAINED_AFTER_MS, unreconciled } from './reconciling.js';

/** The least pause between two full checks of an account, unless a limit is breached. */
const FULL_CHECK_PAUSE_MS = 500;
/** With figures that stand still, they are looked at again after this. */
const QUIET_PAUSE_MS = 5000;
const MAX_REMEMBERED = 100_000;

/**
 * Holds accounts to their loss limits. Each pushed figure is compared in memory. Only when that calls for something
 * does a full check read the account's row and its terminal afresh, and act on those.
 */
@Injectable()
export class LossMonitor implements FeedConsumer<LimitedAccount> {
  /** The account as its last full check left it, by the interest that it was made under. A new interest has none. */
  private readonly checked = new WeakMap<LimitedAccount, { account: LimitedAccount; atMs: number }>();
  /** By account: since when its history has failed to explain its balance. */
  private readonly unmeasured = new BoundedCache<string, { atMs: number; monotonicMs: number }>({
    max: MAX_REMEMBERED,
  });
  private readonly historyReads = new HistoryReads(MAX_REMEMBERED);
  /** By account: the highest equity that was pushed since its last full check, which may be gone by the next. */
  private readonly peaks = new BoundedCache<string, PushedPeak>({ max: MAX_REMEMBERED });

  constructor(
    private readonly guarded: GuardedAccounts,
    private readonly accounts: AccountsService,
    private readonly losses: Losses,
    private readonly killSwitch: KillSwitchService,
    private readonly notices: Notices,
  ) {}

  async interests(only?: readonly string[]): Promise<Interest<LimitedAccount>[]> {
    return (await this.guarded.list(only))
      .filter(({ limits }) => needsRecord(limits))
      .map((data) => ({ account: data.id, data }));
  }

  @ConsumesFeed({ name: 'Watching the loss limits', on: ['figures'], rereadOn: [LIMITS_SET, KILL_SWITCH_SET] })
  async watch({ id, info }: LiveAccount, interest: LimitedAccount): Promise<number> {
    const nowMs = Clock.nowMs();
    const last = this.checked.get(interest);
    const { lossRecord } = last?.account ?? interest;
    if (info) this.peaks.set(id, higherPeak(this.peaks.get(id), lossRecord, info, nowMs));
    const need = last && info ? this.needOf(last.account, info, nowMs) : 'soon';
    if (need === 'none') return Math.min(QUIET_PAUSE_MS, tradingDay(interest.limits, nowMs).endMs - nowMs);

    const atMs = Clock.monotonicMs();
    const pauseLeftMs = last ? last.atMs + FULL_CHECK_PAUSE_MS - atMs : 0;
    if (need === 'soon' && pauseLeftMs > 0) return pauseLeftMs;
    const account = await this.checkFully(id);
    if (account) this.checked.set(interest, { account, atMs });
    return FULL_CHECK_PAUSE_MS;
  }

  /** How urgently these figures call for a full check. */
  private needOf(account: LimitedAccount, info: AccountInfo, nowMs: number): 'none' | 'soon' | 'now' {
    const { limits, lossRecord: stored } = account;
    if (stored?.day.startMs !== tradingDay(limits, nowMs).startMs) return 'soon';
    // Without deals and within one day, the broker's times are not used.
    const advanced = advanceRecord(withPeak(stored, this.peaks.get(account.id)), limits, {
      ...info,
      nowMs,
      clock: { offsetS: 0 },
      deals: [],
    });
    const { engage, lift, notices, record } = respondToLosses(account, advanced, info, nowMs);
    if (engage) return 'now';
    if (this.historyReads.isDue(account.id, limits, stored)) return 'soon';
    const isSettled = record.unreconciledSinceMs === undefined && JSON.stringify(record) === JSON.stringify(stored);
    return isSettled && !lift && notices.every((notice) => this.notices.hasTold(notice)) ? 'none' : 'soon';
  }

  private async checkFully(id: string): Promise<LimitedAccount | undefined> {
    const account = await this.accounts.find(id);
    const limits = account?.limits;
    if (!account || !limits || !needsRecord(limits)) return undefined;
    const { info } = await this.accounts.terminalOf(account).call('report', {});
    if (!info) return undefined;

    const nowMs = Clock.nowMs();
    const readsHistory = this.historyReads.isDue(id, limits, account.lossRecord);
    const seen = { ...account, lossRecord: account.lossRecord && withPeak(account.lossRecord, this.peaks.get(id)) };
    const advancing = readsHistory
      ? this.losses.advanceFromHistory(seen, limits, info)
      : this.losses.advance(seen, limits, info);
    const read = await advancing.catch(unlessTerminalFailed);
    // While history cannot be read, open positions must still be watched: by the last record, or else from the balance.
    const known = read?.record ?? (seen.lossRecord && unreconciled(seen.lossRecord, nowMs));
    const record = known ?? recordWithoutHistory(limits, info, tradingDay(limits, nowMs).startMs);
    const lacksHistory = needsHistory(limits, record);
    if (readsHistory) this.historyReads.note(id, limits, lacksHistory);
    const isMeasured = read !== undefined && record.unreconciledSinceMs === undefined && !lacksHistory;
    const fault = lacksHistory ? describeUnread(limits, record) : undefined;
    await this.tellIfUnmeasured(account, isMeasured, fault);
    const funds = { ...info, ...read?.funds };
    const response = respondToLosses({ ...account, limits }, record, funds, nowMs);
    const ofProgress = isMeasured ? progressNotices(id, limits, record, { funds, nowMs }) : [];

    // The switch first and the record last, so that a crash in between repeats the step rather than losing it.
    if (response.engage) await this.killSwitch.engageInBackground(GUARD, account, response.engage);
    if (response.lift) await this.killSwitch.liftAtReset(GUARD, account, new Date(record.day.startMs));
    for (const notice of [...response.notices, ...ofProgress]) await this.tell(account, notice);
    if (known) await this.losses.store(account, response.record);
    this.peaks.delete(id);
    return { ...account, limits, lossRecord: known && response.record };
  }

  private async tellIfUnmeasured(account: Account, isMeasured: boolean, historyFault?: string): Promise<void> {
    const since = this.unmeasured.get(account.id) ?? { atMs: Clock.nowMs(), monotonicMs: Clock.monotonicMs() };
    this.unmeasured.set(account.id, isMeasured ? undefined : since);
    if (isMeasured || Clock.monotonicMs() - since.monotonicMs < UNEXPLAINED_AFTER_MS) return;
    const message =
      historyFault ??
      "The account's history cannot be read, or does not add up to its balance. The loss limits go on from the last " +
        'figures that did, and count any fall as a loss. Fillgate keeps trying.';
    await this.tell(account, {
      kind: 'limit_near',
      subject: `${account.id}:unmeasured:${since.atMs}`,
      message,
      facts: { reason: 'unmeasured' },
    });
  }

  private tell({ id, workspaceId }: Account, notice: LossNotice): Promise<void> {
    return this.notices.tellIfNew({ workspaceId, accountId: id, ...notice });
  }
}
