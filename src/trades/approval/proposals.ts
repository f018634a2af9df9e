/** What a person is asked to approve. Pure. */
import type { Account } from '../../accounts/account.entity.js';
import { aimOf } from '../../execution/deliveries/delivery-wording.js';
import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import { verdict } from '../../execution/instructions/reasons.js';
import { sum } from '../../trading/grid.js';
import { counted } from '../../wording/for-person.js';
import type { Proposal, StoredInstruction } from '../instruction.entities.js';

const NOT_WORKED_OUT = verdict('account_not_connected', 'It could not be worked out in time to be shown for approval.');

/** From the deliveries of a dry run. An account for which no lots can be shown is left out of what is approved. */
export function proposalsOf(accounts: readonly Account[], dryRuns: readonly Delivery[]): Proposal[] {
  return accounts.map(({ id: account, killEpoch: epoch }) => {
    const { state, reason, message, progress, dueAt } = dryRuns.find(({ accountId }) => accountId === account) ?? {};
    if (state === 'done' && progress?.opened) return { account, epoch, opened: progress.opened };
    return { account, epoch, refusal: !dueAt && reason && message ? verdict(reason, message) : NOT_WORKED_OUT };
  });
}

/** Such as "A trade to buy GOLD, 0.4 lots in all on 2 accounts, waits for approval". */
export function describeWaiting({ instruction, proposals }: StoredInstruction): string {
  const lots = proposals.flatMap(({ opened }) => opened?.lots ?? []);
  const where = lots.length > 1 ? ` in all on ${lots.length} accounts` : '';
  return `A trade to ${aimOf(instruction)}, ${counted(sum(lots), 'lot')}${where}, waits for approval`;
}
