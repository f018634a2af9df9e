/** What a budget in money makes of a change to a stop or a pending order, before any of it is priced. */
import type { StoredRequest } from '../requests/request.entity.js';
import { CHANGE_LAG_MS } from '../settlement/order-location.js';
import type { AccountRecords, OwnTrades } from './own-trades.js';
import { addsRisk, isRecent } from './unlisted-stakes.js';

/**
 * Risk that is added to somebody else's trade would count in nobody's budget, so that is `not_own`. A change that adds
 * no risk passes even where the credential is over its budget. Undefined leaves it to the figures.
 */
export function judgeChange(
  change: StoredRequest,
  requests: readonly StoredRequest[],
  { whollyOwn }: OwnTrades,
  { orders, positions, readAtMs }: AccountRecords,
): 'adds_no_risk' | 'not_own' | 'history_behind' | undefined {
  const { intent } = change;
  if (intent.kind === 'levels') {
    if (!positions.some(({ identifier }) => identifier === intent.identifier)) return 'history_behind';
    return whollyOwn.has(intent.identifier) ? undefined : 'not_own';
  }
  if (intent.kind !== 'modify') return undefined;
  const order = orders.find(({ ticket }) => ticket === intent.order);
  if (!order) return 'history_behind';
  if (!whollyOwn.has(order.ticket)) return addsRisk(order, intent) ? 'not_own' : 'adds_no_risk';
  // While another change is under way, the list may not show the terms that this one replaces.
  const isBeingChanged = requests.some(
    (other) =>
      other !== change &&
      other.intent.kind === 'modify' &&
      other.intent.order === order.ticket &&
      isRecent(other, readAtMs, CHANGE_LAG_MS),
  );
  return addsRisk(order, intent) || isBeingChanged ? undefined : 'adds_no_risk';
}
