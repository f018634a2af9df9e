import { Injectable, type OnModuleInit } from '@nestjs/common';
import { And, In, IsNull, LessThan, Not, type EntityManager, type FindOptionsWhere } from 'typeorm';
import { Clock } from '../clock/clock.js';
import { OldRows } from '../platform/database/old-rows.js';
import { Database } from '../platform/database/database.js';
import { extensionPoint, Extensions, type MethodOf } from '../platform/extensions.js';
import { firstIdAt, newId } from '../platform/ids.js';
import { KeyedTasks } from '../platform/keyed-tasks.js';
import type { Actor } from '../platform/principal.js';
import { AuditEntry } from './audit-entry.entity.js';
import { actionsOf, type AuditAction, type AuditTopic } from './sentences/actions.js';

export interface AuditedChange {
  action: AuditAction;
  workspace: string | null;
  subject: string | null;
  details?: object;
}

export interface AuditFilter {
  /** Only entries with ids below this. */
  before?: string;
  topic?: AuditTopic;
  actor?: string;
  /** For a program: sign-ins tell where people are, which no key or app needs to know. */
  withoutSignIns?: boolean;
}

/**
 * Lets a module show its own records as entries of the audit log, so that they need not be written twice. The method
 * returns up to `count` of the workspace's entries that pass the filter, the newest first.
 */
export const AuditSource =
  extensionPoint<(workspace: string, filter: AuditFilter, count: number) => Promise<AuditEntry[]>>('AuditSource');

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
  everywhere(filter: AuditFilter, take: number): Promise<AuditEntry[]> {
    const asked = whereOf(filter);
    // A sign-in is stored for the instance, and again for each of the person's workspaces.
    const signIns = actionsOf('sign_ins');
    const where = [
      { ...asked, workspaceId: IsNull() },
      ...(filter.topic === 'sign_ins' ? [] : [{ action: Not(In(signIns)), ...asked }]),
    ];
    return this.db.repository(AuditEntry).find({ where, order: { id: 'DESC' }, take });
  }

  async newestFirst(workspace: string, filter: AuditFilter, count: number): Promise<AuditEntry[]> {
    // The sources are read before the table, so that a record which is being moved into the table is found twice rather
    // than missed.
    const included = await Promise.all(this.sources.map((read) => read(workspace, filter, count)));
    const own = await this.db
      .repository(AuditEntry)
      .find({ where: { ...whereOf(filter), workspaceId: workspace }, order: { id: 'DESC' }, take: count });
    const byId = new Map([...included.flat(), ...own].map((entry) => [entry.id, entry]));
    return [...byId.values()].sort((a, b) => (a.id < b.id ? 1 : -1)).slice(0, count);
  }
}

function whereOf({ before, topic, actor, withoutSignIns }: AuditFilter): FindOptionsWhere<AuditEntry> {
  const actions = [
    ...(topic ? [In(actionsOf(topic))] : []),
    ...(withoutSignIns ? [Not(In(actionsOf('sign_ins')))] : []),
  ];
  return {
    ...(before && { id: LessThan(before) }),
    ...(actions.length > 0 && { action: And(...actions) }),
    ...(actor && { actorId: actor }),
  };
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
