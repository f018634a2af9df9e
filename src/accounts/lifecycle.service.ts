import { Inject, Injectable } from '@nestjs/common';
import pLimit, { type LimitFunction } from 'p-limit';
import { AuditService } from '../audit/audit.service.js';
import { Clock } from '../clock/clock.js';
import { Config } from '../platform/config.js';
import { Database } from '../platform/database/database.js';
import { ApiError } from '../platform/errors.js';
import { Events } from '../platform/events.js';
import { KeyedTasks } from '../platform/keyed-tasks.js';
import { Log } from '../platform/log.js';
import type { Actor } from '../platform/principal.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { Secrets } from '../platform/secrets.js';
import { Mt5Settings, type AccountState, type TerminalSpec } from '../protocol/account.js';
import { TerminalFailure } from '../protocol/failure.js';
import { PaperSettings } from '../protocol/paper.js';
import type { HostSession } from '../terminal/host-session.js';
import { Terminals } from '../terminal/terminals.js';
import { ACCOUNT_CHANGED } from './account-events.js';
import { lockAccount, refuseWhileLeased } from './account-lock.js';
import { AccountRepository, type AccountSummary } from './account-repository.js';
import { AccountScan, SCAN_SCHEDULE } from './account-scan.js';
import { Account } from './account.entity.js';

export type LifecycleChange = 'start' | 'stop' | 'restart';

export const HOST_TIMEOUT_MS = 20_000;

const CATCH_UP_WAIT_MS = 5000;
/** A host that is told of thousands at once answers no ping meanwhile, and so loses its link. */
const SYNCS_AT_ONCE = 32;
/** After this a sync makes room for the next, so that slow terminals cannot hold up the others. */
const SYNC_TURN_MS = 1000;

type DesiredState = Pick<Account, 'id' | 'hostId' | 'desired' | 'generation' | 'leaseUntil' | 'loginRefused'>;

/** Whether the host has missed the account's last start or stop, and no call is still busy telling it. */
function isOutOfSync(wanted: DesiredState, state: AccountState | undefined, now: Date): boolean {
  // A terminal keeps running when its host restarts, so the restarted host must be told of a stop that was never
  // confirmed.
  if (!state) return wanted.desired === 'running' ? wanted.loginRefused !== 'auth_failed' : wanted.leaseUntil !== null;
  return state.generation < wanted.generation && !(wanted.leaseUntil && wanted.leaseUntil > now);
}

/** Starting and stopping terminals: on request, and by itself when a host returns or missed a request. */
@Injectable()
export class LifecycleService {
  private readonly scan: AccountScan;
  private readonly turns = new WeakMap<HostSession, LimitFunction>();

  constructor(
    private readonly events: Events,
    private readonly accounts: AccountRepository,
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly terminals: Terminals,
    private readonly secrets: Secrets,
    private readonly keyedTasks: KeyedTasks,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {
    this.scan = new AccountScan(accounts, events, terminals);
  }

  /** Tells hosts of the starts and stops that they have missed, which also brings accounts back after a host's reboot. */
  @Recurring({ name: 'Starting and stopping terminals', everyMs: 1000, ...SCAN_SCHEDULE, roles: ['worker', 'command'] })
  syncAll(): Promise<'idle' | undefined> {
    // Read before the accounts, so that a lease that runs out during this run still leads to another run.
    const startedAt = Clock.now();
    return this.scan.run(async (accounts) => {
      const syncs = await this.reconcile(accounts);
      // No event announces that a lease has run out.
      const leased = accounts.filter(({ leaseUntil }) => leaseUntil !== null && leaseUntil > startedAt);
      for (const { id } of leased) this.scan.include(id);
      return syncs.length > 0 || leased.length > 0;
    });
  }

  change(actor: Actor, account: Account, change: LifecycleChange): Promise<Account> {
    return this.underLease(actor, account, change, { desired: change === 'stop' ? 'stopped' : 'running' });
  }

  /** If the terminal should be running, it logs in again with the new password. */
  setPassword(actor: Actor, account: Account, password: string): Promise<Account> {
    if (account.driver !== 'mt5') throw new ApiError('not_mt5', 'A paper account has no password.');
    return this.underLease(actor, account, 'password', { sealedPassword: this.secrets.seal(password, account.id) });
  }

  private async underLease(
    actor: Actor,
    { id, workspaceId }: Account,
    change: LifecycleChange | 'password',
    changes: Partial<Account>,
  ): Promise<Account> {
    const audited = { action: `account.${change}`, workspace: workspaceId, subject: id } as const;
    const account = await this.audit.commit(actor, audited, async (manager) => {
      const held = await lockAccount(manager, id);
      refuseWhileLeased(held);
      const leaseUntil = new Date(Clock.nowMs() + this.config.ACCOUNT_LEASE_MS);
      const wanted = { ...changes, generation: held.generation + 1, leaseUntil, loginRefused: null };
      await manager.update(Account, { id }, wanted);
      return Object.assign(held, wanted);
    });

    this.events.publish(ACCOUNT_CHANGED, id);

    try {
      await this.tellHost(account, change === 'restart');
    } catch (error) {
      if (!(error instanceof TerminalFailure)) {
        // The host was never asked, for example because the password cannot be decrypted. Free the account, so that
        // this can be mended at once.
        await this.endLease(account);
        throw error;
      }
      throw new ApiError(
        'engine_unavailable',
        `The terminal host did not confirm the change, so its outcome is unknown. The account stays busy until ` +
          'its lease runs out. Read get_account_status rather than asking again.',
      );
    }
    await this.endLease(account);
    return Object.assign(account, { leaseUntil: null });
  }

  private async endLease({ id, generation }: Account): Promise<void> {
    await this.db.repository(Account).update({ id, generation }, { leaseUntil: null });
  }

  /** A host that does not answer is no failure here: it is told again when it does. */
  async syncWithHost(account: Account): Promise<void> {
    try {
      await this.tellHost(account, false);
    } catch (err) {
      if (!(err instanceof TerminalFailure)) throw err;
      this.log.warn({ err, account: account.id }, 'A host has yet to start or stop a terminal');
    }
  }

  /** Tells every host the starts and stops that it has missed, and waits a few seconds for them to be carried out. */
  async catchUp(): Promise<void> {
    await Clock.timeout(Promise.all(await this.reconcile(await this.accounts.summaries())), {
      milliseconds: CATCH_UP_WAIT_MS,
      message: false,
    });
  }

  /**
   * Returns the calls that it began without waiting for them, so that one slow terminal cannot hold up the next run.
   */
  private async reconcile(accounts: AccountSummary[]): Promise<Promise<void>[]> {
    const now = Clock.now();
    const work = accounts
      .filter((account) => this.needsSync(account, now))
      .map((account) => this.keyedTasks.run(`Starting or stopping ${account.id}`, () => this.resyncInTurn(account)));
    for (const { id, generation } of accounts.filter((account) => this.isNewlyRefused(account)))
      await this.db.repository(Account).update({ id, generation }, { loginRefused: 'auth_failed' });
    return work;
  }

  private isNewlyRefused({ id, hostId, generation, loginRefused }: DesiredState): boolean {
    const { state } = this.terminals.of(id, hostId);
    return loginRefused !== 'auth_failed' && state?.generation === generation && state.status === 'auth_failed';
  }

  private needsSync(wanted: DesiredState, now: Date): boolean {
    const session = this.terminals.link(wanted.hostId)?.session;
    return session !== undefined && isOutOfSync(wanted, session.stateOf(wanted.id), now);
  }

  private async resyncInTurn({ id, hostId }: DesiredState): Promise<void> {
    const session = this.terminals.link(hostId)?.session;
    if (!session) return;
    const inTurn = this.turns.get(session) ?? pLimit(SYNCS_AT_ONCE);
    this.turns.set(session, inTurn);
    let sync: Promise<void> | undefined;
    await inTurn(async () => {
      if (!this.keyedTasks.isAccepting) return;
      // The next run finds out whether it worked.
      sync = this.resync(id).finally(() => this.scan.include(id));
      await Clock.timeout(sync, { milliseconds: SYNC_TURN_MS, message: false });
    });
    await sync;
  }

  private async resync(id: string): Promise<void> {
    const account = await this.accounts.find(id);
    if (account && this.needsSync(account, Clock.now())) await this.syncWithHost(account);
  }

  private async tellHost(account: Account, restart: boolean): Promise<void> {
    const { id, hostId, generation } = account;
    const terminal = this.terminals.of(id, hostId);
    await (account.desired === 'stopped'
      ? terminal.call('stop', { generation }, HOST_TIMEOUT_MS)
      : terminal.call('start', { generation, restart, spec: this.specOf(account) }, HOST_TIMEOUT_MS));
  }

  /** The only place where a broker's password is decrypted. */
  private specOf({ id, driver, login, server, settings, sealedPassword }: Account): TerminalSpec {
    if (driver === 'paper') return { driver, login, settings: PaperSettings.parse(settings) };
    const password = this.secrets.open(sealedPassword ?? '', id);
    return { driver, login, server, password, settings: Mt5Settings.parse(settings) };
  }
}
