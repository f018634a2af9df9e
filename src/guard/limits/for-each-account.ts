import type { Account } from '../../accounts/account.entity.js';
import { ApiError } from '../../platform/errors.js';
import { TerminalFailure } from '../../protocol/failure.js';

const MAX_REFUSALS_NAMED = 5;

export const isRefusal = (error: unknown) => error instanceof ApiError || error instanceof TerminalFailure;

/** Checks all accounts at once. If some of several are refused, one refusal names each of them and its reason. */
export async function forEachAccount<Result>(
  accounts: Account[],
  check: (account: Account) => Promise<Result>,
): Promise<Result[]> {
  const checks = accounts.map(check);
  const settled = await Promise.allSettled(checks);
  const refused = accounts.flatMap(({ id, name }, index) => {
    const outcome = settled[index];
    if (outcome?.status !== 'rejected') return [];
    if (accounts.length === 1 || !isRefusal(outcome.reason)) throw outcome.reason;
    return [{ account: id, name, error: outcome.reason.code, message: outcome.reason.message }];
  });
  const [first] = refused;
  if (!first) return Promise.all(checks);
  const reasons = refused
    .slice(0, MAX_REFUSALS_NAMED)
    .map(({ name, message }) => `${JSON.stringify(name)}: ${message}`);
  throw new ApiError(first.error, `No account was changed. ${reasons.join(' ')}`, { fields: { refused } });
}
