import { Injectable, type OnModuleInit } from '@nestjs/common';
import { IsNull, LessThan, type EntityManager } from 'typeorm';
import { Clock } from '../clock/clock.js';
import { OldRows } from '../platform/database/old-rows.js';
import { Database } from '../platform/database/database.js';
import { extensionPoint, Extensions, type MethodOf } from '../platform/extensions.js';
import { firstIdAt, newId } from '../platform/ids.js';
import { KeyedTasks } from '../platform/keyed-tasks.js';
import type { Actor } from '../platform/principal.js';
import { AuditEntry } from './audit-entry.entity.js';

interface AuditedChange {
  action: string;
  workspace: string | null;
  subject: string | null;
  details?: object;
}

/**
 * Lets a module show its own records as entries of the audit log, so that they need not be written twice. The method
 * returns up to `count` entries of the workspace with ids below `before`, the newest first.
 */
export const AuditSource =
  extensionPoint<(workspace: string, before: string | undefined, count: number) => Promise<AuditEntry[]>>(
    'AuditSource',
  );

@Injectable()
export class AuditService implements OnModuleInit {
  private sources: MethodOf<typeof AuditSource>[] = [];
  private readonly oldRows: OldRows;

  constructor(
    private readonly db: Database,
    private readonly extensions: Extensions,
    keyedTasks: KeyedTasks,
  ) {
    this.oldRows = new OldRows('audit_entries', db, keyedTasks);
  }

  onModuleInit(): void {
    this.sources = this.extensions.all(AuditSource).map(({ run }) => run);
  }

  /** Makes a change and records it in one transaction, so that neither exists without the other. */
  commit<Result>(
    actor: Actor,
    change: AuditedChange,
    make: (manager: EntityManager) => Promise<Result>,
  ): Promise<Result> {
    return this.db.transaction(async (manager) => {
      const result = await make(manager);
      await manager.insert(AuditEntry, entryFor(actor, change));
      return result;
    });
  }

  /** Records what changes no row, such as a refusal. With a `manager`, it records a change inside that transaction. */
  async record(actor: Actor, change: AuditedChange, manager = this.db.manager): Promise<void> {
    await manager.insert(AuditEntry, entryFor(actor, change));
  }

  /** Stores the entries of an `AuditSource` that is about to delete their records. Safe to repeat. */
  keep(manager: EntityManager, entries: readonly AuditEntry[]): Promise<void> {
    return this.db.table(AuditEntry).insertAll(entries, manager, 'skip_duplicates');
  }

  deleteOlderThan(cutoff: Date): Promise<void> {
    return this.oldRows.offer(firstIdAt('aud', cutoff), (ids) => this.db.repository(AuditEntry).delete(ids));
  }

  /** The log's own entries, of all workspaces and of the instance. */
  everywhere(before: string | undefined, take: number): Promise<AuditEntry[]> {
    return this.db
      .repository(AuditEntry)
      .find({ where: before ? { id: LessThan(before) } : {}, order: { id: 'DESC' }, take });
  }

  async newestFirst(workspace: string | null, before: string | undefined, count: number): Promise<AuditEntry[]> {
    // The sources are read before the table, so that a record which is being moved into the table is found twice rather
    // than missed.
    const included = workspace ? await Promise.all(this.sources.map((read) => read(workspace, before, count))) : [];
    const own = await this.db.repository(AuditEntry).find({
      where: { workspaceId: workspace ?? IsNull(), ...(before && { id: LessThan(before) }) },
      order: { id: 'DESC' },
      take: count,
    });
    const byId = new Map([...included.flat(), ...own].map((entry) => [entry.id, entry]));
    return [...byId.values()].sort((a, b) => (a.id < b.id ? 1 : -1)).slice(0, count);
  }
}

function entryFor(actor: Actor, { action, workspace, subject, details = {} }: AuditedChange): AuditEntry {
  return {
    id: newId('aud'),
    workspaceId: workspace,
    actorKind: actor.kind,
    actorId: actor.id,
    action,
    subject,
    details,
    createdAt: Clock.now(),
  };
}
