/** The ways in which a call to a host fails. On the wire: a JSON-RPC error with this code and `data.failure`. */
export const FAILURE_RPC_CODE = 1;

export const FAILURES = [
  'account_not_connected',
  'terminal_timeout',
  'terminal_error',
  'no_such_symbol',
  'no_price',
  'range_too_large',
  'bad_command',
  'engine_busy',
] as const;
type FailureCode = (typeof FAILURES)[number];

/** Its message reaches callers, so it is in our own words and holds no secret. */
export class TerminalFailure extends Error {
  constructor(
    readonly code: FailureCode,
    message: string,
  ) {
    super(message);
  }
}

/** For a `catch` in work that comes round again. The account's status shows a terminal that is away. */
export function unlessTerminalFailed(error: unknown): undefined {
  if (error instanceof TerminalFailure) return undefined;
  throw error;
}
