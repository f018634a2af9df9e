import { Inject, Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { paperOnlyRefusal } from '../access/refusals.js';
import { lockAccount } from '../accounts/account-lock.js';
import { AccountRepository } from '../accounts/account-repository.js';
import type { Account, KillLock } from '../accounts/account.entity.js';
import { killSwitchView, type KillSwitchView } from '../accounts/accounts.dto.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { AuditService } from '../audit/audit.service.js';
import type { AuditAction } from '../audit/sentences/actions.js';
import { Clock } from '../clock/clock.js';
import { consumerTaskKey, ConsumesFeed, type FeedConsumer, type Interest, type LiveAccount } from '../feed/consumer.js';
import { leftNothing, pauseAfter, refusedIn } from '../orders/sweeps/sweep.views.js';
import { Sweeper, type Sweep, type SweepReport } from '../orders/sweeps/sweeper.js';
import { Config } from '../platform/config.js';
import { hasElapsed } from '../platform/elapsed.js';
import { ApiError } from '../platform/errors.js';
import { Events, type Topic } from '../platform/events.js';
import { Extensions } from '../platform/extensions.js';
import { KeyedTasks } from '../platform/keyed-tasks.js';
import { Notices } from '../platform/notices.js';
import { isPaperOnly, type Actor, type Principal } from '../platform/principal.js';
import { TerminalFailure, unlessTerminalFailed } from '../protocol/failure.js';
import { NO_TICKET } from '../trading/records.js';
import { plainName } from '../trading/vocabulary.js';
import { OnKillSwitchEngaged } from './extension-points.js';
import { killSwitchOutcome, type WorkspaceOutcome, type KillSwitchOutcome } from './kill-switch.dto.js';
import { refusalToLift } from './who-may-lift.js';

export const KILL_SWITCH_SET: Topic<{ account: string; kill_switch: KillSwitchView }> = { name: 'kill_switch_set' };

const KEEPING_FLAT = 'Keeping the kill switch flat';
const FIRST_SWEEP_MS = 500;
/** Long enough for a close that follows an unclear one on a netting account. */
const SWEEP_MS = 12_000;
/** Below the time limit of all calls, whose timeout answer would not say that the switch is on. */
const ANSWER_WITHIN_MS = 20_000;
const FENCE_OVERHEAD_MS = 3000;
const LIFT_WAIT_MS = 1000;
const ENGAGED_AT_ONCE = 10;
const ITSELF: Actor = { kind: 'system', id: 'kill_switch' };

/** Bars entries on an account and closes everything on it, again and again, until it is lifted. */
@Injectable()
export class KillSwitchService implements FeedConsumer<Date | null> {
  constructor(
    private readonly accountRepository: AccountRepository,
    private readonly accounts: AccountsService,
    private readonly sweeper: Sweeper,
    private readonly audit: AuditService,
    private readonly notices: Notices,
    private readonly events: Events,
    private readonly keyedTasks: KeyedTasks,
    private readonly extensions: Extensions,
    @Inject(Config) private readonly config: Config,
  ) {}

  async interests(only?: readonly string[]): Promise<Interest<Date | null>[]> {
    const engaged = await this.accountRepository.withKillSwitchEngaged(only);
    return engaged.map(({ id, killSince }) => ({ account: id, data: killSince }));
  }

  /** The call that engages the switch makes the first sweep itself, in its caller's name, so this one waits a moment. */
  @ConsumesFeed({ name: KEEPING_FLAT, on: ['trades'], rereadOn: [KILL_SWITCH_SET] })
  async follow({ id }: LiveAccount, engagedAt: Date | null): Promise<number | undefined> {
    return hasElapsed(engagedAt ?? 0, FIRST_SWEEP_MS) ? this.keepFlat(id) : FIRST_SWEEP_MS;
  }

  async engage(
    actor: Actor,
    target: Account,
    deviation: number | undefined,
    lock?: KillLock,
  ): Promise<KillSwitchOutcome> {
    return this.flatten(actor, await this.setEngaged(actor, target, { deviation, lock }), ANSWER_WITHIN_MS);
  }

  /** Every switch is set before any terminal is waited for, and one account's failure is only its own. */
  async engageAll(
    actor: Principal,
    workspace: string,
    how: { deviation?: number; lock?: KillLock },
  ): Promise<WorkspaceOutcome> {
    const untilMs = Clock.nowMs() + ANSWER_WITHIN_MS;
    const accounts = await this.accounts.list([{ workspace }]);
    const isSpared = ({ driver }: Account) => driver !== 'paper' && isPaperOnly(actor, workspace);
    const inTurn = pLimit(ENGAGED_AT_ONCE);
    const engaged = await Promise.all(
      accounts.map(async (account) =>
        isSpared(account) ? undefined : inTurn(() => this.setEngaged(actor, account, how)).catch(() => undefined),
      ),
    );
    const outcomes = accounts.map(async (listed, index) => {
      const { id, name } = listed;
      if (isSpared(listed))
        return { account: id, name, engaged: false, flat: false, message: paperOnlyRefusal().message };
      const account = engaged[index];
      if (!account)
        return { account: id, name, engaged: false, flat: false, message: 'The switch could not be set. Try again.' };
      const { flat, message } = await this.flatten(actor, account, Math.max(1, untilMs - Clock.nowMs())).catch(
        (error: unknown) => ({
          flat: false,
          message:
            error instanceof ApiError ? error.message : 'The kill switch is engaged, and Fillgate keeps closing.',
        }),
      );
      return { account: id, name, engaged: true, flat, message };
    });
    return Promise.all(outcomes);
  }

  private async flatten(actor: Actor, account: Account, withinMs: number): Promise<KillSwitchOutcome> {
    try {
      const swept = this.fence(account).then(() => this.sweep(account, actor, 'at_once'));
      const message = new TerminalFailure('terminal_timeout', 'The terminal is stuck.');
      return killSwitchOutcome(account, await Clock.timeout(swept, { milliseconds: withinMs, message }));
    } catch (error) {
      if (!(error instanceof TerminalFailure)) throw error;
      throw new ApiError(
        'account_not_connected',
        'The kill switch IS engaged, but the terminal does not answer, so the account may not be flat. Fillgate closes ' +
          'everything as soon as it does. If that cannot wait, close in MT5 or call the broker.',
        { fields: { kill_switch: killSwitchView(account) } },
      );
    }
  }

  /** Sets the switch and returns. The closing starts here and now, and the feed keeps it going. */
  async engageInBackground(actor: Actor, target: Account, lock?: KillLock): Promise<void> {
    const { id } = await this.setEngaged(actor, target, { lock });
    void this.keyedTasks.run(consumerTaskKey(KEEPING_FLAT, id), async () => {
      await this.keepFlat(id).catch(unlessTerminalFailed);
    });
  }

  lift(caller: Principal, target: Account): Promise<Account> {
    return this.liftIf(caller, target, (held) => {
      const refusal = refusalToLift(caller, held);
      if (refusal) throw refusal;
      return true;
    });
  }

  async liftAtReset(actor: Actor, target: Account, reset: Date): Promise<void> {
    const isDue = ({ killLock, killSince }: Account) =>
      killLock === 'until_reset' && killSince !== null && killSince < reset;
    if (isDue(target)) await this.liftIf(actor, target, isDue);
  }

  private setEngaged(
    actor: Actor,
    target: Account,
    { deviation, lock }: { deviation?: number; lock?: KillLock },
  ): Promise<Account> {
    return this.setSwitch(actor, target, 'kill_switch.engage', (held) => ({
      killEpoch: held.killSince ? held.killEpoch : held.killEpoch + 1,
      killSince: held.killSince ?? Clock.now(),
      killBy: !held.killSince || held.killBy === actor.id ? actor.id : null,
      killDeviation: deviation ?? held.killDeviation ?? 0,
      killLock: nextLock(held, lock),
    }));
  }

  private async liftIf(actor: Actor, target: Account, may: (held: Account) => boolean): Promise<Account> {
    const off = { killSince: null, killBy: null, killDeviation: null, killLock: null };
    const account = await this.setSwitch(actor, target, 'kill_switch.lift', (held) =>
      may(held) ? off : { killLock: held.killLock },
    );
    if (account.killSince) return account;
    // The host needs this only for a restore. If it misses the call, the account's next entry tells it.
    await this.accounts
      .terminalOf(account)
      .call('lift', { epoch: account.killEpoch }, LIFT_WAIT_MS)
      .catch(() => undefined);
    return account;
  }

  private async setSwitch(
    actor: Actor,
    { id, workspaceId }: Account,
    action: AuditAction,
    change: (held: Account) => Partial<Account>,
  ) {
    const account = await this.audit.commit(actor, { action, workspace: workspaceId, subject: id }, async (manager) => {
      const held = await lockAccount(manager, id);
      const changes = change(held);
      await this.accountRepository.setKillSwitch(manager, id, changes);
      if (changes.killSince) for (const { run } of this.extensions.all(OnKillSwitchEngaged)) await run(manager, held);
      return Object.assign(held, changes);
    });
    this.events.publish(KILL_SWITCH_SET, { account: id, kill_switch: killSwitchView(account) });
    const reason = account.killSince ? 'engaged' : 'lifted';
    const message = `The kill switch was ${reason} ${byWhom(actor)}.`;
    const subject = `${id}:${account.killEpoch}:${account.killSince ? 'on' : 'off'}`;
    const hook = actor.kind === 'hook' ? actor.id : undefined;
    // The closing must neither wait for this nor fail with it.
    if (account.killEpoch > 0)
      this.notices.tellSoon({
        workspaceId,
        accountId: id,
        kind: 'kill_switch',
        subject,
        message,
        facts: { reason, hook },
      });
    return account;
  }

  /** Once the host has the epoch, not even a worker that was paused in the middle of a hand-over can send an entry. */
  private async fence(account: Account): Promise<void> {
    const graceMs = this.config.EXIT_PATIENCE_MS;
    await this.accounts
      .terminalOf(account)
      .call('fence', { epoch: account.killEpoch, graceMs }, graceMs + FENCE_OVERHEAD_MS);
  }

  private sweep(account: Account, actor: Actor, retry: Sweep['retry']): Promise<SweepReport> {
    return this.sweeper.run({
      account,
      actor,
      retry,
      source: 'kill_switch',
      comment: 'kill switch',
      magic: NO_TICKET,
      cause: `fg:kill:${account.killEpoch}`,
      deviation: account.killDeviation ?? 0,
      untilMs: Clock.nowMs() + SWEEP_MS,
      // Asked after the read: what was opened since the switch was lifted must be left alone.
      select: async (open, terminal) => {
        const all = await this.sweeper.everything(open, terminal);
        if (leftNothing({ remaining: all })) return all;
        const now = await this.accounts.find(account.id);
        return now?.killSince ? all : undefined;
      },
    });
  }

  /** Returns when to look again. */
  private async keepFlat(id: string): Promise<number | undefined> {
    const account = await this.accounts.find(id);
    if (!account?.killSince) return undefined;
    this.accounts.terminalOf(account).assertConnected();
    await this.fence(account);
    const report = await this.sweep(account, ITSELF, 'after_back_off');
    const failed = refusedIn(report);
    if (failed) {
      await this.notices.tell({
        workspaceId: account.workspaceId,
        accountId: id,
        kind: 'sweep_held_up',
        subject: `${id}:${account.killEpoch}`,
        message: `The kill switch could not close everything on ${plainName(failed.symbol)}, and keeps trying.`,
        facts: { request: failed.id, symbol: failed.symbol, reason: 'kill_sweep' },
      });
    }
    return pauseAfter(report);
  }
}

/** A person's, key's, app's or hook's id is shown as its name. */
function byWhom({ kind, id }: Actor): string {
  if (kind === 'system') return id === 'guard' ? "by the account's loss limits" : 'by Fillgate itself';
  if (kind === 'cli') return `from the command line, by "${id}"`;
  if (kind === 'operator_key') return 'with an operator key';
  return kind === 'wallet' ? 'by its entrant' : `by ${id}`;
}

/** A lock never weakens, and the reset lifts no switch that someone else has asked for too. */
function nextLock({ killSince, killLock }: Account, asked: KillLock | undefined): KillLock | null {
  if (!killSince) return asked ?? null;
  const locks = [killLock, asked];
  if (locks.includes('person')) return 'person';
  return locks.every((lock) => lock === 'until_reset') ? 'until_reset' : locks.some(Boolean) ? 'guard' : null;
}
