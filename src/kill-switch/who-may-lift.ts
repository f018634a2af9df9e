import type { Account } from '../accounts/account.entity.js';
import { ApiError } from '../platform/errors.js';
import { grantOn, isPerson, type Principal } from '../platform/principal.js';

export function refusalToLift(caller: Principal, account: Account): ApiError | undefined {
  const { killSince, killBy, killLock } = account;
  if (isPerson(caller)) return undefined;
  if (killLock) {
    const locker = killLock === 'person' ? 'a person' : 'a loss limit';
    return new ApiError('person_required', `The kill switch was locked by ${locker}, so only a person can lift it.`);
  }
  // Lifting lets every hook and program open positions again, and no budget binds those.
  if (!killSince || killBy === caller.id || !grantOn(caller, account)?.budget) return undefined;
  return new ApiError(
    'unbounded_required',
    'Someone else engaged the kill switch, so a credential with a budget may not lift it. Ask a person to do it in the dashboard.',
  );
}
