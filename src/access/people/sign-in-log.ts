import { Inject, Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { AuditService, type AuditedChange } from '../../audit/audit.service.js';
import type { FailedSignIn } from '../../audit/sentences/sign-ins.js';
import { AttemptLimit } from '../../platform/attempt-limit.js';
import { ApiError } from '../../platform/errors.js';
import { Log } from '../../platform/log.js';
import type { Actor } from '../../platform/principal.js';
import { RedisConnections } from '../../platform/redis.js';
import { Membership } from '../access.entities.js';

const DAY_S = 86_400;
/** For each person. Passwords and codes are counted apart, so that a stranger's guesses cannot hide a wrong code. */
const MAX_FAILURES_RECORDED_A_DAY = 10;

const WRONG: Partial<Record<ApiError['code'], FailedSignIn['wrong']>> = {
  wrong_password: 'password',
  wrong_code: 'code',
};

type Change = Omit<AuditedChange, 'workspace'> & { subject: string };

/** Records a person's sign-ins, passwords and codes: for the instance, and for each workspace that they open. */
@Injectable()
export class SignInLog {
  private readonly failures: AttemptLimit;

  constructor(
    private readonly audit: AuditService,
    @Inject(Log) private readonly log: Log,
    redis: RedisConnections,
  ) {
    this.failures = new AttemptLimit(redis, 'sign-in:recorded', MAX_FAILURES_RECORDED_A_DAY, DAY_S, 'failed tries');
  }

  /** As `AuditService.commit`. The change's subject is the person. */
  commit<Result>(actor: Actor, change: Change, make: (manager: EntityManager) => Promise<Result>): Promise<Result> {
    return this.audit.commit(actor, { ...change, workspace: null }, async (manager) => {
      const result = await make(manager);
      for (const { workspaceId } of await manager.findBy(Membership, { userId: change.subject }))
        await this.audit.record(actor, { ...change, workspace: workspaceId }, manager);
      return result;
    });
  }

  /** The answer does not wait for this, or its delay would tell who has an account. */
  noteFailure(userId: string, address: string, error: unknown): void {
    const wrong = error instanceof ApiError && WRONG[error.code];
    if (!wrong) return;
    this.recordFailure(userId, address, wrong).catch((err: unknown) => {
      const isOverBound = err instanceof ApiError && err.code === 'rate_limited';
      if (!isOverBound) this.log.warn({ err }, 'A failed sign-in could not be recorded');
    });
  }

  private async recordFailure(userId: string, address: string, wrong: FailedSignIn['wrong']): Promise<void> {
    const details: FailedSignIn = { wrong, last: (await this.failures.take(`${userId} ${wrong}`)) === 0 };
    const change = { action: 'person.sign_in_failed', subject: userId, details } as const;
    await this.commit({ kind: 'visitor', id: address }, change, () => Promise.resolve());
  }
}
