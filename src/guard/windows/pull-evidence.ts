/** Whether it was Fillgate's cancel that removed an order. Only then may the order be put back. Pure. */
import { isPull } from '../../orders/requests/pull-keys.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED, UNRESOLVED } from '../../orders/requests/stages.js';
import type { Order } from '../../trading/records.js';

/** A cancel without an answer is taken to be the one in the history if their times are this near. */
const SAME_CANCEL_S = 10;

export type PullFinding =
  /** The history or a cancel's answer has yet to come. */
  | 'not_yet'
  | 'pulled'
  /** It filled, expired, or was cancelled by someone else. */
  | 'gone'
  /** A cancel of Fillgate's went unanswered, and the order was cancelled at another time. */
  | 'unproven';

/** `past` is the order in the broker's history, and `cancels` are everyone's requests to cancel it. */
export function findingOf(
  past: Order | undefined,
  cancels: readonly StoredRequest[],
  brokerS: (utcMs: number) => number,
): PullFinding {
  const ours = cancels.filter(isPull);
  if (!past || ours.some(({ stage }) => stage === 'sending')) return 'not_yet';
  const wasCancelled = (past.state === 'canceled' || past.state === 'partial') && past.volume_current > 0;
  const mayHaveActed = ({ stage }: StoredRequest) =>
    SUCCEEDED.includes(stage) || UNRESOLVED.includes(stage) || stage === 'presumed';
  const isUnwanted = cancels.some((cancel) => !isPull(cancel) && cancel.handedAt && mayHaveActed(cancel));
  if (!wasCancelled || isUnwanted) return 'gone';

  const sent = ours.filter((cancel) => cancel.handedAt && mayHaveActed(cancel));
  if (sent.some(({ stage, result }) => result?.kind === 'answer' && SUCCEEDED.includes(stage))) return 'pulled';
  if (sent.length === 0) return 'gone';
  const isAtItsTime = ({ handedAt }: StoredRequest) =>
    Math.abs(past.time_done_msc / 1000 - brokerS(handedAt?.getTime() ?? 0)) <= SAME_CANCEL_S;
  return sent.some(isAtItsTime) ? 'pulled' : 'unproven';
}
