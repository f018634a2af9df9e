/** What it means when a call to the sidecar gives no value. Pure. */
import { z } from 'zod';
import { TerminalFailure } from '../../protocol/failure.js';
import type { SendReply } from '../terminal.js';

/** The codes of `last_error()` that we act on. */
export const LAST_ERROR = {
  INVALID_PARAMS: -2,
  NOT_FOUND: -4,
  INVALID_VERSION: -5,
  AUTH_FAILED: -6,
  UNSUPPORTED: -7,
  AUTO_TRADING_DISABLED: -8,
  /** This and all below it: the link between the package and the terminal failed. */
  INTERNAL_FAIL: -10_000,
} as const;

export const CallFailure = z.object({
  /**
   * `none`: the package returned None or False, and `code` is its last error. `bad_value` and `not_ready`: the sidecar
   * did not make the call. `exception`: something was raised. `lost`: the sidecar ended before it answered.
   */
  kind: z.enum(['none', 'bad_value', 'not_ready', 'exception', 'lost']),
  code: z.int(),
  text: z.string(),
});
export type CallFailure = z.infer<typeof CallFailure>;

/**
 * A send counts as refused only if the failure proves that nothing left the terminal. Otherwise its outcome is unknown.
 */
export function sendReplyFor({ kind, code }: CallFailure): SendReply {
  if (kind === 'bad_value') return { kind: 'refused', reason: 'bad_command' };
  if (kind === 'not_ready') return { kind: 'refused', reason: 'account_not_connected' };
  if (kind !== 'none') return { kind: 'silent' };
  switch (code) {
    case LAST_ERROR.INVALID_PARAMS:
      return { kind: 'refused', reason: 'bad_command' };
    case LAST_ERROR.AUTO_TRADING_DISABLED:
      return { kind: 'refused', reason: 'trading_disabled' };
    case LAST_ERROR.AUTH_FAILED:
      return { kind: 'refused', reason: 'account_not_connected' };
    case LAST_ERROR.INVALID_VERSION:
    case LAST_ERROR.UNSUPPORTED:
      return { kind: 'refused', reason: 'terminal_error' };
    default:
      return { kind: 'silent' };
  }
}

/** Whether the terminal itself answered with an error, as opposed to the call not getting through. */
export function isTerminalsAnswer({ kind, code }: CallFailure): boolean {
  return kind === 'none' && code > LAST_ERROR.INTERNAL_FAIL;
}

/** Callers see the message, so the package's own text stays out of it. */
export function readFailure({ kind, code }: CallFailure): TerminalFailure {
  if (kind === 'not_ready') {
    return new TerminalFailure('account_not_connected', 'The terminal is not connected to this account.');
  }
  if (kind === 'lost') return new TerminalFailure('terminal_timeout', 'The terminal did not answer.');
  if (kind === 'bad_value' || code === LAST_ERROR.INVALID_PARAMS) {
    return new TerminalFailure('bad_command', 'The terminal refused one of the values.');
  }
  const why = kind === 'none' ? ` (MT5 error ${code})` : '';
  return new TerminalFailure('terminal_error', `The terminal failed to read${why}.`);
}
