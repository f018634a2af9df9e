/** The ways in which a workspace changes its own calendar. Pure, but for the ids of new events. */
import { ApiError, invalidField } from '../platform/errors.js';
import { newId } from '../platform/ids.js';
import {
  byTime,
  endOf,
  isAtLeast,
  joinSpans,
  KEPT_FOR_MS,
  MAX_EVENTS,
  releaseOf,
  type Announcement,
  type NewsEvent,
  type Span,
} from './calendar.js';
import type { Upload } from './reading/read-upload.js';
import type { Contents } from './stored-calendar.entity.js';

type Own = Pick<Contents, 'events' | 'complete'>;

const keyOf = (event: Announcement) => `${event.atMs} ${event.dayEndMs ?? ''} ${releaseOf(event)}`;
const isKept = (event: Announcement, nowMs: number) => endOf(event) > nowMs - KEPT_FOR_MS;
const outranks = (a: Announcement, b: Announcement) => a.impact !== 'holiday' && !isAtLeast(a.impact, b);

/** Every change drops what is long past, so a calendar needs no other upkeep. */
function tidied({ events, complete }: Own, nowMs: number): Own {
  const kept = events.filter((event) => isKept(event, nowMs)).sort(byTime);
  if (kept.length > MAX_EVENTS)
    throw new ApiError('too_many', `A calendar holds ${MAX_EVENTS} events, and this would make ${kept.length}.`);
  return { events: kept, complete: joinSpans(complete).filter(({ toMs }) => toMs > nowMs - KEPT_FOR_MS) };
}

/** Adding an event again adds nothing, and never lowers its impact: that would relax a limit. */
export function withEvent(before: Own, given: Announcement, nowMs: number): Own & { event: NewsEvent } {
  const same = before.events.find((event) => event.source === 'hand' && keyOf(event) === keyOf(given));
  const event: NewsEvent =
    same && !outranks(given, same) ? same : { ...given, id: same?.id ?? newId('evt'), source: 'hand' };
  return { ...tidied({ ...before, events: [...before.events.filter((each) => each !== same), event] }, nowMs), event };
}

export function withoutEvent(before: Own, id: string, nowMs: number): Own & { event: NewsEvent } {
  const event = before.events.find((each) => each.id === id);
  if (!event) throw new ApiError('no_such_event', "The workspace has no such event. The feed's cannot be removed.");
  return { ...tidied({ ...before, events: before.events.filter((each) => each !== event) }, nowMs), event };
}

/** It takes the place of all that was said before, so it can also shorten the calendar. */
export function completeUntil(before: Own, untilMs: number, nowMs: number): Own {
  return tidied({ ...before, complete: [statedSpan(untilMs, nowMs)] }, nowMs);
}

/** It begins in the past, so that it also holds for a process whose clock is behind. */
const statedSpan = (toMs: number, nowMs: number): Span => ({ fromMs: nowMs - 3_600_000, toMs });

export interface UploadCounts {
  added: number;
  unchanged: number;
  removed: number;
  past: number;
}

/**
 * An event of an earlier upload gives way to one with its currency and title, on the days of the new file: it has moved.
 * The others stay, since the new file may hold only one currency or one impact. With `replace`, none stays.
 */
export function withUpload(
  before: Own,
  { events, days, covers }: Upload,
  { replace = false, untilMs }: { replace?: boolean; untilMs?: number },
  nowMs: number,
): Own & { counts: UploadCounts } {
  const current = events.filter((event) => isKept(event, nowMs));
  if (current.length === 0) throw invalidField('file', 'has only events of more than a week ago');
  const given = new Map<string, Announcement>();
  for (const event of current) {
    const twin = given.get(keyOf(event));
    if (!twin || outranks(event, twin)) given.set(keyOf(event), event);
  }

  const releases = new Set(current.map(releaseOf));
  const givesWay = (event: NewsEvent) =>
    event.source === 'upload' &&
    (replace || (event.atMs >= days.fromMs && event.atMs < days.toMs && releases.has(releaseOf(event))));
  const earlier = new Map(before.events.filter(givesWay).map((event) => [keyOf(event), event]));
  const uploaded = [...given].map(([key, event]): NewsEvent => ({
    ...event,
    id: earlier.get(key)?.id ?? newId('evt'),
    source: 'upload',
  }));
  const unchanged = [...given].filter(([key, { impact }]) => earlier.get(key)?.impact === impact).length;
  const after = {
    events: [...before.events.filter((event) => !givesWay(event)), ...uploaded],
    complete: [...(replace ? [] : before.complete), ...(untilMs === undefined ? covers : [statedSpan(untilMs, nowMs)])],
  };
  const [added, removed] = [given.size - unchanged, earlier.size - unchanged];
  return { ...tidied(after, nowMs), counts: { added, unchanged, removed, past: events.length - current.length } };
}
