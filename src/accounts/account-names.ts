import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { Database } from '../platform/database/database.js';
import { INSTANCE } from '../platform/names/former-name.entity.js';
import { NamesIds, type NameRow } from '../platform/names/names.js';
import { Account } from './account.entity.js';
import { Host } from './host.entity.js';

@Injectable()
export class AccountNames {
  constructor(private readonly db: Database) {}

  @NamesIds('acc')
  accounts(ids: string[]): Promise<NameRow[]> {
    return this.db
      .repository(Account)
      .find({ select: { id: true, workspaceId: true, name: true }, where: { id: In(ids) } });
  }

  @NamesIds('host')
  async hosts(ids: string[]): Promise<NameRow[]> {
    const hosts = await this.db.repository(Host).findBy({ id: In(ids) });
    return hosts.map(({ id, name }) => ({ id, workspaceId: INSTANCE, name }));
  }
}
