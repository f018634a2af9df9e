/** Every refusal's stable code, with its HTTP status. Clients act on the code; messages may change. */
export const ERROR_STATUS = {
  bad_request: 400,
  missing_api_key: 401,
  invalid_api_key: 401,
  invalid_signature: 401,
  signed_out: 401,
  wrong_password: 403,
  code_required: 403,
  wrong_code: 403,
  missing_scope: 403,
  owner_required: 403,
  person_required: 403,
  operator_required: 403,
  unbounded_required: 403,
  paper_only: 403,
  wallet_not_bound: 403,
  forbidden_origin: 403,
  forbidden_address: 403,
  no_such_route: 404,
  no_such_workspace: 404,
  no_such_user: 404,
  no_such_key: 404,
  no_such_link: 404,
  no_such_connection: 404,
  no_such_channel: 404,
  no_such_competition: 404,
  no_such_copier: 404,
  no_such_follower: 404,
  no_such_entry: 404,
  no_such_event: 404,
  no_such_host: 404,
  no_such_account: 404,
  no_such_lane: 404,
  no_managed_stops: 404,
  no_such_hook: 404,
  no_such_target: 404,
  no_such_alert: 404,
  no_such_symbol_map: 404,
  no_such_order: 404,
  no_such_position: 404,
  no_such_instruction: 404,
  no_such_request: 404,
  no_such_symbol: 404,
  no_such_trade: 404,
  no_such_note: 404,
  no_such_trigger: 404,
  method_not_allowed: 405,
  account_busy: 409,
  account_running: 409,
  already_exists: 409,
  cannot_trade: 409,
  copy_cycle: 409,
  group_fired: 409,
  host_in_use: 409,
  not_funded: 409,
  competition_full: 409,
  wrong_status: 409,
  too_many: 409,
  not_mt5: 409,
  unresolved_requests: 409,
  already_settled: 409,
  key_reused: 409,
  last_owner: 409,
  limits_changed: 409,
  not_paper: 409,
  not_resendable: 409,
  review_outdated: 409,
  url_unavailable: 409,
  symbol_busy: 409,
  plan_clash: 409,
  payload_too_large: 413,
  invalid_request: 422,
  range_too_large: 422,
  too_many_symbols: 422,
  limit_exceeded: 422,
  size_too_small: 422,
  size_too_large: 422,
  kill_switch_engaged: 423,
  entries_held: 423,
  upgrade_required: 426,
  rate_limited: 429,
  internal_error: 500,
  account_not_connected: 503,
  bad_command: 503,
  engine_busy: 503,
  engine_unavailable: 503,
  host_unreachable: 503,
  no_host: 503,
  no_price: 503,
  terminal_error: 503,
  engine_timeout: 504,
  terminal_timeout: 504,
} as const;
export type ErrorCode = keyof typeof ERROR_STATUS;

/** A refusal that the caller is meant to read. Its message says what to do next, in our own words. */
export class ApiError extends Error {
  readonly status: number;

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly extra: { fields?: object; problems?: Problem[]; retryAfterS?: number } = {},
  ) {
    super(message);
    this.status = ERROR_STATUS[code];
  }

  get body(): object {
    return { error: this.code, message: this.message, ...this.extra.fields };
  }
}

export function invalid(message: string): ApiError {
  return new ApiError('invalid_request', message);
}

/** What is wrong with one field of a call, so that a form can show it there. */
export interface Problem {
  /** Its path, such as `daily_loss.percent`. */
  field: string;
  /** The rest of a sentence that starts with the field's name, without its last full stop. */
  message: string;
}

export function fieldError(code: ErrorCode, field: string, message: string): ApiError {
  return new ApiError(code, `${field} ${message}.`, { problems: [{ field, message }] });
}

export function invalidField(field: string, message: string): ApiError {
  return fieldError('invalid_request', field, message);
}
