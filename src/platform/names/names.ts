import { Injectable, type OnModuleInit } from '@nestjs/common';
import { In } from 'typeorm';
import { prefixOf, type Name } from '../../wording/ids.js';
import { Database } from '../database/database.js';
import { extensionPoint, Extensions } from '../extensions.js';
import { FormerName } from './former-name.entity.js';

export interface NameRow extends FormerName {
  gone?: boolean;
}

/** Marks the method that names the ids with this prefix. What is in several workspaces has a row for each. */
export const NamesIds = extensionPoint<(ids: string[]) => Promise<NameRow[]>, string>('NamesIds');

/** What things are called, or were called when they were deleted. */
@Injectable()
export class Names implements OnModuleInit {
  private lookups = new Map<string, (ids: string[]) => Promise<NameRow[]>>();

  constructor(
    private readonly db: Database,
    private readonly extensions: Extensions,
  ) {}

  onModuleInit(): void {
    this.lookups = new Map(this.extensions.all(NamesIds).map(({ options, run }) => [options, run]));
  }

  /** By id. An id from outside these workspaces has no name, like one that never existed. */
  async of(workspaces: readonly string[] | 'all', given: readonly string[]): Promise<Map<string, Name>> {
    const ids = [...new Set(given)].filter((id) => this.lookups.has(prefixOf(id)));
    if (ids.length === 0) return new Map();
    const present = await Promise.all(
      [...this.lookups].flatMap(([prefix, lookUp]) => {
        const own = ids.filter((id) => prefixOf(id) === prefix);
        return own.length > 0 ? lookUp(own) : [];
      }),
    );
    const former = await this.db.repository(FormerName).findBy({ id: In(ids) });
    // A later row replaces an earlier one, so a member who was added back is not shown as gone.
    const rows: NameRow[] = [
      ...former.map(({ id, workspaceId, name }) => ({ id, workspaceId, name, gone: true })),
      ...present.flat(),
    ];
    return new Map(
      rows
        .filter(({ workspaceId }) => workspaces === 'all' || workspaces.includes(workspaceId))
        .map(({ id, name, gone = false }) => [id, { name, gone }]),
    );
  }
}
