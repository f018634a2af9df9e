import { TerminalFailure } from '../../protocol/failure.js';
import { isDatabaseOutage } from '../database/database.js';
import { ApiError } from '../errors.js';
import type { Log } from '../log.js';

const RETRY = 'A trade may or may not have been stored: retry it with the same idempotency key, which is safe.';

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
