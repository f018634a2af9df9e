import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { hasElapsed } from '../../platform/elapsed.js';
import type { NoticeKind } from '../../platform/notice.entity.js';
import { Notices } from '../../platform/notices.js';
import { plainName } from '../../trading/vocabulary.js';
import { OwnerRegistry } from '../instructions/owner-registry.js';
import { capitalized } from '../instructions/owner.js';
import type { DeliveryRun, RunChange } from './delivery-run.js';
import type { Delivery, DeliveryState } from './delivery.entity.js';

/** Most hold-ups are over sooner than this, and are nothing to wake anyone for. */
const HELD_UP_AFTER_MS = 2000;
const UNSUCCESSFUL: readonly DeliveryState[] = ['refused', 'failed', 'partial'];

const TOLD: RunChange[] = [{ progress: { toldOwner: true } }];

/** Tells the owner what a delivery's run came to, where that is something to know. */
@Injectable()
export class DeliveryNotices {
  constructor(
    private readonly owners: OwnerRegistry,
    private readonly notices: Notices,
  ) {}

  async tellAbout(run: DeliveryRun): Promise<RunChange[]> {
    const { delivery, progress, job, phase, wording } = run;
    const { id, instructionId, ownerId, accountId, state, reason, message, dueAt, createdAt } = delivery;
    if (job.dry) return [];
    const tell = (kind: NoticeKind, subject: string, text: string) =>
      this.notices.tell({
        workspaceId: run.account.workspaceId,
        accountId,
        kind,
        subject,
        message: text.slice(0, 1000),
      });
    const named = `${capitalized(wording.instruction)} ${instructionId} of ${wording.owner} ${ownerId}`;

    if (!progress.toldOwner && (progress.undoing ?? reason === 'stops_not_set')) {
      const outcome = progress.undoing ? 'its stop loss, and is closing the position' : 'its take profit';
      await tell('stops_not_set', id, `${named} could not set ${outcome}.`);
      return TOLD;
    } else if (dueAt && phase === 'protect' && progress.bare && progress.entry && progress.steps.length === 0) {
      if (!hasElapsed(progress.entry.filledMs ?? createdAt, HELD_UP_AFTER_MS)) return [];
      const text = `A new position on ${plainName(progress.entry.lane.symbol)} does not have its stop loss and take profit yet.`;
      await tell('stops_not_set', `${id}:waiting`, `${text} ${message ?? ''}`);
    } else if (dueAt && phase === 'exit' && message && !progress.toldOwner) {
      if (!hasElapsed(createdAt, HELD_UP_AFTER_MS) || progress.steps.some((step) => !step.request)) return [];
      await tell('exit_held_up', id, `${named} is an exit that is held up. It need not be sent again. ${message}`);
      return TOLD;
    } else if (!dueAt && UNSUCCESSFUL.includes(state) && (await this.owners.statusOf(job.owner, accountId))?.notify) {
      // One a minute: an owner whose deliveries fail tends to fail on every one.
      const subject = `${ownerId}:${accountId}:${Math.floor(Clock.nowMs() / 60_000)}`;
      await tell('delivery_failed', subject, `${named} ended ${state} (${reason ?? ''}). ${message ?? ''}`);
    }
    return [];
  }

  /** Nothing can be sent to an account that is gone, so only its owner can finish protecting a bare entry. */
  async tellOfRemoval({ id, accountId, job, progress: { bare, entry } }: Delivery): Promise<void> {
    if (!bare || !entry) return;
    const owner = await this.owners.statusOf(job.owner, accountId);
    if (!owner) return;
    const message = `An account was removed while the ${this.owners.wordingOf(job.owner).owner} "${owner.name}" was opening ${plainName(entry.lane.symbol)} on it. The position may have no stop loss: check it in MT5.`;
    await this.notices.tell({
      workspaceId: owner.workspaceId,
      accountId: null,
      kind: 'stops_not_set',
      subject: `${id}:removed`,
      message,
    });
  }
}
