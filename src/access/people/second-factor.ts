import { Injectable } from '@nestjs/common';
import { generateSecret, generateURI, verify } from 'otplib';
import { IsNull, LessThan, Or } from 'typeorm';
import { Clock } from '../../clock/clock.js';
import { Database } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import type { Actor } from '../../platform/principal.js';
import { Secrets } from '../../platform/secrets.js';
import { User } from '../access.entities.js';
import { SignInLog } from './sign-in-log.js';

/** One step either way, for a phone's clock and a person's typing. */
const TOLERANCE_S = 30;

/** The six-digit codes of an authenticator app (TOTP). */
@Injectable()
export class SecondFactor {
  constructor(
    private readonly db: Database,
    private readonly secrets: Secrets,
    private readonly signInLog: SignInLog,
  ) {}

  /** Makes a new secret. Codes are not asked for until `turnOn` has shown that the app has it. */
  async offer({ id, email }: User): Promise<{ secret: string; uri: string }> {
    const secret = generateSecret();
    const sealedTotp = this.secrets.seal(secret, id);
    const { affected } = await this.db.repository(User).update({ id, totpSince: IsNull() }, { sealedTotp });
    if (!affected) throw new ApiError('already_exists', 'Codes are on already. Turn them off first.');
    return { secret, uri: generateURI({ issuer: 'Fillgate', label: email, secret }) };
  }

  async turnOn(actor: Actor, user: User, code: string): Promise<void> {
    await this.spend(user, code);
    await this.signInLog.commit(actor, { action: 'person.totp_on', subject: user.id }, (manager) =>
      manager.update(User, { id: user.id }, { totpSince: Clock.now(), sealedTotp: user.sealedTotp }),
    );
  }

  async turnOff(actor: Actor, { id }: User): Promise<void> {
    await this.signInLog.commit(actor, { action: 'person.totp_off', subject: id }, (manager) =>
      manager.update(User, { id }, { totpSince: null, sealedTotp: null, totpStep: null }),
    );
  }

  /** Throws unless the person has codes turned off, or gives a valid code that has not been used. */
  async demand(user: User, code: string | undefined): Promise<void> {
    if (user.totpSince === null) return;
    if (code === undefined) throw new ApiError('code_required', 'Enter the code from your authenticator app.');
    await this.spend(user, code);
  }

  /** A code works once, even for two calls at a time: someone may have watched it being typed. */
  private async spend({ id, sealedTotp }: User, token: string): Promise<void> {
    const secret = sealedTotp && this.secrets.open(sealedTotp, id);
    const epoch = Math.floor(Clock.nowMs() / 1000);
    const match = secret ? await verify({ secret, token, epoch, epochTolerance: TOLERANCE_S }) : undefined;
    if (match && 'timeStep' in match && typeof match.timeStep === 'number') {
      const unspent = { id, totpStep: Or(IsNull(), LessThan(match.timeStep)) };
      if ((await this.db.repository(User).update(unspent, { totpStep: match.timeStep })).affected) return;
    }
    throw new ApiError('wrong_code', "The code is wrong or was used already. Try the app's next one.");
  }
}
