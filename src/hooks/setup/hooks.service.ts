import { Injectable } from '@nestjs/common';
import { In, Not, type EntityManager } from 'typeorm';
import { FindsSubject } from '../../access/extension-points.js';
import { paperOnlyRefusal } from '../../access/refusals.js';
import { AccountRepository } from '../../accounts/account-repository.js';
import type { Account } from '../../accounts/account.entity.js';
import { OnAccountRemoval } from '../../accounts/extension-points.js';
import { AuditService } from '../../audit/audit.service.js';
import type { AuditAction } from '../../audit/sentences/actions.js';
import { Clock } from '../../clock/clock.js';
import { Database, isDuplicate } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import { isId, newId } from '../../platform/ids.js';
import { isPaperOnly, isPerson, type Actor, type Principal } from '../../platform/principal.js';
import { sha256 } from '../../platform/secrets.js';
import { lockHook } from './hook-lock.js';
import { HookUrls } from './hook-urls.service.js';
import { Hook, type Target } from './hook.entity.js';
import type { HookUpdate, NewHook } from './hooks.dto.js';
import { withTargetAdded, withTargetChanged, type TargetChange } from './targets.js';
import { UrlHolders } from './url-holders.service.js';

const MAX_HOOKS_LISTED = 10_000;
const MAX_DELETED_LISTED = 200;

type HookChange = (held: Hook, manager: EntityManager) => Partial<Hook> | Promise<Partial<Hook>>;

@Injectable()
export class HooksService {
  constructor(
    private readonly accounts: AccountRepository,
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly urls: HookUrls,
    private readonly holders: UrlHolders,
  ) {}

  @FindsSubject('hook')
  async find(id: string): Promise<Hook | undefined> {
    return isId('hk', id) ? (await this.db.table(Hook).select('WHERE id = ?', [id]))[0] : undefined;
  }

  reachesMt5({ targets }: Hook): Promise<boolean> {
    return this.anyIsMt5(targets);
  }

  list(workspaces: readonly string[]): Promise<Hook[]> {
    const where = { workspaceId: In(workspaces), status: Not('deleted' as const) };
    return this.db.repository(Hook).find({ where, order: { id: 'ASC' }, take: MAX_HOOKS_LISTED });
  }

  /** The last to be deleted come first. */
  listDeleted(workspaces: readonly string[]): Promise<Hook[]> {
    const where = { workspaceId: In(workspaces), status: 'deleted' as const };
    return this.db.repository(Hook).find({ where, order: { updatedAt: 'DESC' }, take: MAX_DELETED_LISTED });
  }

  async create(actor: Principal, workspace: string, asked: NewHook): Promise<Hook> {
    const claim = claimOf(actor, workspace, asked.retry_key) ?? null;
    const digest = claim && sha256(JSON.stringify([settingsOf(asked), asked.targets]));
    const hook = await this.insert(actor, workspace, asked, { claim, digest }).catch(async (error: unknown) => {
      const first = claim && isDuplicate(error) ? await this.db.repository(Hook).findOneBy({ claim }) : null;
      if (!first) throw error;
      if (first.digest === digest) return first;
      const message = `An earlier try has made the hook ${first.id}, with other settings. No second one was made.`;
      throw new ApiError('key_reused', message, { fields: { hook: first.id } });
    });
    await this.holders.review(hook.id);
    return hook;
  }

  private async insert(
    actor: Principal,
    workspace: string,
    asked: NewHook,
    once: Pick<Hook, 'claim' | 'digest'>,
  ): Promise<Hook> {
    const accounts = asked.targets.map((target) => target.account);
    await this.requireAccounts(workspace, accounts);
    if (isPaperOnly(actor, workspace) && (await this.anyIsMt5(asked.targets))) throw paperOnlyRefusal();
    const [id, createdAt, settings] = [newId('hk'), Clock.now(), settingsOf(asked)];
    const hook: Hook = {
      ...settings,
      maxMove: settings.maxMove ?? null,
      ...once,
      id,
      workspaceId: workspace,
      status: 'active',
      revision: 1,
      createdAt,
      updatedAt: createdAt,
      ...this.urls.newSecret(actor, { id, secretMakers: [] }),
      suspension: null,
      targets: asked.targets.reduce<Target[]>(withTargetAdded, []),
    };
    const change = { action: 'hook.create', workspace, subject: id, details: { ...settings, accounts } } as const;
    await this.audit.commit(actor, change, async (manager) => {
      await manager.insert(Hook, hook);
      await this.holders.add(manager, hook, actor);
    });
    return hook;
  }

  update(actor: Principal, hook: Hook, asked: HookUpdate): Promise<Hook> {
    const stated = Object.entries<unknown>(settingsOf(asked)).filter(([, value]) => value !== undefined);
    const settings: HookUpdate = Object.fromEntries(stated);
    return this.change(actor, hook, 'hook.update', () => settings, settings);
  }

  pause(actor: Principal, hook: Hook): Promise<Hook> {
    return this.change(actor, hook, 'hook.pause', () => ({ status: 'paused' }));
  }

  resume(actor: Principal, hook: Hook): Promise<Hook> {
    return this.change(actor, hook, 'hook.resume', () => ({ status: 'active' }));
  }

  async rotate(actor: Principal, hook: Hook, retryKey?: string): Promise<Hook> {
    const claim = claimOf(actor, hook.id, retryKey);
    const isRepeat = ({ secretMakers }: Hook) =>
      claim !== undefined && secretMakers.some((maker) => maker.claim === claim);
    const replace: HookChange = async (held, manager) => {
      // The first call can have been still under way when this one began.
      if (isRepeat(held)) return {};
      if (held.suspension && !isPerson(actor)) {
        const message = `The hook is suspended, so only a person may rotate or keep its URL. ${held.suspension}`;
        throw new ApiError('person_required', message);
      }
      await this.holders.clear(manager, held);
      await this.holders.add(manager, held, actor);
      return { ...this.urls.newSecret(actor, held, claim), suspension: null };
    };
    const rotated = isRepeat(hook) ? hook : await this.change(actor, hook, 'hook.rotate', replace);
    // If the caller was revoked during this call, that revocation has missed the new URL.
    await this.holders.review(hook.id);
    return rotated;
  }

  keepUrl(person: Principal, hook: Hook): Promise<Hook> {
    return this.change(person, hook, 'hook.keep_url', () => ({ suspension: null }));
  }

  delete(actor: Principal, hook: Hook): Promise<Hook> {
    const erase: HookChange = async (held, manager) => {
      await this.holders.clear(manager, held);
      return { status: 'deleted', secretHash: null, sealedSecret: null, claim: null };
    };
    return this.change(actor, hook, 'hook.delete', erase, { name: hook.name });
  }

  async addTarget(actor: Principal, hook: Hook, asked: TargetChange): Promise<Hook> {
    await this.requireAccounts(hook.workspaceId, [asked.account]);
    const add: HookChange = async (held, manager) => {
      if (await this.anyIsMt5([asked], manager)) {
        if (isPaperOnly(actor, held.workspaceId)) throw paperOnlyRefusal();
        await this.holders.refuseIfShownForPaper(manager, held);
      }
      return { targets: withTargetAdded(held.targets, asked) };
    };
    return this.change(actor, hook, 'hook.target_add', add, targetDetails(asked));
  }

  updateTarget(actor: Principal, hook: Hook, asked: TargetChange): Promise<Hook> {
    const update = ({ targets }: Hook) => ({ targets: withTargetChanged(targets, asked) });
    return this.change(actor, hook, 'hook.target_update', update, targetDetails(asked));
  }

  removeTarget(actor: Principal, hook: Hook, account: string): Promise<Hook> {
    const remove = ({ targets }: Hook) => ({ targets: targets.filter((target) => target.account !== account) });
    return this.change(actor, hook, 'hook.target_remove', remove, { account });
  }

  count(): Promise<number> {
    return this.db.repository(Hook).countBy({ status: Not('deleted' as const) });
  }

  @OnAccountRemoval()
  async dropTargets(manager: EntityManager, actor: Actor, { id: account, workspaceId }: Account): Promise<void> {
    const aimed = await manager.query<{ id: string }[]>(
      "SELECT id FROM hooks WHERE workspace_id = ? AND status <> 'deleted' AND INSTR(targets, ?) ORDER BY id",
      [workspaceId, account],
    );
    for (const { id } of aimed) {
      const held = await manager.findOneOrFail(Hook, { where: { id }, lock: { mode: 'pessimistic_write' } });
      const targets = held.targets.filter((target) => target.account !== account);
      await manager.update(Hook, { id }, { targets, revision: held.revision + 1, updatedAt: Clock.now() });
      const change = {
        action: 'hook.target_remove',
        workspace: workspaceId,
        subject: id,
        details: { account },
      } as const;
      await this.audit.record(actor, change, manager);
    }
  }

  /** Intake takes the same lock, so the change holds for every alert that is stored after it. */
  private change(
    actor: Principal,
    { id, workspaceId }: Hook,
    action: AuditAction,
    decide: HookChange,
    details?: object,
  ): Promise<Hook> {
    return this.audit.commit(actor, { action, workspace: workspaceId, subject: id, details }, async (manager) => {
      const held = await lockHook(manager, id);
      // The dispatcher has checked this too, but a target can have been added since.
      if (isPaperOnly(actor, workspaceId) && (await this.anyIsMt5(held.targets, manager))) throw paperOnlyRefusal();
      const changes = { ...(await decide(held, manager)), revision: held.revision + 1, updatedAt: Clock.now() };
      await manager.update(Hook, { id }, changes);
      return Object.assign(held, changes);
    });
  }

  private anyIsMt5(targets: readonly { account: string }[], manager?: EntityManager): Promise<boolean> {
    return this.accounts.anyIsMt5(
      targets.map(({ account }) => account),
      manager,
    );
  }

  private async requireAccounts(workspaceId: string, ids: string[]): Promise<void> {
    const found = await this.accounts.inWorkspace(workspaceId, ids);
    const index = ids.findIndex((id) => !found.some((account) => account.id === id));
    if (index < 0) return;
    const which = ids.length > 1 ? `The account of targets.${index}` : 'The account';
    throw new ApiError(
      'no_such_account',
      `${which} is not in the hook's workspace. list_accounts shows those that are.`,
    );
  }
}

/** A key is its caller's own, so nobody gets another's URL by repeating it. */
function claimOf({ kind, id }: Actor, subject: string, retryKey: string | undefined): string | undefined {
  return retryKey && sha256(JSON.stringify([kind, id, subject, retryKey]));
}

/** An input also holds the field that names its subject. */
function settingsOf<Asked extends HookUpdate>(asked: Asked): Pick<Asked, keyof HookUpdate> {
  const { name, maxAgeS, maxMove, tvIpsOnly, quota, notify, format, units, repeatWindowS } = asked;
  return { name, maxAgeS, maxMove, tvIpsOnly, quota, notify, format, units, repeatWindowS };
}

function targetDetails({ account, shortName, enabled, settings }: TargetChange): TargetChange {
  return { account, shortName, enabled, settings };
}
