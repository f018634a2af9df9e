import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { In } from 'typeorm';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { Config } from '../../platform/config.js';
import { Database } from '../../platform/database/database.js';
import { ApiError, invalid } from '../../platform/errors.js';
import { Extensions, type MethodOf } from '../../platform/extensions.js';
import { newId } from '../../platform/ids.js';
import { keepName } from '../../platform/names/former-name.entity.js';
import type { Budget, Principal } from '../../platform/principal.js';
import { sha256 } from '../../platform/secrets.js';
import { scopesNow } from '../access.dto.js';
import { Connection, ConnectionGrant } from '../access.entities.js';
import { membersOf } from '../members.js';
import {
  checkedGrant,
  FindsGrantableAccounts,
  grantsFrom,
  noteUse,
  storedBudget,
  toolsetsFrom,
  type GrantRow,
} from '../credentials.js';
import { AuthenticatesBearer } from '../extension-points.js';
import { Revocations } from '../revocations.js';
import { credentialLookup } from '../anonymous-calls.js';
import type { ConnectionView, ConsentView, ConsentDecision } from './connections.dto.js';
import { endIfEmpty } from './end-connection.js';
import { recordId } from './oauth-record.entity.js';
import { resourceOf } from './resource.js';

const TOKEN_FORMAT = /^[\w-]{43}$/;
const MAX_LISTED = 1000;

interface CurrentToken extends GrantRow {
  record: string;
  payload: string;
  id: string;
  user: string;
  app: string;
  toolsets: string | null;
  lastUsedAt: Date | null;
}

@Injectable()
export class ConnectionsService implements OnModuleInit {
  private findAccounts!: MethodOf<typeof FindsGrantableAccounts>;
  private readonly current = credentialLookup(
    (records) =>
      this.db.query<CurrentToken>(
        `SELECT t.id AS record, t.payload, c.id, c.user_id AS user, c.app, c.toolsets, c.last_used_at AS lastUsedAt,
           g.workspace_id AS workspace, g.scopes, g.accounts, g.paper_only AS paperOnly, g.budget, m.role
         FROM oauth_records t JOIN connections c ON c.id = t.grant_id JOIN connection_grants g ON g.connection_id = c.id
           JOIN memberships m ON m.workspace_id = g.workspace_id AND m.user_id = c.user_id
         WHERE t.id IN (?) AND t.expires_at > ? ORDER BY g.workspace_id`,
        [records, Clock.now()],
      ),
    ({ record }) => record,
  );

  constructor(
    private readonly extensions: Extensions,
    private readonly db: Database,
    private readonly audit: AuditService,
    @Inject(Config) private readonly config: Config,
    private readonly revocations: Revocations,
  ) {}

  onModuleInit(): void {
    this.findAccounts = this.extensions.one(FindsGrantableAccounts);
  }

  /** Read from MySQL on every call, so that a demotion, removal or revocation holds at once on every node. */
  @AuthenticatesBearer(TOKEN_FORMAT)
  async authenticate(token: string): Promise<Principal> {
    const rows = await this.current(recordId('AccessToken', token));
    const [first] = rows;
    if (!first || (JSON.parse(first.payload) as { aud?: string }).aud !== resourceOf(this.config)) {
      throw new ApiError('invalid_api_key', 'The access token is unknown, expired, revoked, or for another address.');
    }
    noteUse(this.db, 'connections', first);
    return {
      kind: 'connection',
      id: first.id,
      user: first.user,
      operator: false,
      lastingId: sha256(`${first.user} ${first.app}`),
      ...grantsFrom(rows),
      ...toolsetsFrom(first),
    };
  }

  /** Returns its id. */
  async create(
    person: Principal,
    { app, redirect_host, scopes: offered }: ConsentView,
    { grants: asked, toolsets }: Omit<ConsentDecision, 'consent'>,
  ): Promise<string> {
    const [id, userId] = [newId('con'), person.id];
    const grants = new Map<string, ConnectionGrant>();
    for (const { workspace, ...wanted } of asked) {
      const role = person.grants.find((own) => own.workspace === workspace && !own.accounts)?.role;
      if (!role || grants.has(workspace)) throw invalid('grants must name workspaces of yours, each once.');
      const given = await checkedGrant(this.findAccounts, wanted, { workspace, role, offered });
      grants.set(workspace, { connectionId: id, workspaceId: workspace, userId, ...given });
    }
    await this.db.transaction(async (manager) => {
      await manager.insert(Connection, {
        id,
        userId,
        app,
        redirectHost: redirect_host,
        toolsets,
        createdAt: Clock.now(),
      });
      await manager.insert(ConnectionGrant, [...grants.values()]);
      for (const { workspaceId: workspace, scopes, accounts, paperOnly, budget } of grants.values()) {
        const details = { app, redirect_host, scopes, accounts, paperOnly, budget, toolsets };
        await this.audit.record(person, { action: 'connection.create', workspace, subject: id, details }, manager);
        // Kept now, since a grant can be taken away in many ways and an app's name never changes.
        await keepName(manager, { id, workspaceId: workspace, name: app });
      }
    });
    return id;
  }

  /** Everyone's for an owner or an admin. A member sees their own. */
  async list(person: Principal, workspaceId: string, connectionId?: string): Promise<ConnectionView[]> {
    const seesAll = person.grants.some(
      ({ workspace, scopes }) => workspace === workspaceId && scopes.includes('manage'),
    );
    const where = { workspaceId, ...(!seesAll && { userId: person.id }), ...(connectionId && { connectionId }) };
    const grants = await this.db
      .repository(ConnectionGrant)
      .find({ where, order: { connectionId: 'DESC' }, take: MAX_LISTED });
    const connections = await this.db
      .repository(Connection)
      .findBy({ id: In(grants.map((grant) => grant.connectionId)) });
    const members = await membersOf(this.db.manager, workspaceId);
    return grants.flatMap(({ connectionId: id, userId, scopes, accounts, paperOnly, budget }) => {
      const holder = members.find(({ user }) => user === userId);
      return connections
        .filter((connection) => connection.id === id)
        .map(({ app, redirectHost, toolsets, createdAt, lastUsedAt }) => ({
          id,
          workspace: workspaceId,
          app,
          redirect_host: redirectHost,
          scopes,
          accounts,
          budget,
          paper_only: paperOnly,
          toolsets,
          email: holder?.email ?? '',
          scopes_now: scopesNow(scopes, holder?.role ?? null),
          created_at: createdAt.toISOString(),
          last_used_at: lastUsedAt?.toISOString() ?? null,
        }));
    });
  }

  async get(person: Principal, workspace: string, id: string): Promise<ConnectionView> {
    const [found] = await this.list(person, workspace, id);
    if (found) return found;
    throw new ApiError('no_such_connection', 'You have no such app in this workspace.');
  }

  async setBudget(person: Principal, workspace: string, id: string, asked: Budget): Promise<ConnectionView> {
    const view = await this.get(person, workspace, id);
    const budget = storedBudget(asked);
    await this.audit.commit(
      person,
      { action: 'connection.budget', workspace, subject: id, details: { budget } },
      (manager) => manager.update(ConnectionGrant, { connectionId: id, workspaceId: workspace }, { budget }),
    );
    await this.revocations.enforce();
    return { ...view, budget };
  }

  /** Whoever consented ends it everywhere. Anyone else shuts it out of this workspace. */
  async revoke(person: Principal, workspace: string, id: string): Promise<ConnectionView> {
    const view = await this.get(person, workspace, id);
    await this.audit.commit(person, { action: 'connection.revoke', workspace, subject: id }, async (manager) => {
      await manager.delete(ConnectionGrant, { connectionId: id, workspaceId: workspace });
      await manager.delete(ConnectionGrant, { connectionId: id, userId: person.id });
      await endIfEmpty(manager, id);
    });
    await this.revocations.enforce();
    return view;
  }
}
