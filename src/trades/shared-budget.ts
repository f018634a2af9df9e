/** Each account's dry run sees all the room in a budget in money. The real entries have to share it. Pure. */
import type { Delivery } from '../execution/deliveries/delivery.entity.js';
import { verdict } from '../execution/instructions/reasons.js';
import { judgeTogether } from '../orders/budgets/money-verdict.js';
import { describeBreach } from '../trading/breach-wording.js';

/** An instruction's deliveries, with the dry runs refused for which those before them leave no room. */
export function withSharedBudget(deliveries: readonly Delivery[]): Delivery[] {
  const breaches = judgeTogether(deliveries.map(({ progress }) => progress.claim));
  return deliveries.map((delivery, index) => {
    const breach = breaches[index];
    if (!breach) return delivery;
    const why = verdict(
      'limit_exceeded',
      `${describeBreach(breach)} That counts the same trade on the other accounts.`,
    );
    const progress = { ...delivery.progress, acted: false, needsApproval: undefined };
    return { ...delivery, ...why, state: 'refused', progress };
  });
}
