import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import { newDelivery } from '../../execution/deliveries/new-delivery.js';
import type { DeliveryJob } from '../../execution/instructions/job.js';
import { verdict } from '../../execution/instructions/reasons.js';
import { isSwitch, type Message } from '../messages/message.js';
import type { Target } from '../setup/hook.entity.js';

export type IdMaker = (prefix: 'alr' | 'dlv') => string;

const DISABLED = verdict('target_disabled', 'This target is disabled, so nothing is opened on it. Exits still apply.');

type AlertJob = Omit<DeliveryJob, 'owner' | 'instruction' | 'settings'> & { hook: string; message: Message };

/** A delivery for each of the hook's accounts. They run in the order of their ids, so pass the `nextId` that made the alert's id. */
export function fanOut({ hook, message, ...terms }: AlertJob, targets: Target[], nextId: IdMaker): Delivery[] {
  if (isSwitch(message)) return [];
  const { accounts, sentAtMs, sourceSeq, src, test, ...instruction } = message;
  const owner = { kind: 'hook', id: hook, source: 'hook' } as const;
  return targets.map(({ account, enabled, settings }) =>
    newDelivery(
      account,
      { owner, instruction, settings, ...terms, ...(!enabled && { barred: DISABLED }) },
      nextId('dlv'),
    ),
  );
}
