/** Whether a follower may open a copy now. Its exits never depend on it. Pure. */
import type { Account } from '../accounts/account.entity.js';
import { verdict, type Verdict } from '../execution/instructions/reasons.js';
import type { Copier, Follower } from './copier.entity.js';
import { OBJECTIONS, type Objection } from './terms.js';

type Party = Pick<Account, 'driver' | 'limits'>;

export interface Pair {
  leader: Party;
  follower: Party;
}

const APPLIES: Record<Objection, (pair: Pair) => boolean> = {
  copy_in: ({ follower }) => follower.limits?.copy_in === false,
  copy_out: ({ leader }) => leader.limits?.copy_out === false,
  paper_leader: ({ leader, follower }) => leader.driver === 'paper' && follower.driver !== 'paper',
};

export const OBJECTION_SENTENCES: Record<Objection, string> = {
  copy_in: "The follower's limits say that its firm forbids copying trades to it.",
  copy_out: "The leader's limits say that its firm forbids copying trades from it.",
  paper_leader: 'The leader is a paper account, so whoever may trade on paper would trade this MT5 account too.',
};

const HOW_TO_CONFIRM =
  "It opens nothing until a person confirms it, on the copier's page of the dashboard or with `fillgate copiers confirm`. Its exits go on.";

/** What a person has yet to confirm. It goes by the accounts as they are now, so limits that are set later count too. */
export function unconfirmed({ confirmed }: Pick<Follower, 'confirmed'>, pair: Pair): Objection[] {
  return OBJECTIONS.filter((objection) => APPLIES[objection](pair) && !confirmed.includes(objection));
}

export function askToConfirm(objections: readonly Objection[]): string {
  return [...objections.map((objection) => OBJECTION_SENTENCES[objection]), HOW_TO_CONFIRM].join(' ');
}

/** Why the follower opens nothing now. Undefined if it may open. */
export function refuseOpening(
  copier: Pick<Copier, 'state' | 'suspension'>,
  follower: Pick<Follower, 'state' | 'confirmed'>,
  pair: Pair,
): Verdict | undefined {
  if (copier.state === 'ending') return verdict('target_disabled', 'The copier has been deleted.');
  if (follower.state === 'ending') return verdict('target_disabled', 'The account has been taken off the copier.');
  if (copier.suspension) return verdict('suspended', `The copier is suspended. ${copier.suspension}`);
  if (copier.state === 'paused') return verdict('target_disabled', 'The copier is paused.');
  if (follower.state === 'paused') return verdict('target_disabled', 'This follower is paused.');
  const objections = unconfirmed(follower, pair);
  return objections.length > 0 ? verdict('unconfirmed', askToConfirm(objections)) : undefined;
}
