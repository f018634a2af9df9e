import { TerminalFailure } from '../../protocol/failure.js';
import { cureFor, type Facts } from '../../wording/cures.js';
import { isDatabaseOutage } from '../database/database.js';
import { ApiError } from '../errors.js';
import { isId } from '../ids.js';
import type { Log } from '../log.js';

const RETRY = 'A trade may or may not have been stored. It is safe to retry it with the same idempotency key.';

export function tooSlow(): ApiError {
  return new ApiError('engine_timeout', `The call took too long. ${RETRY}`);
}

/** What the caller is told about an exception. An unexpected one's text goes to the log only. */
export function toRefusal(error: unknown, log: Log): ApiError {
  if (error instanceof ApiError) return error;
  if (error instanceof TerminalFailure) return new ApiError(error.code, error.message);
  if (isDatabaseOutage(error)) {
    log.warn({ err: error }, 'MySQL is away');
    return new ApiError('engine_unavailable', `The gateway cannot reach its database. ${RETRY}`);
  }
  log.error({ err: error }, 'A call failed');
  return new ApiError('internal_error', `The gateway failed; its log has the cause. ${RETRY}`);
}

/** A refusal's body with its problems and its cure. The facts are what the call named. */
export function detailedBody(
  { code, body, extra: { problems } }: ApiError,
  { account, hook, copier }: Record<string, unknown>,
): object {
  // An id that was not found is no fact, and must get the same answer whether or not another workspace has it.
  const isMissing = ['no_such_account', 'no_such_hook', 'no_such_copier'].includes(code);
  const named = {
    ...(isId('acc', account) && code !== 'no_such_follower' && { account }),
    ...(isId('hk', hook) && { hook }),
    ...(isId('cpr', copier) && { copier }),
  };
  const facts: Facts = isMissing ? {} : named;
  const cure = cureFor(code, facts);
  return { ...body, ...(problems && { problems }), ...(cure && { facts, cure }) };
}
