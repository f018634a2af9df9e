import { ApiError } from '../../platform/errors.js';
import { mayEnter, type Message } from '../messages/message.js';
import type { Target } from '../messages/target-settings.js';
import type { Hook } from '../setup/hook.entity.js';
import type { Entry } from './judge.js';

/** The message to send again, without what tied it to its first firing. Throws if any of `targets` may not have it. */
export function messageToResend(hook: Hook, { alert, deliveries }: Entry, targets: Target[], nowMs: number): Message {
  if (hook.status === 'paused') throw refusal('hook_paused', 'The hook is paused. resume_hook lets it trade again.');
  if (hook.status === 'halted' && alert.parsed && mayEnter(alert.parsed))
    throw refusal('hook_paused', 'An eaoff alert has halted the hook. resume_hook lets it open positions again.');
  if (alert.state !== 'accepted' || !alert.parsed) {
    throw refusal('not_accepted', `Only an accepted alert can be sent again, and this one's state is ${alert.state}.`);
  }
  for (const { account } of targets) {
    const delivery = deliveries.find(({ accountId }) => accountId === account);
    if (!delivery) throw refusal('no_delivery', `The alert did not go to ${account}.`, account);
    if (delivery.dueAt !== null) {
      throw refusal('unfinished', `Its delivery to ${account} is ${delivery.state}. Wait until it finishes.`, account);
    }
    if (delivery.state === 'partial') {
      const cure = 'Sending it again would repeat that part: see its trace, and trade the rest by hand.';
      throw refusal('partly_done', `Its delivery to ${account} was partly done. ${cure}`, account);
    }
  }
  const accounts = targets.map(({ account }) => account);
  return { ...alert.parsed, eventId: undefined, sourceSeq: undefined, sentAtMs: nowMs, accounts };
}

function refusal(reason: string, message: string, account?: string): ApiError {
  return new ApiError('not_resendable', `${message} Nothing was sent.`, { fields: { reason, account } });
}
