import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../platform/database/database.js';
import type { Actor } from '../platform/principal.js';

/** What other modules need from the tables of API keys and connections. */
@Injectable()
export class CredentialRepository {
  constructor(private readonly db: Database) {}

  /** The key's or the app's name. */
  async nameOf(id: string, manager = this.db.manager): Promise<string | undefined> {
    const [found] = await manager.query<{ name: string }[]>(
      'SELECT name FROM api_keys WHERE id = ? UNION SELECT app FROM connections WHERE id = ?',
      [id, id],
    );
    return found?.name;
  }

  /** Undefined for a key that does not expire, and for any other credential. */
  async expiryOf(id: string): Promise<Date | undefined> {
    const [key] = await this.db.query<{ at: Date | null }>('SELECT expires_at AS at FROM api_keys WHERE id = ?', [id]);
    return key?.at ?? undefined;
  }

  /** Makes the credential's other transactions wait until this one ends. */
  async lock(manager: EntityManager, { kind, id }: Actor): Promise<void> {
    await manager.query(
      `SELECT id FROM ${kind === 'connection' ? 'connections' : 'api_keys'} WHERE id = ? FOR UPDATE`,
      [id],
    );
  }

  async anyAppMayTrade(workspace: string): Promise<boolean> {
    const sql = `SELECT 1 FROM connection_grants WHERE workspace_id = ? AND JSON_CONTAINS(scopes, '"trade"') LIMIT 1`;
    return (await this.db.query(sql, [workspace])).length > 0;
  }
}
