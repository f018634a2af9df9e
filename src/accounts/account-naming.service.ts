import { Injectable } from '@nestjs/common';
import { In, type EntityManager } from 'typeorm';
import { AuditService } from '../audit/audit.service.js';
import { Database, isDuplicate } from '../platform/database/database.js';
import { fieldError, type ApiError } from '../platform/errors.js';
import type { Actor } from '../platform/principal.js';
import { lockAccount } from './account-lock.js';
import { nameKeyOf, namesLike } from './unique-names.js';
import { Account, UNIQUE_NAMES } from './account.entity.js';

/** Names new accounts and renames old ones. A unique index decides between two calls that want the same name. */
@Injectable()
export class AccountNaming {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditService,
  ) {}

  /** The name itself if it is free in the workspace, and otherwise one like it. */
  async freeName(
    manager: EntityManager,
    { workspaceId, name, login }: Pick<Account, 'workspaceId' | 'name' | 'login'>,
  ): Promise<string> {
    const names = namesLike(name, login);
    const where = { workspaceId, nameKey: In(names.map(nameKeyOf)) };
    const taken = new Set((await manager.find(Account, { select: { nameKey: true }, where })).map((a) => a.nameKey));
    const free = names.find((each) => !taken.has(nameKeyOf(each)));
    if (free === undefined) throw nameTaken();
    return free;
  }

  async rename(actor: Actor, { id, workspaceId }: Account, name: string): Promise<Account> {
    try {
      return await this.db.transaction(async (manager) => {
        const held = await lockAccount(manager, id);
        if (held.name === name) return held;
        const renamed = { name, nameKey: nameKeyOf(name) };
        await manager.update(Account, { id }, renamed);
        const details = { from: held.name, name };
        await this.audit.record(
          actor,
          { action: 'account.rename', workspace: workspaceId, subject: id, details },
          manager,
        );
        return Object.assign(held, renamed);
      });
    } catch (error) {
      throw isNameClash(error) ? nameTaken() : error;
    }
  }
}

export function isNameClash(error: unknown): boolean {
  return isDuplicate(error) && error instanceof Error && error.message.includes(UNIQUE_NAMES);
}

export function nameTaken(): ApiError {
  return fieldError('already_exists', 'name', 'is taken by another account of this workspace');
}
