import type { Account } from '../../accounts/account.entity.js';
import { tradingDay } from '../calendar.js';
import type { AccountSnapshot } from '../checks/account-snapshot.js';
import { outlookAtReset } from '../reset/outlook.js';
import type { RiskStatus } from './risk-status.dto.js';

/** Undefined unless the reset would raise the highest floor, and while the stored record is not today's. */
export function atReset(
  { limits, lossRecord }: Pick<Account, 'limits' | 'lossRecord'>,
  { info, losses, nowMs }: AccountSnapshot,
): RiskStatus['at_reset'] {
  if (!limits || !losses) return undefined;
  const { startMs, endMs } = tradingDay(limits, nowMs);
  const outlook = lossRecord?.day.startMs === startMs ? outlookAtReset(limits, lossRecord, info) : undefined;
  if (!outlook) return undefined;
  const { rule, floor, breach_floor, left } = outlook;
  return { at: new Date(endMs).toISOString(), rule, floor, breach_floor, left };
}
