import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { Database } from '../../platform/database/database.js';
import { hasElapsed } from '../../platform/elapsed.js';
import type { NoticeKind } from '../../platform/notice.entity.js';
import { Notices } from '../../platform/notices.js';
import { plainName } from '../../trading/vocabulary.js';
import type { Delivery, DeliveryState } from './delivery.entity.js';
import type { Turn } from './delivery-run.js';

/** Most hold-ups are over sooner than this, and are nothing to wake anyone for. */
const HELD_UP_AFTER_MS = 2000;
const MISCARRIED: readonly DeliveryState[] = ['refused', 'failed', 'partial'];

/** Tells the owner what a delivery's turn came to, where that is something to know. */
@Injectable()
export class DeliveryNotices {
  constructor(
    private readonly db: Database,
    private readonly notices: Notices,
  ) {}

  async tellAbout(turn: Turn): Promise<void> {
    const { delivery, progress, job, phase } = turn;
    const { id, alertId, hookId, accountId, state, reason, message, dueAt, createdAt } = delivery;
    if (job.dry) return;
    const tell = (kind: NoticeKind, subject: string, text: string) =>
      this.notices.tell({
        workspaceId: turn.account.workspaceId,
        accountId,
        kind,
        subject,
        message: text.slice(0, 1000),
      });
    const alert = `Alert ${alertId} of hook ${hookId}`;

    if (!progress.toldOwner && (progress.undoing ?? reason === 'stops_not_set')) {
      const outcome = progress.undoing ? 'its stop loss, and is closing the position' : 'its take profit';
      await tell('stops_not_set', id, `${alert} could not set ${outcome}.`);
      progress.toldOwner = true;
    } else if (dueAt && phase === 'protect' && progress.bare && progress.entry && progress.steps.length === 0) {
      if (!hasElapsed(progress.entry.filledMs ?? createdAt, HELD_UP_AFTER_MS)) return;
      const text = `A new position on ${plainName(progress.entry.lane.symbol)} does not have its stop loss and take profit yet.`;
      await tell('stops_not_set', `${id}:waiting`, `${text} ${message ?? ''}`);
    } else if (dueAt && phase === 'exit' && message && !progress.toldOwner) {
      if (!hasElapsed(createdAt, HELD_UP_AFTER_MS) || progress.steps.some((step) => !step.request)) return;
      await tell('exit_held_up', id, `${alert} is an exit that is held up. It need not be sent again. ${message}`);
      progress.toldOwner = true;
    } else if (!dueAt && MISCARRIED.includes(state) && (await this.wantsToKnow(hookId))) {
      // One a minute: a hook that fails does so on every alert.
      const subject = `${hookId}:${accountId}:${Math.floor(Clock.nowMs() / 60_000)}`;
      await tell('delivery_failed', subject, `${alert} ended ${state} (${reason ?? ''}). ${message ?? ''}`);
    }
  }

  /** Nothing can be sent to an account that is gone, so only its owner can finish protecting a bare entry. */
  async tellOfRemoval({ id, hookId, progress: { bare, entry } }: Delivery): Promise<void> {
    if (!bare || !entry) return;
    const [hook] = await this.db.query<{ workspaceId: string; name: string }>(
      'SELECT workspace_id AS workspaceId, name FROM hooks WHERE id = ?',
      [hookId],
    );
    if (!hook) return;
    const message = `An account was removed while the hook "${hook.name}" was opening ${plainName(entry.lane.symbol)} on it. The position may have no stop loss: check it in MT5.`;
    await this.notices.tell({
      workspaceId: hook.workspaceId,
      accountId: null,
      kind: 'stops_not_set',
      subject: `${id}:removed`,
      message,
    });
  }

  private async wantsToKnow(hook: string): Promise<boolean> {
    return (await this.db.query('SELECT 1 FROM hooks WHERE id = ? AND notify', [hook])).length > 0;
  }
}
