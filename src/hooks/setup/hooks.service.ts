import { Injectable } from '@nestjs/common';
import { In, Not, type EntityManager } from 'typeorm';
import { Door } from '../../access/door.js';
import { Account } from '../../accounts/account.entity.js';
import { CustodyService } from '../../accounts/custody.service.js';
import { AuditService } from '../../audit/audit.service.js';
import { Database } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import { isId, newId } from '../../platform/ids.js';
import type { Actor } from '../../platform/principal.js';
import type { Target } from '../messages/target-settings.js';
import { lockHook } from './hook-lock.js';
import { HookUrls } from './hook-urls.service.js';
import { Hook } from './hook.entity.js';
import type { HookUpdate, NewHook } from './hooks.dto.js';
import { withTargetAdded, withTargetChanged, type TargetChange } from './targets.js';

const MAX_HOOKS_LISTED = 10_000;

@Injectable()
export class HooksService {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly urls: HookUrls,
    door: Door,
    custody: CustodyService,
  ) {
    custody.dropTargets = (manager, actor, account) => this.dropTargets(manager, actor, account);
    const table = db.table(Hook);
    door.findWith('hook', async (id) => (isId('hk', id) ? (await table.select('WHERE id = ?', [id]))[0] : undefined));
  }

  list(workspaces: readonly string[]): Promise<Hook[]> {
    const where = { workspaceId: In(workspaces), status: Not('deleted' as const) };
    return this.db.repository(Hook).find({ where, order: { id: 'ASC' }, take: MAX_HOOKS_LISTED });
  }

  async create(actor: Actor, workspace: string, asked: NewHook): Promise<Hook> {
    const accounts = asked.targets.map((target) => target.account);
    await this.requireAccounts(workspace, accounts);
    const [id, createdAt, settings] = [newId('hk'), new Date(), settingsOf(asked)];
    const hook: Hook = {
      ...{ ...settings, id, workspaceId: workspace, status: 'active', revision: 1, createdAt, updatedAt: createdAt },
      ...this.urls.newSecret(actor, { id, secretMakers: [] }),
      targets: asked.targets.reduce<Target[]>(withTargetAdded, []),
    };
    const change = { action: 'hook.create', workspace, subject: id, details: { ...settings, accounts } };
    await this.audit.commit(actor, change, (manager) => manager.insert(Hook, hook));
    return hook;
  }

  update(actor: Actor, hook: Hook, asked: HookUpdate): Promise<Hook> {
    const stated = Object.entries<unknown>(settingsOf(asked)).filter(([, value]) => value !== undefined);
    const settings: HookUpdate = Object.fromEntries(stated);
    return this.change(actor, hook, 'hook.update', () => settings, settings);
  }

  pause(actor: Actor, hook: Hook): Promise<Hook> {
    return this.change(actor, hook, 'hook.pause', () => ({ status: 'paused' }));
  }

  resume(actor: Actor, hook: Hook): Promise<Hook> {
    return this.change(actor, hook, 'hook.resume', () => ({ status: 'active' }));
  }

  rotate(actor: Actor, hook: Hook): Promise<Hook> {
    return this.change(actor, hook, 'hook.rotate', (held) => this.urls.newSecret(actor, held));
  }

  delete(actor: Actor, hook: Hook): Promise<Hook> {
    const gone = { status: 'deleted', secretHash: null, sealedSecret: null } as const;
    return this.change(actor, hook, 'hook.delete', () => gone, { name: hook.name });
  }

  async addTarget(actor: Actor, hook: Hook, asked: TargetChange): Promise<Hook> {
    await this.requireAccounts(hook.workspaceId, [asked.account]);
    const add = ({ targets }: Hook) => ({ targets: withTargetAdded(targets, asked) });
    return this.change(actor, hook, 'hook.target_add', add, targetDetails(asked));
  }

  updateTarget(actor: Actor, hook: Hook, asked: TargetChange): Promise<Hook> {
    const update = ({ targets }: Hook) => ({ targets: withTargetChanged(targets, asked) });
    return this.change(actor, hook, 'hook.target_update', update, targetDetails(asked));
  }

  removeTarget(actor: Actor, hook: Hook, account: string): Promise<Hook> {
    const remove = ({ targets }: Hook) => ({ targets: targets.filter((target) => target.account !== account) });
    return this.change(actor, hook, 'hook.target_remove', remove, { account });
  }

  private async dropTargets(
    manager: EntityManager,
    actor: Actor,
    { id: account, workspaceId }: Account,
  ): Promise<void> {
    const aimed = await manager.query<{ id: string }[]>(
      "SELECT id FROM hooks WHERE workspace_id = ? AND status <> 'deleted' AND INSTR(targets, ?) ORDER BY id",
      [workspaceId, account],
    );
    for (const { id } of aimed) {
      const held = await manager.findOneOrFail(Hook, { where: { id }, lock: { mode: 'pessimistic_write' } });
      const targets = held.targets.filter((target) => target.account !== account);
      await manager.update(Hook, { id }, { targets, revision: held.revision + 1, updatedAt: new Date() });
      const change = { action: 'hook.target_remove', workspace: workspaceId, subject: id, details: { account } };
      await this.audit.record(actor, change, manager);
    }
  }

  /** Intake takes the same lock, so the change holds for every alert that is stored after it. */
  private change(
    actor: Actor,
    { id, workspaceId }: Hook,
    action: string,
    decide: (held: Hook) => Partial<Hook>,
    details?: object,
  ): Promise<Hook> {
    return this.audit.commit(actor, { action, workspace: workspaceId, subject: id, details }, async (manager) => {
      const held = await lockHook(manager, id);
      const changes = { ...decide(held), revision: held.revision + 1, updatedAt: new Date() };
      await manager.update(Hook, { id }, changes);
      return Object.assign(held, changes);
    });
  }

  private async requireAccounts(workspaceId: string, ids: string[]): Promise<void> {
    const found = await this.db.repository(Account).find({ select: { id: true }, where: { workspaceId, id: In(ids) } });
    const index = ids.findIndex((id) => !found.some((account) => account.id === id));
    if (index < 0) return;
    const which = ids.length > 1 ? `The account of targets.${index}` : 'The account';
    throw new ApiError(
      'no_such_account',
      `${which} is not in the hook's workspace. list_accounts shows those that are.`,
    );
  }
}

/** An input also holds the field that names its subject. */
function settingsOf<Asked extends HookUpdate>(asked: Asked): Pick<Asked, keyof HookUpdate> {
  const { name, maxAgeS, tvIpsOnly, quota, notify, format, units, repeatWindowS } = asked;
  return { name, maxAgeS, tvIpsOnly, quota, notify, format, units, repeatWindowS };
}

function targetDetails({ account, shortName, enabled, settings }: TargetChange): TargetChange {
  return { account, shortName, enabled, settings };
}
