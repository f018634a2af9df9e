import { ALL_CURRENCIES } from '../../news/calendar.js';
import { FLOOR_NAMES } from '../../wording/status.js';
import { WARN_AHEAD_MS } from '../news/calendar-alarms.js';
import type { RiskStatus } from './risk-status.dto.js';

const SOON_MS = { event: 2 * 3_600_000, calendar: WARN_AHEAD_MS };

/** What does not bar every entry now, and that a trader would still want to hear without asking. */
export function warningsOf(
  { limits, progress, at_reset, news }: Pick<RiskStatus, 'limits' | 'progress' | 'at_reset' | 'news'>,
  nowMs: number,
): string[] {
  const { next_event: event, calendar_until: until } = news ?? {};
  const isWithin = (time: string, aheadMs: number) => Date.parse(time) - nowMs <= aheadMs;
  // An event's title is text from outside, so it stays out of what a model reads as the gateway's own words.
  const symbols = event?.currency === ALL_CURRENCIES ? 'every symbol' : `${event?.currency ?? ''} symbols`;
  return [
    at_reset?.left === 0 &&
      `The open loss would breach the ${FLOOR_NAMES[at_reset.rule]} when the day ends at ${at_reset.at}. Unless it shrinks, Fillgate closes positions before then.`,
    progress?.next_step,
    event?.window &&
      isWithin(event.window.from, SOON_MS.event) &&
      `News bars entries on ${symbols} ${isWithin(event.window.from, 0) ? '' : `from ${event.window.from} `}until ${event.window.to}.`,
    limits.news &&
      until &&
      isWithin(until, SOON_MS.calendar) &&
      `The news calendar runs out at ${until}, and entries are then barred.`,
  ].filter((sentence) => typeof sentence === 'string');
}
