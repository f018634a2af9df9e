/** The next event that matters to an account, and whether the calendar can be trusted. Pure. */
import { isoTime } from '../../platform/api/iso-time.js';
import { completeUntilMs, type Calendar } from '../../news/calendar.js';
import type { Limits } from '../../trading/limits.js';
import { nextEvent, runsOutAtMs } from '../news/news-rules.js';
import type { NewsStanding } from './risk-status.dto.js';

/** Undefined if there is neither a news rule nor an event to tell of. */
export function newsStanding(limits: Limits, calendar: Calendar, nowMs: number): NewsStanding | undefined {
  const event = nextEvent(limits, calendar, nowMs);
  if (!event && !limits.news) return undefined;
  const untilMs = limits.news ? runsOutAtMs(limits, calendar, nowMs) : (completeUntilMs(calendar, nowMs) ?? nowMs);
  return {
    next_event: event
      ? {
          title: event.title,
          currency: event.currency,
          impact: event.impact,
          at: isoTime(event.atMs),
          ...(event.dayEndMs !== undefined && { all_day: true }),
          window: event.window ? { from: isoTime(event.window.fromMs), to: isoTime(event.window.toMs) } : null,
        }
      : null,
    calendar_is_current: untilMs > nowMs,
    calendar_until: untilMs > nowMs ? isoTime(untilMs) : null,
  };
}
