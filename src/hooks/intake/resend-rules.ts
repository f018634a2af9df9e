import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import { mayEnter } from '../../execution/instructions/instruction.js';
import { ApiError } from '../../platform/errors.js';
import type { Message } from '../messages/message.js';
import type { Hook, Target } from '../setup/hook.entity.js';
import type { RecordedAlert } from './alert-rules.js';

export interface ResendAttempt extends Pick<Delivery, 'instructionId' | 'accountId' | 'state' | 'reason' | 'dueAt'> {
  /** Whether any of its requests has executed. One that was presumed lost can do so after the delivery has failed. */
  hasTraded: boolean;
}

/**
 * The message to send again, without what tied it to its first firing. Throws if any of `targets` may not have it.
 * `attempts` are the deliveries of the first alert and of every resend of it.
 */
export function messageToResend(
  hook: Hook,
  { alert, deliveries }: RecordedAlert,
  attempts: ResendAttempt[],
  targets: Target[],
  nowMs: number,
): Message {
  if (hook.status === 'paused') throw refusal('hook_paused', 'The hook is paused. resume_hook lets it trade again.');
  if (hook.suspension && alert.parsed && (mayEnter(alert.parsed) || alert.parsed.action === 'modify'))
    throw refusal('hook_paused', 'The hook is suspended until a person gives it a new URL or keeps this one.');
  if (hook.status === 'halted' && alert.parsed && mayEnter(alert.parsed))
    throw refusal('hook_paused', 'An eaoff alert has halted the hook. resume_hook lets it open positions again.');
  if (alert.state !== 'accepted' || !alert.parsed) {
    throw refusal('not_accepted', `Only an accepted alert can be sent again, and this one's state is ${alert.state}.`);
  }
  for (const { account } of targets) {
    if (!deliveries.some(({ accountId }) => accountId === account))
      throw refusal('no_delivery', `The alert did not go to ${account}.`, account);
    for (const attempt of attempts) if (attempt.accountId === account) refuseIfItMayHaveTraded(attempt, alert.id);
  }
  const accounts = targets.map(({ account }) => account);
  return { ...alert.parsed, eventId: undefined, sourceSeq: undefined, sentAtMs: nowMs, accounts };
}

/** An alert trades at most once on an account, however often it is sent again. */
function refuseIfItMayHaveTraded(attempt: ResendAttempt, asked: string): void {
  const { instructionId, accountId: account, state, reason, dueAt, hasTraded } = attempt;
  const delivery = `${instructionId === asked ? 'Its delivery' : 'Another sending of this alert'} to ${account}`;
  if (dueAt !== null) throw refusal('unfinished', `${delivery} is ${state}. Wait until it finishes.`, account);
  if (state === 'done')
    throw refusal('already_done', `${delivery} was done. Sending it again would trade twice.`, account);
  if (state === 'partial') {
    const cure = 'Sending it again would repeat that part: see its trace, and trade the rest by hand.';
    throw refusal('partly_done', `${delivery} was partly done. ${cure}`, account);
  }
  if (hasTraded)
    throw refusal(
      'already_done',
      `${delivery} ended ${state}, but traded. Sending it again would trade twice.`,
      account,
    );
  if (reason === 'restored') {
    const cure = "See the account's requests, and trade the rest by hand.";
    throw refusal('restored', `${delivery} may have traded before the database was restored. ${cure}`, account);
  }
}

function refusal(reason: string, message: string, account?: string): ApiError {
  return new ApiError('not_resendable', `${message} Nothing was sent.`, { fields: { reason, account } });
}
