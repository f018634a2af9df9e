/** The accounts of a leader's copiers, as they are now. */
import type { Account } from '../../accounts/account.entity.js';
import { verdict, type Verdict } from '../../execution/instructions/reasons.js';
import type { Copier, Follower } from '../copier.entity.js';
import { refuseOpening } from '../may-open.js';

const REMOVED = verdict('account_removed', 'The account or its leader has been removed.');

export interface Parties {
  /** By id. */
  accounts: ReadonlyMap<string, Account>;
  /** The ids of those that are known to be hedging accounts, and may close their positions in any order. */
  hedging: ReadonlySet<string>;
}

/** Why the follower opens nothing now. */
export function barOf(copier: Copier, link: Follower, { accounts }: Pick<Parties, 'accounts'>): Verdict | undefined {
  const [leader, follower] = [accounts.get(copier.leaderId), accounts.get(link.accountId)];
  return leader && follower ? refuseOpening(copier, link, { leader, follower }) : REMOVED;
}
