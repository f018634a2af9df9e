/** What an account's losses call for: the kill switch, and notices. */
import type { LimitedAccount } from '../../accounts/account-repository.js';
import type { KillLock } from '../../accounts/account.entity.js';
import type { NewNotice } from '../../platform/notices.js';
import { LOSS_RULES, type LossRecord, type LossRule, type LossGauge } from '../../trading/limits.js';
import type { AccountInfo } from '../../trading/records.js';
import { cents, type Funds } from './amounts.js';
import { lossGauges } from './gauges.js';

/** A notice warns once this share of a limit is used. */
const NEAR_SHARE = 0.8;
const NAMES: Record<LossRule, string> = { daily_loss: "Today's loss", max_drawdown: 'The drawdown' };

export type LossNotice = Omit<NewNotice, 'workspaceId' | 'accountId'>;

interface LossResponse {
  /** The lock to engage the kill switch with. */
  engage?: KillLock;
  /** A new day has begun, and the switch was engaged only for the last one. */
  lift: boolean;
  notices: LossNotice[];
  /** The record to store. */
  record: LossRecord;
}

export function respondToLosses(
  account: LimitedAccount,
  record: LossRecord,
  funds: Funds & Pick<AccountInfo, 'margin'>,
  nowMs: number,
): LossResponse {
  const { limits, killSince, killLock, lossRecord: before } = account;
  const gauges = lossGauges(limits, record, funds, { waitsAtMs: nowMs });
  const breached = LOSS_RULES.filter((rule) => gauges[rule]?.left === 0);
  const isNew = breached.some((rule) => !before?.breached.includes(rule));
  // A person may lift the switch on a flat account. Entries stay refused, and what is opened elsewhere is closed.
  const engages = breached.length > 0 && (isNew || (killSince ? !killLock : funds.margin > 0));
  const liftsAtReset = limits.daily_loss?.lift_at_reset === true;
  const isFromEarlierDay = killLock === 'until_reset' && killSince !== null && killSince.getTime() < record.day.startMs;
  const lock = liftsAtReset && !breached.includes('max_drawdown') ? 'until_reset' : 'guard';
  return {
    engage: engages ? lock : undefined,
    lift: liftsAtReset && isFromEarlierDay && breached.length === 0,
    notices: LOSS_RULES.flatMap((rule) => noticeOf(account.id, rule, gauges[rule], record) ?? []),
    record: { ...record, breached },
  };
}

export const isNear = ({ used, limit }: LossGauge) => used >= limit * NEAR_SHARE;

function noticeOf(
  id: string,
  rule: LossRule,
  gauge: LossGauge | undefined,
  record: LossRecord,
): LossNotice | undefined {
  if (!gauge || !isNear(gauge)) return undefined;
  const isBreached = gauge.left === 0;
  const next = isBreached ? 'That engaged the kill switch.' : `That leaves ${cents(gauge.left)}.`;
  return {
    kind: isBreached ? 'limit_breached' : 'limit_near',
    subject: `${id}:${rule}:${rule === 'daily_loss' ? record.day.startMs : (record.drawdown?.start ?? 0)}:${gauge.limit}`,
    message: `${NAMES[rule]} came to ${cents(gauge.used)}, against a limit of ${cents(gauge.limit)}. ${next}`,
    facts: { reason: rule },
  };
}
