import { Processor } from '@nestjs/bullmq';
import { In, IsNull, LessThan, Not, type EntityManager } from 'typeorm';
import { Clock } from '../clock/clock.js';
import { backOffMs } from '../platform/back-off.js';
import { Database } from '../platform/database/database.js';
import { firstIdAt, newId } from '../platform/ids.js';
import { Names } from '../platform/names/names.js';
import type { Notice } from '../platform/notice.entity.js';
import { NOTICE_STORED, Notices } from '../platform/notices.js';
import { WORKER_OPTIONS, WakeUpProcessor } from '../platform/queues/wake-up-processor.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { ChannelSender, SEND_TIMEOUT_MS } from './channel-sender.js';
import { Channel, OutboxItem } from './channel.entities.js';
import { eventOf, idsIn, type ChannelMessage } from './message.js';
import { NOTIFY_QUEUE, NotificationQueue } from './notification-queue.js';
import { TOPIC_OF } from './topics.js';

/** Longer than a claim on a channel, so that the scan does not go idle while a message is being sent. */
const IDLE_MS = 3 * SEND_TIMEOUT_MS;
const PAGE_SIZE = 500;
/** Keeps a webhook's body within the 100 KB that many receivers take. */
const MAX_FOLDED = 100;
const MAX_CHANNELS_DUE = 10_000;
/** After a message, further notices are collected for this long and sent together. */
const GATHER_MS = 5000;
const BACK_OFF = { firstMs: 1000, maxMs: 300_000 };
/** The longest wait that a receiver can ask for. If it wanted more, it will say so again. */
const LONGEST_WAIT_MS = 3_600_000;
const DAY_MS = 86_400_000;
/** A notice is no news after a day. A summary is the only one of its day, so it waits longer. */
const GIVE_UP_DAYS = { notice: 1, summary: 7 };

/**
 * Sends notices to channels. The outbox in MySQL holds what each channel has yet to get, and a job only names the
 * channel.
 */
@Processor(NOTIFY_QUEUE, WORKER_OPTIONS)
export class NotificationProcessor extends WakeUpProcessor {
  readonly queueName = NOTIFY_QUEUE;

  constructor(
    private readonly notices: Notices,
    private readonly names: Names,
    private readonly db: Database,
    private readonly sender: ChannelSender,
    private readonly queue: NotificationQueue,
  ) {
    super();
  }

  @Recurring({ name: 'Sending notices to channels', everyMs: 500, idleMs: IDLE_MS, wakeOn: [NOTICE_STORED] })
  async wakeDueChannels(): Promise<'idle' | undefined> {
    const dispatched = await this.notices.dispatch(PAGE_SIZE, (notices, manager) => this.addToOutbox(notices, manager));
    const dueSoon = await this.db.query<Pick<Channel, 'id' | 'dueAt'>>(
      `SELECT DISTINCT c.id, c.due_at AS dueAt FROM outbox o JOIN channels c ON c.id = o.channel_id
       WHERE c.due_at <= ? ORDER BY dueAt LIMIT ${MAX_CHANNELS_DUE}`,
      [new Date(Clock.nowMs() + IDLE_MS)],
    );
    for (const { id, dueAt } of dueSoon) if (dueAt <= Clock.now()) this.queue.wake(id);
    return dispatched > 0 || dueSoon.length > 0 ? undefined : 'idle';
  }

  private async addToOutbox(notices: Notice[], manager: EntityManager): Promise<void> {
    const channels = await manager.findBy(Channel, {
      workspaceId: In(notices.map(({ workspaceId }) => workspaceId)),
    });
    const items = channels.flatMap((channel) =>
      notices
        .filter((notice) => wants(channel, notice))
        .map(({ id }) => ({ channelId: channel.id, noticeId: id, messageId: null, summary: null })),
    );
    await this.db.table(OutboxItem).insertAll(items, manager, 'skip_duplicates');
  }

  protected async drain(id: string): Promise<void> {
    const channels = this.db.repository(Channel);
    const after = (ms: number) => new Date(Clock.nowMs() + ms);
    // A worker claims the channel by moving its due time on. If the worker dies, the channel falls due again by itself.
    const { affected } = await channels.update(
      { id, dueAt: LessThan(after(1)) },
      { dueAt: after(2 * SEND_TIMEOUT_MS) },
    );
    const channel = affected ? await channels.findOneBy({ id }) : null;
    if (!channel) return;
    const message = await this.nextMessage(channel);
    const failure = message.events.length > 0 ? await this.sender.send(channel, message) : undefined;
    if (failure) {
      // Drop a message that would only be refused again, or it would hold up every later notice.
      if (failure.isFinal) await this.db.repository(OutboxItem).delete({ channelId: id, messageId: message.id });
      // Being told to wait is no fault of the channel's, and does not lengthen the back-off.
      const { why, waitMs } = failure;
      const next =
        waitMs === undefined
          ? {
              dueAt: after(backOffMs(BACK_OFF, channel.failures)),
              failures: channel.failures + 1,
            }
          : { dueAt: after(Math.min(LONGEST_WAIT_MS, Math.max(GATHER_MS, waitMs))) };
      await channels.update({ id }, { ...next, lastError: why.slice(0, 200) });
      return;
    }
    await this.db.repository(OutboxItem).delete({ channelId: id, messageId: message.id });
    await channels.update(
      { id },
      {
        dueAt: after(GATHER_MS),
        ...(message.events.length > 0 && { failures: 0, lastError: null, lastSentAt: Clock.now() }),
      },
    );
  }

  private async nextMessage({ id: channelId, workspaceId, failures }: Channel): Promise<ChannelMessage> {
    const outbox = this.db.repository(OutboxItem);
    const idOfDaysAgo = (days: number) => firstIdAt('ntc', new Date(Clock.nowMs() - days * DAY_MS));
    await this.db.query('DELETE FROM outbox WHERE channel_id = ? AND notice_id < IF(summary IS NULL, ?, ?)', [
      channelId,
      idOfDaysAgo(GIVE_UP_DAYS.notice),
      idOfDaysAgo(GIVE_UP_DAYS.summary),
    ]);
    const summary = await this.nextSummary(channelId);
    // After a failure notices go first, so that a summary which the receiver cannot take holds none of them back.
    if (summary && failures === 0) return summary;

    const begun = await outbox.findOneBy({ channelId, messageId: Not(IsNull()), summary: IsNull() });
    const id = begun?.messageId ?? newId('msg');
    if (!begun)
      await this.db.query(
        `UPDATE outbox SET message_id = ? WHERE channel_id = ? AND summary IS NULL ORDER BY notice_id LIMIT ${MAX_FOLDED}`,
        [id, channelId],
      );
    const items = await outbox.findBy({ channelId, messageId: id });
    if (summary && items.length === 0) return summary;
    const notices = await this.notices.oldestFirst(items.map(({ noticeId }) => noticeId));
    const names = await this.names.of([workspaceId], idsIn(notices));
    return { id, names, events: notices.map((notice) => eventOf(notice, names)) };
  }

  private async nextSummary(channelId: string): Promise<ChannelMessage | undefined> {
    const where = { channelId, summary: Not(IsNull()) };
    const { messageId, summary } =
      (await this.db.repository(OutboxItem).findOne({ where, order: { noticeId: 'ASC' } })) ?? {};
    return messageId && summary ? { id: messageId, events: [summary], names: new Map() } : undefined;
  }
}

function wants({ workspaceId, topics, fillsSince, createdAt }: Channel, notice: Notice): boolean {
  if (notice.workspaceId !== workspaceId || !topics.includes(TOPIC_OF[notice.kind])) return false;
  // A fill can be noted late for another channel's sake, and be from before this one wanted fills.
  const filledAt = notice.facts?.filled_at;
  return filledAt === undefined || new Date(filledAt) >= (fillsSince ?? createdAt);
}
