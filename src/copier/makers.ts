/** Who may make a copier trade, and when one who did has lost that right. Pure. */
import { ApiError } from '../platform/errors.js';
import { grantOn, isBounded, tradesFreely, type Grant, type Principal } from '../platform/principal.js';

/** Throws unless the caller may make a copier trade more, or take its exits away. */
export function requireFreeTrader(caller: Principal, copier: { id: string; workspaceId: string }, deed: string): void {
  const grant = grantOn(caller, copier);
  if (tradesFreely(grant)) return;
  const advice = 'Ask a person to do it in the dashboard.';
  throw grant?.scopes.includes('trade')
    ? new ApiError('unbounded_required', `This credential has a budget, so it may not ${deed}. ${advice}`)
    : new ApiError('missing_scope', `This credential lacks the 'trade' scope, so it may not ${deed}. ${advice}`);
}

/** The command is not recorded: whoever runs it holds the database's password, and nothing can revoke that. */
export function withMaker(makers: readonly string[], { kind, id }: Principal): string[] {
  return kind === 'cli' ? [...makers] : [...new Set([...makers, id])];
}

/** Why a maker with this grant could not make the copier today, to follow its name. Undefined if it could. */
export function lapseOf(grant: Grant | undefined): string | undefined {
  if (!grant) return 'whose access has ended';
  if (!grant.scopes.includes('trade') || !grant.scopes.includes('manage'))
    return 'whose access no longer includes trading and managing';
  return isBounded(grant) ? 'whose budget the copier would not keep to' : undefined;
}
