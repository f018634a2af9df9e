/** What is used and left of `max_open_risk` and `max_requests_per_day`. Pure. */
import { difference } from '../../trading/grid.js';
import type { Limits } from '../../trading/limits.js';
import type { AccountInfo } from '../../trading/records.js';
import { spareRequests, type RequestUse } from '../requests/request-use.js';
import { moneyOf } from './judge.js';

interface Gauge {
  limit: number;
  used: number;
  left: number;
}

/** `risk` is the price of every stake `fromOpening`. Null has no bound, and then there is no gauge. */
export function openRiskGauge(
  { max_open_risk: most }: Limits,
  funds: Pick<AccountInfo, 'balance' | 'equity'>,
  risk: number | null,
): { max_open_risk?: Gauge } {
  if (!most || risk === null) return {};
  const limit = moneyOf(most, funds);
  return { max_open_risk: { limit, used: risk, left: Math.max(0, difference(limit, risk)) } };
}

/** `left` is without the requests that are kept for exits. */
export function requestsGauge(use: RequestUse | undefined): { max_requests_per_day?: Gauge } {
  return use ? { max_requests_per_day: { limit: use.limit, used: use.used, left: spareRequests(use) } } : {};
}
