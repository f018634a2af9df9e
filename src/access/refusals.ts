/** The errors for a caller who may not make a call. */
import { ApiError } from '../platform/errors.js';
import type { Principal } from '../platform/principal.js';

export function paperOnlyRefusal(): ApiError {
  return new ApiError(
    'paper_only',
    'This credential is for paper accounts only, and this call reaches an MT5 account. A person can make a key for ' +
      'that account in the dashboard, under Settings, API keys, or with ' +
      '`fillgate keys create --name NAME --scopes read,trade --accounts ACCOUNT`.',
  );
}

/** `lacks` is a scope, what the endpoint's `only` asks for, or `mt5` for a caller that is kept to paper accounts. */
export function refusalFor({ kind }: Principal, endpoint: string, lacks: string): ApiError {
  if (lacks === 'mt5') return paperOnlyRefusal();
  if (lacks === 'person') {
    const message = `Only a person may call ${endpoint}, in the dashboard or with the fillgate command.`;
    return new ApiError('person_required', message);
  }
  if (lacks === 'operator') {
    const deed = kind === 'person' ? 'do this' : `call ${endpoint}`;
    return new ApiError('operator_required', `Only the instance's operator may ${deed}.`);
  }
  if (lacks === 'unbounded') {
    const message = `This credential is limited to some accounts or has a budget, so it may not call ${endpoint}. Ask a person to do it in the dashboard.`;
    return new ApiError('unbounded_required', message);
  }
  return new ApiError(
    'missing_scope',
    kind === 'person'
      ? 'A member can only read. Ask an owner for another role.'
      : `This credential lacks the '${lacks}' scope that ${endpoint} needs. Ask the owner for one that has it.`,
  );
}
