import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { Clock } from '../clock/clock.js';
import { KillSwitchService } from '../kill-switch/kill-switch.service.js';
import { refusedIn } from '../orders/sweeps/sweep.views.js';
import { Sweeper } from '../orders/sweeps/sweeper.js';
import { Database } from '../platform/database/database.js';
import { Notices } from '../platform/notices.js';
import type { Actor } from '../platform/principal.js';
import { unlessTerminalFailed } from '../protocol/failure.js';
import { hasLossLimit, LOSS_RULES, type Limits, type LossBook, type LossRule, type Rule } from '../trading/limits.js';
import { NO_TICKET } from '../trading/records.js';
import { Watcher, type Duty } from '../watcher/watcher.js';
import { tradingDay, weekendStartMs } from './calendar.js';
import type { LossGauge } from './limits.dto.js';
import { bookWithoutHistory, lossGauges, unreconciled } from './loss-book.js';
import { Losses } from './losses.service.js';

const NEAR_SHARE = 0.8;
const SWEEP_MS = 10_000;
const TELL_UNMEASURED_MS = 20_000;
const MAX_WATCHED = 100_000;
const ITSELF: Actor = { kind: 'system', id: 'guard' };
const NAMES: Record<LossRule, string> = { daily_loss: "Today's loss", max_drawdown: 'The drawdown' };

/** The limits that need no order to be broken: losses, and the weekend. */
@Injectable()
export class LossMonitor {
  /** A notice is stored once in any case. This spares the attempt, twice a second. */
  private readonly told = new LRUCache<string, true>({ max: MAX_WATCHED });
  /** By account: since when its history has failed to explain its balance. */
  private readonly unmeasured = new LRUCache<string, { atMs: number; tickMs: number }>({ max: MAX_WATCHED });

  constructor(
    private readonly accounts: AccountsService,
    private readonly losses: Losses,
    private readonly killSwitch: KillSwitchService,
    private readonly sweeper: Sweeper,
    private readonly notices: Notices,
    db: Database,
    watcher: Watcher,
  ) {
    const duty = (
      name: string,
      rules: readonly Rule[],
      perform: (account: Account, limits: Limits) => Promise<void>,
    ): Duty => ({
      name,
      byTheClock: true,
      accounts: async () => {
        const having = `SELECT id FROM accounts WHERE guarded = 1 AND desired = 'running' AND JSON_CONTAINS_PATH(limits, 'one', ?) LIMIT ${MAX_WATCHED}`;
        return (await db.query<{ id: string }>(having, [rules.map((rule) => `$.${rule}`)])).map(({ id }) => id);
      },
      perform: async (id) => {
        const account = await accounts.find(id);
        if (!account?.limits || !accounts.terminalOf(account).isConnected) return;
        await perform(account, account.limits).catch(unlessTerminalFailed);
      },
    });
    watcher.register(duty('The loss limits', LOSS_RULES, (account, limits) => this.watchLosses(account, limits)));
    watcher.register(
      duty('The weekend', ['flatten_before_weekend'], (account, limits) => this.flatten(account, limits)),
    );
  }

  private async watchLosses(account: Account, limits: Limits): Promise<void> {
    const { info } = await this.accounts.terminalOf(account).call('report', {});
    if (!info || !hasLossLimit(limits)) return;
    const nowMs = Clock.nowMs();
    const read = await this.losses.advance(account, limits, info).catch(unlessTerminalFailed);
    // While history cannot be read, open positions must still be watched: by the last book, or else from the balance.
    const known = read?.book ?? (account.lossBook && unreconciled(account.lossBook, nowMs));
    const book = known ?? bookWithoutHistory(limits, info, tradingDay(limits, nowMs).startMs);
    await this.tellIfUnmeasured(account, read !== undefined && read.book.unreconciledSinceMs === undefined);
    const gauges = lossGauges(limits, book, read?.funds ?? info, { waitsAtMs: nowMs });
    const breached = LOSS_RULES.filter((rule) => gauges[rule]?.left === 0);
    const { killSince, killLock, lossBook: before } = account;
    const isNew = breached.some((rule) => !before?.breached.includes(rule));
    // A person may lift the switch on a flat account. Entries stay refused, and what is opened elsewhere is closed.
    const engages = breached.length > 0 && (isNew || (killSince ? !killLock : info.margin > 0));

    // The switch first and the book last, so that a crash in between repeats the step rather than losing it.
    if (engages) {
      const mayLift = limits.daily_loss?.lift_at_reset && !breached.includes('max_drawdown');
      await this.killSwitch.throwAndLeave(ITSELF, account, mayLift ? 'until_reset' : 'guard');
    } else if (killLock === 'until_reset' && breached.length === 0 && limits.daily_loss?.lift_at_reset) {
      await this.killSwitch.liftAtReset(ITSELF, account, new Date(book.day.startMs));
    }
    for (const rule of LOSS_RULES) await this.tell(account, rule, gauges[rule], book);
    if (known) await this.losses.store(account, { ...book, breached });
  }

  private async tellIfUnmeasured({ id, workspaceId }: Account, isMeasured: boolean): Promise<void> {
    const since = this.unmeasured.get(id) ?? { atMs: Clock.nowMs(), tickMs: Clock.monotonicMs() };
    this.unmeasured.set(id, isMeasured ? undefined : since);
    const subject = `${id}:unmeasured:${since.atMs}`;
    if (isMeasured || Clock.monotonicMs() - since.tickMs < TELL_UNMEASURED_MS || this.told.has(subject)) return;
    const message =
      "The account's history cannot be read, or does not add up to its balance. The loss limits go on from the last " +
      'figures that did, and count any fall as a loss. Fillgate keeps trying.';
    await this.notices.tell({ workspaceId, accountId: id, kind: 'limit_near', subject, message });
    this.told.set(subject, true);
  }

  private async tell(
    { id, workspaceId }: Account,
    rule: LossRule,
    gauge: LossGauge | undefined,
    book: LossBook,
  ): Promise<void> {
    if (!gauge || gauge.used < gauge.limit * NEAR_SHARE) return;
    const [kind, next] =
      gauge.left === 0
        ? (['limit_breached', 'The kill switch is engaged.'] as const)
        : (['limit_near', `${gauge.left} is left.`] as const);
    const subject = `${id}:${rule}:${rule === 'daily_loss' ? book.day.startMs : (book.drawdown?.start ?? 0)}:${gauge.limit}`;
    if (this.told.has(kind + subject)) return;
    await this.notices.tell({
      workspaceId,
      accountId: id,
      kind,
      subject,
      message: `${NAMES[rule]} is ${gauge.used}, and its limit ${gauge.limit}. ${next}`,
    });
    this.told.set(kind + subject, true);
  }

  private async flatten(account: Account, limits: Limits): Promise<void> {
    const startMs = weekendStartMs(limits, Clock.nowMs());
    if (startMs === undefined) return;
    const report = await this.sweeper.run({
      account,
      actor: ITSELF,
      source: 'guard',
      retry: 'after_back_off',
      comment: 'weekend',
      magic: NO_TICKET,
      deviation: 0,
      cause: `fg:weekend:${startMs}`,
      untilMs: Clock.nowMs() + SWEEP_MS,
      select: (open, terminal) => this.sweeper.everything(open, terminal),
    });
    const failed = refusedIn(report);
    if (!failed) return;
    await this.notices.tell({
      workspaceId: account.workspaceId,
      accountId: account.id,
      kind: 'sweep_held_up',
      subject: `${account.id}:${startMs}`,
      message: `Not everything could be closed for the weekend, and Fillgate keeps trying. Request ${failed.id} says why.`,
    });
  }
}
