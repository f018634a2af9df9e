import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { Database } from '../platform/database/database.js';
import { INSTANCE } from '../platform/names/former-name.entity.js';
import { NamesIds, type NameRow } from '../platform/names/names.js';
import { ApiKey, OperatorKey, Workspace } from './access.entities.js';

@Injectable()
export class AccessNames {
  constructor(private readonly db: Database) {}

  @NamesIds('usr')
  people(ids: string[]): Promise<NameRow[]> {
    return this.db.query(
      `SELECT u.id, m.workspace_id AS workspaceId, u.email AS name FROM users u JOIN memberships m ON m.user_id = u.id
       WHERE u.id IN (?)`,
      [ids],
    );
  }

  @NamesIds('con')
  apps(ids: string[]): Promise<NameRow[]> {
    return this.db.query(
      `SELECT c.id, g.workspace_id AS workspaceId, c.app AS name FROM connections c
       JOIN connection_grants g ON g.connection_id = c.id WHERE c.id IN (?)`,
      [ids],
    );
  }

  @NamesIds('key')
  async keys(ids: string[]): Promise<NameRow[]> {
    const keys = await this.db.repository(ApiKey).findBy({ id: In(ids) });
    return keys.map(({ id, workspaceId, name, revokedAt }) => ({ id, workspaceId, name, gone: revokedAt !== null }));
  }

  @NamesIds('opk')
  async operatorKeys(ids: string[]): Promise<NameRow[]> {
    const keys = await this.db.repository(OperatorKey).findBy({ id: In(ids) });
    return keys.map(({ id, name, revokedAt }) => ({ id, workspaceId: INSTANCE, name, gone: revokedAt !== null }));
  }

  @NamesIds('ws')
  async workspaces(ids: string[]): Promise<NameRow[]> {
    const workspaces = await this.db.repository(Workspace).findBy({ id: In(ids) });
    return workspaces.map(({ id, name }) => ({ id, workspaceId: id, name }));
  }
}
