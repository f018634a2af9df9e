import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Not, type EntityManager } from 'typeorm';
import { Clock } from '../../clock/clock.js';
import { Database } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import { newId } from '../../platform/ids.js';
import { ROLE_SCOPES, type Principal, type WorkspaceRole } from '../../platform/principal.js';
import { sha256 } from '../../platform/secrets.js';
import { credentialLookup } from '../anonymous-calls.js';
import { Session } from './people.entities.js';
import { SESSION_LIFETIME_S } from './session-cookie.js';
import { SignInLog } from './sign-in-log.js';

const MAX_SESSIONS_OF_A_PERSON = 20;

interface SessionRow {
  hash: string;
  session: string;
  user: string;
  operatorSince: Date | null;
  workspace: string | null;
  role: WorkspaceRole | null;
}

@Injectable()
export class SessionsService {
  private readonly sessions = credentialLookup(
    (hashes) =>
      this.db.query<SessionRow>(
        `SELECT s.hash, s.id AS session, u.id AS user, u.operator_since AS operatorSince, m.workspace_id AS workspace, m.role
         FROM sessions s JOIN users u ON u.id = s.user_id LEFT JOIN memberships m ON m.user_id = u.id
         WHERE s.hash IN (?) AND s.expires_at > ? ORDER BY m.workspace_id`,
        [hashes, Clock.now()],
      ),
    ({ hash }) => hash,
  );

  constructor(
    private readonly db: Database,
    private readonly signInLog: SignInLog,
  ) {}

  /** Read from MySQL on every call, so that a sign-out or a change of role holds at once on every node. */
  async authenticate(secret: string): Promise<Principal> {
    const sessions = await this.sessions(sha256(secret));
    const [first] = sessions;
    if (!first) throw new ApiError('signed_out', 'The session has ended. Sign in again.');
    const { user, session, operatorSince } = first;
    const grants = sessions.flatMap(({ workspace, role }) =>
      workspace && role ? [{ workspace, role, scopes: ROLE_SCOPES[role] }] : [],
    );
    return { kind: 'person', id: user, user, session, operator: operatorSince !== null, grants };
  }

  /** Returns the cookie's value, which is never stored. */
  async begin(userId: string, address: string): Promise<string> {
    const secret = randomBytes(32).toString('hex');
    const expiresAt = new Date(Clock.nowMs() + SESSION_LIFETIME_S * 1000);
    const change = { action: 'person.sign_in', subject: userId, details: { address } } as const;
    await this.signInLog.commit({ kind: 'person', id: userId }, change, async (manager) => {
      await manager.insert(Session, { id: newId('ses'), userId, hash: sha256(secret), expiresAt });
      const all = await manager.find(Session, { where: { userId }, order: { id: 'DESC' } });
      await manager.remove(all.slice(MAX_SESSIONS_OF_A_PERSON));
    });
    return secret;
  }

  async end(person: Principal): Promise<void> {
    const { id, session } = person;
    if (!session) return;
    await this.signInLog.commit(person, { action: 'person.sign_out', subject: id }, (manager) =>
      manager.delete(Session, { id: session }),
    );
  }

  async endAll(manager: EntityManager, userId: string, except?: string): Promise<void> {
    await manager.delete(Session, { userId, ...(except && { id: Not(except) }) });
  }
}
