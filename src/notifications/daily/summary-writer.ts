import { Injectable } from '@nestjs/common';
import { IsNull, LessThanOrEqual, Not } from 'typeorm';
import { Clock } from '../../clock/clock.js';
import { Database } from '../../platform/database/database.js';
import { Events } from '../../platform/events.js';
import { newId } from '../../platform/ids.js';
import { NOTICE_STORED } from '../../platform/notices.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import { Channel, OutboxItem } from '../channel.entities.js';
import { SUMMARY_SET } from '../channels.service.js';
import { DayReader } from './day-reader.js';
import { lastEndMs, nextEndMs } from './schedule.js';
import { summaryEvent } from './summary-event.js';

/** A deal of the day's last seconds has reached the broker's history by then. */
const SETTLE_MS = 60_000;
/** How long a summary waits for a terminal that is away, after its day's end or this process's start. */
const PATIENCE_MS = 300_000;
const MAX_DUE = 1000;

/** Puts each day's summary into its channel's outbox. Between two summaries it asks MySQL nothing. */
@Injectable()
export class SummaryWriter {
  private readonly startedMs = Clock.monotonicMs();
  /** The earliest end of any channel's day. Undefined while that has to be looked up. */
  private firstEndMs?: number;
  private changes = 0;

  constructor(
    private readonly db: Database,
    private readonly days: DayReader,
    private readonly events: Events,
  ) {
    const forget = () => {
      this.changes++;
      this.firstEndMs = undefined;
    };
    events.on(SUMMARY_SET, forget);
    events.onPossibleLoss(forget);
  }

  @Recurring({ name: 'Writing daily summaries', everyMs: 15_000, oncePerCluster: true })
  async writeDue(stopping: AbortSignal): Promise<'idle' | undefined> {
    const settledMs = Clock.nowMs() - SETTLE_MS;
    if ((this.firstEndMs ?? (await this.lookUpFirstEnd())) > settledMs) return 'idle';
    this.firstEndMs = undefined;
    const due = await this.db.repository(Channel).find({
      where: { summaryEndsAt: LessThanOrEqual(new Date(settledMs)) },
      order: { summaryEndsAt: 'ASC' },
      take: MAX_DUE,
    });
    // One workspace's failure must not keep the others from their summaries.
    const failures: unknown[] = [];
    for (const channel of due)
      if (!stopping.aborted) await this.write(channel, settledMs).catch((error: unknown) => failures.push(error));
    if (failures.length > 0) throw failures[0];
    return undefined;
  }

  private async lookUpFirstEnd(): Promise<number> {
    const changes = this.changes;
    const first = await this.db.repository(Channel).findOne({
      select: { id: true, summaryEndsAt: true },
      where: { summaryEndsAt: Not(IsNull()) },
      order: { summaryEndsAt: 'ASC' },
    });
    const endMs = first?.summaryEndsAt?.getTime() ?? Infinity;
    if (changes === this.changes) this.firstEndMs = endMs;
    return endMs;
  }

  /** After an outage, one summary covers all the days that were missed. */
  private async write(channel: Channel, settledMs: number): Promise<void> {
    const { workspaceId, summary: schedule, summaryFrom } = channel;
    if (!schedule || !summaryFrom) return;
    const period = { fromMs: summaryFrom.getTime(), endMs: lastEndMs(schedule, settledMs) };
    const moveOn = (fromMs: number, event?: OutboxItem['summary']) =>
      this.commit(channel, fromMs, nextEndMs(schedule, fromMs), event);
    // A restore has brought back a day that was told already.
    if (period.endMs <= period.fromMs) return moveOn(period.fromMs);

    const waitedMs = Math.min(Clock.nowMs() - period.endMs, Clock.monotonicMs() - this.startedMs);
    if (waitedMs < PATIENCE_MS && (await this.days.isBehind(workspaceId))) return;
    const summary = { ...period, zone: schedule.zone, ...(await this.days.read(workspaceId, period)) };
    await moveOn(period.endMs, summaryEvent(summary, newId('ntc'), workspaceId, Clock.now()));
    this.events.publish(NOTICE_STORED, null);
  }

  /** The message is stored together with the start of the next period, and only by whoever moves that on. */
  private commit(channel: Channel, fromMs: number, endMs: number, summary?: OutboxItem['summary']): Promise<void> {
    const { id, summaryFrom, summaryEndsAt } = channel;
    const channels = this.db.table(Channel);
    const next = { summaryFrom: new Date(fromMs), summaryEndsAt: new Date(endMs) };
    return this.db.transaction(async (manager) => {
      const isOurs = await channels.compareAndSetIn(manager, [
        channels.writeOf(next, { id, summaryFrom, summaryEndsAt }),
      ]);
      if (!isOurs || !summary) return;
      const item = { channelId: id, noticeId: summary.id, messageId: newId('msg'), summary };
      await this.db.table(OutboxItem).insertAll([item], manager);
    });
  }
}
