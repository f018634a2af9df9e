import { Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { Database } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import type { Actor } from '../../platform/principal.js';
import { OperatorKey, User } from '../access.entities.js';
import { LinksService } from './links.service.js';
import { SecondFactor } from './second-factor.js';
import { SessionsService } from './sessions.service.js';
import { SignInLog } from './sign-in-log.js';

const MAX_USERS_LISTED = 10_000;

/** What only the command line can do to a person, since it amounts to becoming them. It has no routes. */
@Injectable()
export class UsersService {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly signInLog: SignInLog,
    private readonly links: LinksService,
    private readonly secondFactor: SecondFactor,
    private readonly sessions: SessionsService,
  ) {}

  /** The earliest first. */
  list(): Promise<User[]> {
    return this.db.repository(User).find({ order: { id: 'ASC' }, take: MAX_USERS_LISTED });
  }

  /** Signs them out everywhere, voids their password, and returns the path of a link that sets a new one. */
  async resetPassword(actor: Actor, email: string, { removeTotp = false } = {}): Promise<string> {
    const user = await this.named(email);
    if (removeTotp) await this.secondFactor.turnOff(actor, user);
    const passwordResetAt = user.passwordHash === null ? user.passwordResetAt : Clock.now();
    await this.signInLog.commit(actor, { action: 'person.password_reset', subject: user.id }, async (manager) => {
      await manager.update(User, { id: user.id }, { passwordHash: null, passwordResetAt });
      await this.sessions.endAll(manager, user.id);
    });
    return (await this.links.forPassword(actor, user)).path;
  }

  /** The path of a new link for the first operator, for as long as no operator can sign in. */
  async firstRunLink(actor: Actor): Promise<string | undefined> {
    const operators = (await this.list()).filter(({ operatorSince }) => operatorSince !== null);
    if (!operators[0] || operators.some(({ passwordHash }) => passwordHash !== null)) return undefined;
    return (await this.links.forPassword(actor, operators[0])).path;
  }

  async setOperator(actor: Actor, email: string, operator: boolean): Promise<void> {
    const { id } = await this.named(email);
    const change = { action: 'person.operator', workspace: null, subject: id, details: { operator } } as const;
    await this.audit.commit(actor, change, async (manager) => {
      await manager.update(User, { id }, { operatorSince: operator ? Clock.now() : null });
      if (!operator) await manager.update(OperatorKey, { userId: id, revokedAt: IsNull() }, { revokedAt: Clock.now() });
    });
  }

  private async named(email: string): Promise<User> {
    const user = await this.db.repository(User).findOneBy({ email: email.trim().toLowerCase() });
    if (!user)
      throw new ApiError('no_such_user', 'Nobody has this e-mail address. `fillgate users list` shows who is here.');
    return user;
  }
}
