import { Injectable } from '@nestjs/common';
import { MoreThan, type EntityManager } from 'typeorm';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { Database, isDuplicate } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import { newId } from '../../platform/ids.js';
import type { WorkspaceRole } from '../../platform/principal.js';
import { validate } from '../../platform/api/validate.js';
import { sha256 } from '../../platform/secrets.js';
import { Membership, User, Workspace } from '../access.entities.js';
import { membersOf } from '../members.js';
import { isFirstRun } from './first-run.js';
import { isOpen } from './open-invitations.js';
import { hashPassword } from './passwords.js';
import { FirstPassword, type LinkUse, type LinkView } from './people.dto.js';
import { OneTimeLink } from './people.entities.js';
import { SecondFactor } from './second-factor.js';
import { SessionsService } from './sessions.service.js';
import { SignInService } from './sign-in.service.js';
import { SignInThrottle } from './sign-in-throttle.js';
import { SignInLog } from './sign-in-log.js';

function deadLink(): ApiError {
  return new ApiError('no_such_link', 'This link was used, replaced or withdrawn, or has expired. Ask for a new one.');
}

/** What happens when someone opens a one-time link. */
@Injectable()
export class LinkRedemptionService {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly signInLog: SignInLog,
    private readonly signIn: SignInService,
    private readonly sessions: SessionsService,
    private readonly secondFactor: SecondFactor,
    private readonly throttle: SignInThrottle,
  ) {}

  async describe(token: string): Promise<LinkView> {
    const { link, user } = await this.find(token);
    const workspace = link.workspaceId && (await this.db.repository(Workspace).findOneBy({ id: link.workspaceId }));
    return {
      purpose: link.workspaceId ? (user ? 'join' : 'sign_up') : isFirstRun(user) ? 'first_run' : 'set_password',
      email: link.email,
      workspace: workspace ? workspace.name : null,
      role: link.role,
    };
  }

  /** Returns the id of the person who is now signed in. */
  async use(given: LinkUse, address: string): Promise<string> {
    const { link, user } = await this.find(given.token);
    try {
      if (link.workspaceId && link.role)
        return await this.join(link, link.workspaceId, link.role, user, given, address);
      if (!user) throw deadLink();
      return await this.setPassword(link, user, given, address);
    } catch (error) {
      if (!isDuplicate(error)) throw error;
      throw new ApiError('already_exists', 'Someone with this e-mail address is here already. Sign in instead.');
    }
  }

  /** Whoever invites has seen the link, so it never sets the password of a person who exists. */
  private async join(
    link: OneTimeLink,
    workspace: string,
    role: WorkspaceRole,
    known: User | null,
    { password, code }: LinkUse,
    address: string,
  ): Promise<string> {
    const { email } = link;
    const id = known ? (await this.signIn.recognise({ email, password, code }, address)).id : newId('usr');
    const passwordHash = known ? undefined : await newPasswordHash(password);
    const change = { action: 'member.join', workspace, subject: workspace, details: { email, role } } as const;
    await this.audit.commit({ kind: 'person', id }, change, async (manager) => {
      await spend(manager, link);
      const createdAt = Clock.now();
      if (passwordHash) await manager.insert(User, { id, email, passwordHash, createdAt });
      await manager.insert(Membership, { workspaceId: workspace, userId: id, role, createdAt });
    });
    return id;
  }

  private async setPassword(link: OneTimeLink, user: User, given: LinkUse, address: string): Promise<string> {
    const { id } = user;
    const passwordHash = await newPasswordHash(given.password);
    await this.throttle
      .attempt(user.email, address, () => this.secondFactor.demand(user, given.code))
      .catch((error: unknown) => {
        this.signInLog.noteFailure(id, address, error);
        throw error;
      });
    const email = (isFirstRun(user) && given.email) || user.email;
    const change = { action: 'person.password', subject: id, details: { by_link: true } } as const;
    await this.signInLog.commit({ kind: 'person', id }, change, async (manager) => {
      await spend(manager, link);
      await manager.update(User, { id }, { email, passwordHash });
      await this.sessions.endAll(manager, id);
    });
    return id;
  }

  private async find(token: string): Promise<{ link: OneTimeLink; user: User | null }> {
    const current = { hash: sha256(token), expiresAt: MoreThan(Clock.now()) };
    const link = await this.db.repository(OneTimeLink).findOneBy(current);
    if (!link) throw deadLink();
    if (link.workspaceId && !isOpen(link, await membersOf(this.db.manager, link.workspaceId))) throw deadLink();
    return { link, user: await this.db.repository(User).findOneBy({ email: link.email }) };
  }
}

function newPasswordHash(password: string): Promise<string> {
  return hashPassword(validate(FirstPassword, { password }).password);
}

/** Of two who use a link at once, one gets through. */
async function spend(manager: EntityManager, { id }: OneTimeLink): Promise<void> {
  if (!(await manager.delete(OneTimeLink, { id })).affected) throw deadLink();
}
