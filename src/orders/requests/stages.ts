/** The life of a trade request. This table is the only thing that says what may follow what. */

export const STAGES = [
  /** Waiting for a person's approval. It is not queued yet, and holds up no other request. */
  'awaiting',
  // Unresolved.
  'queued',
  'sending',
  'unknown',
  /** MT5 took a market order (10008), and its fill is yet to be seen. */
  'accepted',
  // Settled.
  'completed',
  'placed',
  'partial',
  'rejected',
  'not_sent',
  'executed',
  'not_executed',
  /** Believed not to have executed, without proof. History is still watched. */
  'presumed',
] as const;
export type Stage = (typeof STAGES)[number];

export type RequestEvent =
  | 'approve'
  | 'hand_over'
  | 'withhold'
  /** A cancel has ended an order that was off the broker for a closed window, so there was nothing to send. */
  | 'cancel_pulled'
  | 'silence'
  | keyof typeof ANSWERS
  | keyof typeof FINDINGS
  | 'never_found'
  | 'confirm_by_hand'
  | 'dismiss_by_hand';

/** What MT5 said. The host's journal can still tell it after the request has become unknown. */
const ANSWERS = {
  done: 'completed',
  place: 'placed',
  accept: 'accepted',
  fill_part: 'partial',
  reject: 'rejected',
} as const;

/** What the broker's history showed. */
const FINDINGS = { found: 'executed', found_unfilled: 'not_executed' } as const;

const JUDGEMENTS = { never_found: 'presumed', confirm_by_hand: 'executed', dismiss_by_hand: 'presumed' } as const;

/** Nothing leads back to `queued` or `sending`, so nothing is ever sent twice. */
export const NEXT: Record<Stage, Partial<Record<RequestEvent, Stage>>> = {
  awaiting: { approve: 'queued', withhold: 'not_sent' },
  queued: { hand_over: 'sending', withhold: 'not_sent', cancel_pulled: 'completed' },
  sending: { ...ANSWERS, withhold: 'not_sent', silence: 'unknown' },
  unknown: { ...ANSWERS, withhold: 'not_sent', ...FINDINGS, ...JUDGEMENTS },
  accepted: { ...FINDINGS, ...JUDGEMENTS },
  presumed: { ...FINDINGS, confirm_by_hand: 'executed' },
  completed: {},
  placed: {},
  partial: {},
  rejected: {},
  not_sent: {},
  executed: {},
  not_executed: {},
};

export const UNRESOLVED: readonly Stage[] = ['queued', 'sending', 'unknown', 'accepted'];
export const SUCCEEDED: readonly Stage[] = ['completed', 'placed', 'partial', 'executed'];

/** The names that callers see. */
export const STATES = [
  'pending',
  'unknown',
  'completed',
  'placed',
  'partial',
  'rejected',
  'not_sent',
  'executed',
  'not_executed',
] as const;
export type State = (typeof STATES)[number];

export function stateOf(stage: Stage): State {
  if (stage === 'awaiting' || stage === 'queued' || stage === 'sending') return 'pending';
  if (stage === 'accepted') return 'placed';
  return stage === 'presumed' ? 'not_executed' : stage;
}
