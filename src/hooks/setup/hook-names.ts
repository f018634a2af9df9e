import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { Database } from '../../platform/database/database.js';
import { NamesIds, type NameRow } from '../../platform/names/names.js';
import { Hook } from './hook.entity.js';

@Injectable()
export class HookNames {
  constructor(private readonly db: Database) {}

  @NamesIds('hk')
  async hooks(ids: string[]): Promise<NameRow[]> {
    const hooks = await this.db.repository(Hook).findBy({ id: In(ids) });
    return hooks.map(({ id, workspaceId, name, status }) => ({ id, workspaceId, name, gone: status === 'deleted' }));
  }
}
