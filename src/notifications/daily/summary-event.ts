/** A daily summary as a channel is sent it. Pure. */
import { isoTime } from '../../platform/api/iso-time.js';
import type { NoticeEvent } from '../message.js';
import { summaryText, summaryTitle, type Summary } from './summary-text.js';

const MAX_TOTALS = 50;

export function summaryEvent(summary: Summary, id: string, workspace: string, now: Date): NoticeEvent {
  const { fromMs, endMs, zone, groups, gaps } = summary;
  return {
    id,
    type: 'daily_summary',
    workspace,
    account: null,
    account_name: null,
    title: summaryTitle(summary),
    message: summaryText(summary),
    facts: {},
    cure: null,
    created_at: now.toISOString(),
    summary: {
      from: isoTime(fromMs),
      until: isoTime(endMs),
      time_zone: zone,
      complete: gaps.length === 0,
      totals: groups.slice(0, MAX_TOTALS).map(({ currency, money, total }) => ({ currency, money, ...total })),
    },
  };
}
