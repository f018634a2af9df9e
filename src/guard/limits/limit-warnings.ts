/** What the owner should know about limits that are allowed, at the moment when they are set. */
import type { Calendar } from '../../news/calendar.js';
import type { Limits } from '../../trading/limits.js';
import { isOutOfDate } from '../news/news-rules.js';
import { isChanged } from './limit-faults.js';
import type { LimitsPreview } from './setting.dto.js';

/** Few challenges stray further from their size than this share of it. */
const USUAL_DISTANCE = 0.2;

/** `calendar` is needed only with a news rule. */
export function warningsAbout(before: Limits, after: Limits, calendar: Calendar | undefined, nowMs: number): string[] {
  const isNewPhase = before.from_preset && isChanged('from_preset', before, after) && after.profit_target !== undefined;
  const [zoneWas, zone] = [before.zone ?? 'UTC', after.zone ?? 'UTC'];
  const warnings = [
    calendar &&
      isOutOfDate(after, calendar, nowMs) &&
      'Every entry is barred until the news calendar is up to date, since these limits have a news rule. Upload a calendar, or have the operator turn on the weekly feed.',
    isNewPhase &&
      before.started_at === after.started_at &&
      'The profit and the days so far still count. If the new phase began on this same account, set when it started.',
    isChanged('from_preset', before, after) &&
      zone !== zoneWas &&
      after.trading_hours &&
      `The trading hours are now read in ${zone}.`,
  ];
  return warnings.filter((warning) => typeof warning === 'string');
}

export const barredByHistory = (fault: string) => `Entries are barred until the challenge can be measured. ${fault}`;

export function warningsFrom(preview: LimitsPreview | null, { initial_balance: initial }: Limits): string[] {
  if (!preview)
    return ['The account cannot be read just now, so it is not known whether these limits would close anything.'];
  const { balance, closes_now: closing } = preview;
  const warnings = [
    preview.history_fault && barredByHistory(preview.history_fault),
    closing.length > 0 && 'These limits would be reached as soon as they are set, and close what is open.',
    initial !== undefined &&
      Math.abs(balance - initial) > initial * USUAL_DISTANCE &&
      `The balance is ${balance}, which is far from the initial ${initial}. Check the account's size.`,
  ];
  return warnings.filter((warning) => typeof warning === 'string');
}
