import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Account } from '../../accounts/account.entity.js';
import type { LimitedAccount } from '../../accounts/account-repository.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import { ConsumesFeed, type FeedConsumer, type Interest, type LiveAccount } from '../../feed/consumer.js';
import { KILL_SWITCH_SET, KillSwitchService } from '../../kill-switch/kill-switch.service.js';
import { Notices } from '../../platform/notices.js';
import type { Actor } from '../../platform/principal.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import { hasLossLimit } from '../../trading/limits.js';
import type { AccountInfo } from '../../trading/records.js';
import { tradingDay } from '../calendar.js';
import { GuardedAccounts, LIMITS_SET } from '../guarded-accounts.js';
import { advanceRecord, recordWithoutHistory, UNEXPLAINED_AFTER_MS, unreconciled } from './loss-record.js';
import { respondToLosses, type LossNotice } from './loss-response.js';
import { Losses } from './losses.service.js';

/** The least pause between two full checks of an account, unless a limit is breached. */
const FULL_CHECK_PAUSE_MS = 500;
/** With figures that stand still, they are looked at again after this. */
const QUIET_PAUSE_MS = 5000;
const MAX_REMEMBERED = 100_000;
const ITSELF: Actor = { kind: 'system', id: 'guard' };

/**
 * Holds accounts to their loss limits. Each pushed figure is compared in memory. Only when that calls for something
 * does a full check read the account's row and its terminal afresh, and act on those.
 */
@Injectable()
export class LossMonitor implements FeedConsumer<LimitedAccount> {
  /** The account as its last full check left it, by the interest that it was made under. A new interest has none. */
  private readonly checked = new WeakMap<LimitedAccount, { account: LimitedAccount; atMs: number }>();
  /** A notice is stored once in any case. This spares the attempts. */
  private readonly told = new LRUCache<string, true>({ max: MAX_REMEMBERED });
  /** By account: since when its history has failed to explain its balance. */
  private readonly unmeasured = new LRUCache<string, { atMs: number; monotonicMs: number }>({ max: MAX_REMEMBERED });

  constructor(
    private readonly guarded: GuardedAccounts,
    private readonly accounts: AccountsService,
    private readonly losses: Losses,
    private readonly killSwitch: KillSwitchService,
    private readonly notices: Notices,
  ) {}

  async interests(only?: readonly string[]): Promise<Interest<LimitedAccount>[]> {
    return (await this.guarded.list(only))
      .filter(({ limits }) => hasLossLimit(limits))
      .map((data) => ({ account: data.id, data }));
  }

  @ConsumesFeed({ name: 'Watching the loss limits', on: ['figures'], rereadOn: [LIMITS_SET, KILL_SWITCH_SET] })
  async watch({ id, info }: LiveAccount, interest: LimitedAccount): Promise<number> {
    const nowMs = Clock.nowMs();
    const last = this.checked.get(interest);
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
    const dayStart = { ms: stored.day.startMs, msc: 0 };
    const advanced = advanceRecord(stored, limits, { ...info, nowMs, brokerS: 0, dayStart, deals: [] });
    const { engage, lift, notices, record } = respondToLosses(account, advanced, info, nowMs);
    if (engage) return 'now';
    const isSettled = record.unreconciledSinceMs === undefined && JSON.stringify(record) === JSON.stringify(stored);
    return isSettled && !lift && notices.every((notice) => this.told.has(keyOf(notice))) ? 'none' : 'soon';
  }

  private async checkFully(id: string): Promise<LimitedAccount | undefined> {
    const account = await this.accounts.find(id);
    const limits = account?.limits;
    if (!account || !limits || !hasLossLimit(limits)) return undefined;
    const { info } = await this.accounts.terminalOf(account).call('report', {});
    if (!info) return undefined;

    const nowMs = Clock.nowMs();
    const read = await this.losses.advance(account, limits, info).catch(unlessTerminalFailed);
    // While history cannot be read, open positions must still be watched: by the last record, or else from the balance.
    const known = read?.record ?? (account.lossRecord && unreconciled(account.lossRecord, nowMs));
    const record = known ?? recordWithoutHistory(limits, info, tradingDay(limits, nowMs).startMs);
    await this.tellIfUnmeasured(account, read !== undefined && read.record.unreconciledSinceMs === undefined);
    const response = respondToLosses({ ...account, limits }, record, { ...info, ...read?.funds }, nowMs);

    // The switch first and the record last, so that a crash in between repeats the step rather than losing it.
    if (response.engage) await this.killSwitch.engageInBackground(ITSELF, account, response.engage);
    if (response.lift) await this.killSwitch.liftAtReset(ITSELF, account, new Date(record.day.startMs));
    for (const notice of response.notices) await this.tell(account, notice);
    if (known) await this.losses.store(account, response.record);
    return { ...account, limits, lossRecord: known && response.record };
  }

  private async tellIfUnmeasured(account: Account, isMeasured: boolean): Promise<void> {
    const since = this.unmeasured.get(account.id) ?? { atMs: Clock.nowMs(), monotonicMs: Clock.monotonicMs() };
    this.unmeasured.set(account.id, isMeasured ? undefined : since);
    if (isMeasured || Clock.monotonicMs() - since.monotonicMs < UNEXPLAINED_AFTER_MS) return;
    const message =
      "The account's history cannot be read, or does not add up to its balance. The loss limits go on from the last " +
      'figures that did, and count any fall as a loss. Fillgate keeps trying.';
    await this.tell(account, {
      kind: 'limit_near',
      subject: `${account.id}:unmeasured:${since.atMs}`,
      message,
      facts: { reason: 'unmeasured' },
    });
  }

  private async tell({ id, workspaceId }: Account, notice: LossNotice): Promise<void> {
    if (this.told.has(keyOf(notice))) return;
    await this.notices.tell({ workspaceId, accountId: id, ...notice });
    this.told.set(keyOf(notice), true);
  }
}

const keyOf = ({ kind, subject }: LossNotice) => `${kind} ${subject}`;
