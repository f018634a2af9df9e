/**
 * Who may stop, restart or remove an account's terminal. While it is away, no exit, managed stop, loss limit or kill
 * switch reaches the account.
 */
import { Clock } from '../clock/clock.js';
import { ApiError } from '../platform/errors.js';
import { grantOn, isPerson, tradesFreely, type Principal } from '../platform/principal.js';
import { hasLossLimit, type Limits } from '../trading/limits.js';
import type { Account } from './account.entity.js';

export interface Interruption {
  /** `revival` is the restart of a terminal that is not connected. That takes no protection away. */
  kind: 'terminal' | 'revival' | 'removal';
  /** Whether the account has positions or orders that alerts, copiers, exit plans or triggers are to close. */
  hasExitsToCome: boolean;
}

export function refusalToInterrupt(
  caller: Principal,
  account: Account,
  { kind, hasExitsToCome }: Interruption,
): ApiError | undefined {
  if (isPerson(caller)) return undefined;
  const { limits, killLock, killSince } = account;
  if (killLock) return forPerson("The account's kill switch is locked, and needs its terminal to keep it flat");
  if (kind === 'revival') return undefined;

  const dropsLimits = limits !== null && (kind === 'removal' || needsTerminal(limits));
  if (dropsLimits) return forPerson("This would put the account's limits out of action");

  const grant = grantOn(caller, account);
  if (grant?.budget) {
    const message = 'This would keep every exit from the account, so a credential with a budget may not do it.';
    return new ApiError('unbounded_required', `${message} Ask a person to do it in the dashboard.`);
  }
  const mayTrade = grant?.scopes.includes('trade');
  if (killSince && !mayTrade)
    return new ApiError(
      'missing_scope',
      "This would put the kill switch out of action, which needs the 'trade' scope.",
    );
  if (!hasExitsToCome || tradesFreely(grant)) return undefined;
  return new ApiError(
    mayTrade ? 'unbounded_required' : 'missing_scope',
    'Alerts, copiers, plans or triggers look after trades on this account, and their exits would not reach it. That needs a person, or ' +
      "a credential with the 'trade' scope for the whole workspace.",
  );
}

/** Whether the limits close positions, set stops or keep orders out of news, which takes a running terminal. */
function needsTerminal(limits: Limits): boolean {
  const { news = [], blackouts = [], on_manual_breach: onManual = 'notify' } = limits;
  return (
    hasLossLimit(limits) ||
    limits.flatten_before_weekend !== undefined ||
    onManual !== 'notify' ||
    news.some(({ action }) => action !== 'bar_entries') ||
    (limits.trading_hours !== undefined && limits.outside_hours === 'flatten') ||
    blackouts.some(({ to, action }) => action === 'flatten' && Date.parse(to) > Clock.nowMs())
  );
}

function forPerson(cause: string): ApiError {
  return new ApiError('person_required', `${cause}, so only a person may do this.`);
}
