import { Injectable } from '@nestjs/common';
import { isoTime, isoTimeOrNull } from '../platform/api/iso-time.js';
import { AuditService, type AuditedChange } from '../audit/audit.service.js';
import { Clock } from '../clock/clock.js';
import { Database } from '../platform/database/database.js';
import { Events } from '../platform/events.js';
import type { Actor } from '../platform/principal.js';
import { CalendarStore } from './calendar-store.js';
import { completeUntilMs, endOf, type NewsEvent } from './calendar.js';
import { completeUntil, withEvent, withoutEvent, withUpload } from './changes.js';
import { NEWS_CHANGED, NewsCalendar } from './news-calendar.js';
import { eventView, type Completeness, type NewEvent, type NewUpload } from './news.dto.js';
import { readTimeField } from './reading/read-field.js';
import { readUpload } from './reading/read-upload.js';
import type { Contents } from './stored-calendar.entity.js';

/** The longest `minutes_after`: an event that was this long ago can still bar entries. */
const STILL_COUNTS_MS = 86_400_000;

/** Changes a workspace's own calendar. */
@Injectable()
export class NewsService {
  constructor(
    private readonly store: CalendarStore,
    private readonly calendar: NewsCalendar,
    private readonly audit: AuditService,
    private readonly db: Database,
    private readonly events: Events,
  ) {}

  async add(actor: Actor, workspace: string, { time, zone, ...facts }: NewEvent): Promise<NewsEvent> {
    const { currency, impact, title } = facts;
    const given = { ...readTimeField('time', time, zone, Clock.nowMs(), STILL_COUNTS_MS), currency, impact, title };
    const { event } = await this.commit(actor, workspace, 'news.add', (before) => {
      const after = withEvent(before, given, Clock.nowMs());
      return { ...after, details: eventView(after.event) };
    });
    return event;
  }

  async remove(actor: Actor, workspace: string, id: string): Promise<NewsEvent> {
    const { event } = await this.commit(actor, workspace, 'news.remove', (before) => {
      const after = withoutEvent(before, id, Clock.nowMs());
      return { ...after, details: eventView(after.event) };
    });
    return event;
  }

  async upload(actor: Actor, workspace: string, input: NewUpload) {
    const { file, zone, replace, complete_until: until } = input;
    const upload = readUpload(file, input, Clock.nowMs());
    const untilMs = until === undefined ? undefined : readUntilMs(until, zone);
    const { events } = upload;
    const span = { first: isoTime(events[0]?.atMs ?? 0), last: isoTime(events.at(-1)?.atMs ?? 0) };
    const { counts } = await this.commit(actor, workspace, 'news.upload', (before) => {
      const after = withUpload(before, upload, { replace, untilMs }, Clock.nowMs());
      return { ...after, details: { ...after.counts, ...span, complete_until: isoTime(untilMs ?? upload.days.toMs) } };
    });
    const withoutTime = events.filter(({ dayEndMs, impact }) => dayEndMs !== undefined && impact !== 'holiday');
    return { ...counts, without_time: withoutTime.length, ...span, ...(await this.completeness(workspace)) };
  }

  async declareComplete(actor: Actor, workspace: string, { complete_until: until, zone }: Completeness) {
    const untilMs = readUntilMs(until, zone);
    await this.commit(actor, workspace, 'news.complete', (before) => ({
      ...completeUntil(before, untilMs, Clock.nowMs()),
      details: { complete_until: isoTime(untilMs) },
    }));
    return this.completeness(workspace);
  }

  private async completeness(workspace: string) {
    return { complete_until: isoTimeOrNull(completeUntilMs(await this.calendar.of(workspace), Clock.nowMs())) };
  }

  private async commit<Changed extends Partial<Contents> & { details: object }>(
    actor: Actor,
    workspace: string,
    action: AuditedChange['action'],
    change: (before: Contents) => Changed,
  ): Promise<Changed> {
    const committed = await this.db.transaction(async (manager) => {
      const changed = await this.store.change(manager, workspace, change);
      await this.audit.record(actor, { action, workspace, subject: null, details: changed.details }, manager);
      return changed;
    });
    this.events.publish(NEWS_CHANGED, { workspace });
    return committed;
  }
}

const readUntilMs = (text: string, zone?: string) => endOf(readTimeField('complete_until', text, zone, Clock.nowMs()));
