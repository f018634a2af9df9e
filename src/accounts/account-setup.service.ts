import { randomInt } from 'node:crypto';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { paperOnlyRefusal } from '../access/refusals.js';
import { AuditService } from '../audit/audit.service.js';
import { Clock } from '../clock/clock.js';
import { Database, isDuplicate } from '../platform/database/database.js';
import { ApiError } from '../platform/errors.js';
import { Events } from '../platform/events.js';
import { Extensions, type MethodOf } from '../platform/extensions.js';
import { newId } from '../platform/ids.js';
import { KeyedTasks } from '../platform/keyed-tasks.js';
import { keepName } from '../platform/names/former-name.entity.js';
import { isPaperOnly, isPerson, type Actor, type Principal } from '../platform/principal.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { Secrets } from '../platform/secrets.js';
import { PAPER_SERVER } from '../protocol/account.js';
import { TerminalFailure } from '../protocol/failure.js';
import type { PaperSettings } from '../protocol/paper.js';
import { TERMINAL_STATUS_CHANGED, Terminals } from '../terminal/terminals.js';
import type { Limits } from '../trading/limits.js';
import { ACCOUNT_CHANGED } from './account-events.js';
import { lockAccount, refuseWhileLeased } from './account-lock.js';
import { nameKeyOf } from './unique-names.js';
import { AccountNaming, isNameClash, nameTaken } from './account-naming.service.js';
import { Account } from './account.entity.js';
import { settingsOf, type Move, type NewAccount } from './account-setup.dto.js';
import { brokerIdentity } from './broker-identity.js';
import { ListsUnresolvedRequests, OnAccountRemoval } from './extension-points.js';
import { PriceSource } from './price-source.entity.js';
import { PriceSourcesService } from './price-sources.service.js';
import { HostsService } from './hosts.service.js';
import { HOST_TIMEOUT_MS, LifecycleService } from './lifecycle.service.js';
import { PendingRelease } from './pending-release.entity.js';

const MAX_RELEASES = 1000;

/** What another module may give a new account, beyond what a caller can ask for. */
export interface AccountExtras {
  id: string;
  prices?: Pick<PaperSettings, 'feed' | 'walk'>;
  limits?: Limits;
  /** Refuses a name that is taken. Otherwise the account gets one like it. */
  exactName?: boolean;
  /** Runs in the transaction that stores the account, before it is stored. */
  alongside?: (manager: EntityManager) => Promise<void>;
}

/** Adds accounts, moves them between hosts and removes them. */
@Injectable()
export class AccountSetupService implements OnModuleInit {
  private findUnresolved!: MethodOf<typeof ListsUnresolvedRequests>;

  constructor(
    private readonly events: Events,
    private readonly extensions: Extensions,
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly hosts: HostsService,
    private readonly lifecycle: LifecycleService,
    private readonly naming: AccountNaming,
    private readonly terminals: Terminals,
    private readonly priceSources: PriceSourcesService,
    private readonly secrets: Secrets,
    private readonly keyedTasks: KeyedTasks,
  ) {}

  onModuleInit(): void {
    this.findUnresolved = this.extensions.one(ListsUnresolvedRequests);
  }

  /** Tells each host that can be reached of the accounts that left it while it was away. */
  @Recurring({
    name: 'Releasing accounts from their old hosts',
    everyMs: 2000,
    idleMs: 30_000,
    wakeOn: [ACCOUNT_CHANGED, TERMINAL_STATUS_CHANGED],
  })
  async releasePending(): Promise<'idle' | undefined> {
    const pending = await this.db.repository(PendingRelease).find({ take: MAX_RELEASES });
    const reachable = pending.filter(({ hostId }) => this.terminals.link(hostId)?.session);
    for (const release of reachable) {
      void this.keyedTasks.run(`Releasing ${release.accountId}`, () => this.release(release).then(() => undefined));
    }
    return reachable.length > 0 ? undefined : 'idle';
  }

  async create(caller: Principal, workspaceId: string, asked: NewAccount): Promise<Account> {
    if (asked.driver !== 'paper' && isPaperOnly(caller, workspaceId)) throw paperOnlyRefusal();
    if (asked.host !== undefined && !caller.operator) {
      throw new ApiError('operator_required', 'Only the operator may name a host. Give a location, or neither.');
    }
    const id = newId('acc');
    // A person can think of another name. A program goes by the id, and should not fail for want of one.
    const exactName = asked.name !== undefined && isPerson(caller);
    if (asked.follows === undefined) return this.open(caller, workspaceId, asked, { id, exactName });
    const source = await this.priceSources.source(caller, asked.follows, workspaceId);
    const feed = await this.priceSources.describe(source, id, asked.symbols);
    return this.open(caller, workspaceId, asked, {
      id,
      exactName,
      prices: { feed },
      alongside: (manager) => this.priceSources.store(manager, source, feed),
    });
  }

  async open(
    actor: Actor,
    workspaceId: string,
    asked: NewAccount,
    { id, prices, limits, exactName, alongside }: AccountExtras,
  ): Promise<Account> {
    const { driver, login = String(randomInt(10_000_000, 100_000_000)), server = PAPER_SERVER, password } = asked;
    const unplaced: Omit<Account, 'hostId' | 'nameKey'> = {
      id,
      workspaceId,
      driver,
      login,
      server,
      settings: { ...settingsOf(asked), ...prices },
      name: asked.name ?? `${driver === 'paper' ? 'Paper' : 'MT5'} ${login}`,
      sealedPassword: password === undefined ? null : this.secrets.seal(password, id),
      brokerIdentity: driver === 'paper' ? null : brokerIdentity(login, server),
      desired: 'running',
      generation: 1,
      leaseUntil: null,
      loginRefused: null,
      killEpoch: 0,
      killSince: null,
      killDeviation: null,
      createdAt: Clock.now(),
      killBy: null,
      killLock: null,
      limits: limits ?? null,
      guarded: limits !== undefined,
      guardTurn: 0,
      inFlight: null,
      lossRecord: null,
      priceSourceId: prices?.feed?.id ?? null,
      heldSince: null,
      hasRecoveredKeys: false,
    };

    await this.hosts.connect();
    const account = await this.db
      .transaction(async (manager) => {
        await alongside?.(manager);
        const { brokerIdentity } = unplaced;
        if (brokerIdentity && (await manager.existsBy(Account, { brokerIdentity }))) throw connectedAlready();
        // Placing locks the hosts, so two new accounts cannot both find the same name free.
        const { id: hostId } = await this.hosts.place(manager, asked);
        const name = exactName ? unplaced.name : await this.naming.freeName(manager, unplaced);
        const placed = { ...unplaced, hostId, name, nameKey: nameKeyOf(name) };
        await manager.insert(Account, placed);
        const details = { name, driver, login, server, follows: asked.follows, ...settingsOf(asked) };
        await this.audit.record(
          actor,
          { action: 'account.create', workspace: workspaceId, subject: id, details },
          manager,
        );
        return placed;
      })
      .catch((error: unknown) => {
        if (isNameClash(error)) throw nameTaken();
        throw isDuplicate(error) ? connectedAlready() : error;
      });
    this.events.publish(ACCOUNT_CHANGED, id);
    await this.lifecycle.syncWithHost(account);
    return account;
  }

  /**
   * An account moves only while none of its requests is unresolved, because only the old host's journal can say what
   * became of a send. It stays stopped. An old host that the operator declared off is told when it returns.
   */
  async move(actor: Actor, account: Account, { host, host_is_off }: Move): Promise<Account> {
    const { id, driver, hostId, generation } = account;
    if (driver === 'paper')
      throw new ApiError('not_mt5', "A paper account's books are on its host, so it cannot move.");
    await this.refuseWhileUnresolved(id);
    await this.hosts.connect();

    const wanted = { driver, host, notOn: hostId };
    const release = { hostId, accountId: id, generation: generation + 1 };
    // A host that can be reached is always asked to release the account, even if the operator declared it off.
    const reachable = this.terminals.link(hostId)?.session !== undefined;
    if (reachable) refuseWhileLeased(account);
    else if (!host_is_off) throw notReleased();
    await this.db.transaction((manager) => this.hosts.place(manager, wanted));
    // Checked last, so that nobody stops an account for a move that would be refused anyway.
    if (account.desired !== 'stopped') throw new ApiError('account_running', 'Stop the account before moving it.');
    if (reachable && !(await this.release({ ...release, generation }))) throw notReleased();

    const change = {
      action: 'account.move',
      workspace: account.workspaceId,
      subject: id,
      details: { from: hostId, host_is_off },
    } as const;
    const after = await this.audit.commit(actor, change, async (manager) => {
      const held = await lockAccount(manager, id);
      if (held.generation !== generation)
        throw new ApiError('account_busy', 'The account changed meanwhile. Try again.');
      const moved = {
        hostId: (await this.hosts.place(manager, wanted)).id,
        generation: generation + 2,
        leaseUntil: null,
      };
      await manager.update(Account, { id }, moved);
      await manager.delete(PendingRelease, { accountId: id, hostId: moved.hostId });
      if (!reachable) await manager.save(PendingRelease, release);
      return Object.assign(held, moved);
    });
    this.events.publish(ACCOUNT_CHANGED, id);
    return after;
  }

  /** Returns whether its host has deleted its terminal yet. Positions and orders stay at the broker. */
  async remove(actor: Actor, account: Account): Promise<boolean> {
    await this.refuseWhileUnresolved(account.id);
    // Stopped first, so that no request can be on its way when the account goes.
    if (account.desired === 'running' && this.terminals.link(account.hostId)?.session) {
      await this.lifecycle.change(actor, account, 'stop');
      await this.refuseWhileUnresolved(account.id);
    }
    const { id, workspaceId, name, login, server } = account;
    const change = {
      action: 'account.remove',
      workspace: workspaceId,
      subject: id,
      details: { name, login, server },
    } as const;
    const release = await this.audit.commit(actor, change, async (manager) => {
      const { hostId, generation } = await lockAccount(manager, id);
      for (const { run } of this.extensions.all(OnAccountRemoval)) await run(manager, actor, account);
      await manager.delete(Account, { id });
      await keepName(manager, account);
      await manager.delete(PriceSource, { id });
      return manager.save(PendingRelease, { hostId, accountId: id, generation: generation + 1 });
    });
    this.events.publish(ACCOUNT_CHANGED, id);
    return this.release(release);
  }

  private async release({ hostId, accountId, generation }: PendingRelease): Promise<boolean> {
    try {
      await this.terminals.of(accountId, hostId).call('release', { generation }, HOST_TIMEOUT_MS);
    } catch (error) {
      if (error instanceof TerminalFailure) return false;
      throw error;
    }
    await this.db.repository(PendingRelease).delete({ hostId, accountId, generation });
    return true;
  }

  private async refuseWhileUnresolved(account: string): Promise<void> {
    const unresolved = await this.findUnresolved(account);
    if (unresolved.length === 0) return;
    throw new ApiError(
      'unresolved_requests',
      `The account has unresolved requests, such as ${unresolved.slice(0, 3).join(', ')}. Let them settle while it ` +
        'runs, or settle them by hand with `fillgate requests settle`.',
    );
  }
}

function notReleased(): ApiError {
  return new ApiError(
    'host_unreachable',
    'The old host has not released the account. If that machine is off for certain, say so with --host-is-off.',
  );
}

function connectedAlready(): ApiError {
  return new ApiError(
    'already_exists',
    'This login and server are connected already. A second time would double every trade.',
  );
}
