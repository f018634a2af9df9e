import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/database.js';
import { ApiError, invalidField } from '../../platform/errors.js';
import type { Principal } from '../../platform/principal.js';
import { User } from '../access.entities.js';
import { hashPassword, isPassword } from './passwords.js';
import type { Credentials } from './people.dto.js';
import { SecondFactor } from './second-factor.js';
import { SessionsService } from './sessions.service.js';
import { SignInThrottle } from './sign-in-throttle.js';
import { SignInLog } from './sign-in-log.js';

/** Where a person proves who they are. Every check of a password is throttled. */
@Injectable()
export class SignInService {
  constructor(
    private readonly db: Database,
    private readonly signInLog: SignInLog,
    private readonly throttle: SignInThrottle,
    private readonly secondFactor: SecondFactor,
    private readonly sessions: SessionsService,
  ) {}

  async recognise({ email, password, code }: Credentials, address: string): Promise<User> {
    const { user, owed } = await this.throttle.attempt(email, address, async () => {
      const found = await this.db.repository(User).findOneBy({ email });
      try {
        if (!(await isPassword(password, found?.passwordHash)) || !found) {
          throw new ApiError('wrong_password', 'The e-mail address or the password is wrong.');
        }
        // Being asked for the code is no failed try.
        if (code !== undefined) await this.secondFactor.demand(found, code);
        return { user: found, owed: code === undefined };
      } catch (error) {
        // What was typed for an address that nobody has is not stored: it may be a password.
        if (found) this.signInLog.noteFailure(found.id, address, error);
        throw error;
      }
    });
    if (owed) await this.secondFactor.demand(user, undefined);
    return user;
  }

  userOf(caller: Principal): Promise<User> {
    return this.db.repository(User).findOneByOrFail({ id: caller.id });
  }

  /** Asks for the password again before an action that an unattended browser must not allow. The CLI is exempt. */
  async confirm(caller: Principal, password: string | undefined): Promise<void> {
    if (caller.kind === 'cli') return;
    if (password === undefined) throw invalidField('password', 'is required: the one that you sign in with');
    const user = await this.userOf(caller);
    await this.throttle.attempt(user.email, caller.id, async () => {
      if (!(await isPassword(password, user.passwordHash)))
        throw new ApiError('wrong_password', 'The password is wrong.');
    });
  }

  /** Signs the person out everywhere else. */
  async changePassword(caller: Principal, current: string, next: string): Promise<void> {
    await this.confirm(caller, current);
    const passwordHash = await hashPassword(next);
    await this.signInLog.commit(caller, { action: 'person.password', subject: caller.id }, async (manager) => {
      await manager.update(User, { id: caller.id }, { passwordHash });
      await this.sessions.endAll(manager, caller.id, caller.session);
    });
  }
}
