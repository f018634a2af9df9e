import { ApiError } from '../platform/errors.js';
import { isPerson, type Principal } from '../platform/principal.js';
import { hasLossLimit } from '../trading/limits.js';
import { Account } from './account.entity.js';

/** Loss limits and the weekend's closing need a running terminal, and a removed account takes its limits along. */
export function refuseIfItDropsLimits(caller: Principal, { limits }: Account, change: 'terminal' | 'removal'): void {
  const drops =
    change === 'removal' ? limits !== null : hasLossLimit(limits) || limits?.flatten_before_weekend !== undefined;
  if (!drops || isPerson(caller)) return;
  throw new ApiError(
    'person_required',
    "This would put the account's limits out of action, so only a person may do it.",
  );
}
