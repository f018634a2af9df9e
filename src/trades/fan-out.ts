/** From a stored instruction to a delivery for each of its accounts. */
import type { Delivery } from '../execution/deliveries/delivery.entity.js';
import { newDelivery } from '../execution/deliveries/new-delivery.js';
import { MAX_LOTS } from '../execution/instructions/instruction.js';
import type { DeliveryJob } from '../execution/instructions/job.js';
import { compact } from '../trading/compact.js';
import type { StoredInstruction } from './instruction.entities.js';

/**
 * A hook has a ceiling on its lots because nobody reads its alerts. A call has none of its own, as with `place_order`:
 * the account's limits and the caller's budget are what bound it.
 */
const SETTINGS = { maxLots: MAX_LOTS };

export type JobTerms = Pick<
  DeliveryJob,
  'firing' | 'signal' | 'enterByMs' | 'wholeAccount' | 'tightensOnly' | 'unattendedFromMs'
>;

export function fanOut(stored: StoredInstruction, terms: JobTerms): Delivery[] {
  const { id, maker: owner, instruction, keyHash, dry } = stored;
  return stored.accounts.map((account) => {
    const proposal = stored.proposals.find((each) => each.account === account);
    const job = compact({
      ...terms,
      owner,
      instruction,
      settings: SETTINGS,
      keyHash: keyHash ?? undefined,
      dry: dry || undefined,
      barred: proposal?.refusal,
      approvedLots: proposal?.opened?.lots,
    });
    return { ...newDelivery(account, job), instructionId: id };
  });
}
