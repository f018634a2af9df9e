import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { hasElapsed } from '../../platform/elapsed.js';
import type { NoticeFacts, NoticeKind } from '../../platform/notice.entity.js';
import { Notices, onceEvery } from '../../platform/notices.js';
import { plainName } from '../../trading/vocabulary.js';
import { aimKeyOf } from '../instructions/aim.js';
import { OwnerRegistry } from '../instructions/owner-registry.js';
import type { DeliveryRun, RunChange } from './delivery-run.js';
import { aimOf, deliveryFacts } from './delivery-wording.js';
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
    const { id, ownerId, accountId, state, reason, message, dueAt, createdAt } = delivery;
    if (job.dry) return [];
    const tell = (kind: NoticeKind, subject: string, text: string, facts: NoticeFacts, variant?: string) =>
      this.notices.tell({
        workspaceId: run.account.workspaceId,
        accountId,
        kind,
        subject,
        variant,
        message: text,
        facts: { ...deliveryFacts(delivery), request: progress.requests.at(-1), ...facts },
      });
    const owner = `The ${wording.owner} ${ownerId}`;
    const symbol = progress.entry?.lane.symbol;
    const position = symbol === undefined ? 'position' : `position on ${plainName(symbol)}`;

    if (!progress.toldOwner && (progress.undoing ?? reason === 'stops_not_set')) {
      const [text, why] = progress.undoing
        ? [`the stop loss of a new ${position}, and is closing it again.`, 'stop_loss_refused']
        : [`the take profit of a new ${position}. Set it by hand.`, 'take_profit_refused'];
      await tell('stops_not_set', id, `${owner} could not set ${text}`, { symbol, reason: why });
      return TOLD;
    } else if (dueAt && phase === 'protect' && progress.bare && progress.entry && progress.steps.length === 0) {
      if (!hasElapsed(progress.entry.filledMs ?? createdAt, HELD_UP_AFTER_MS)) return [];
      const text = `A new ${position} does not have its stop loss and take profit yet. ${message ?? ''}`;
      await tell('stops_not_set', `${id}:waiting`, text, { symbol, reason: 'levels_waiting' });
    } else if (dueAt && phase === 'exit' && message && !progress.toldOwner) {
      if (!hasElapsed(createdAt, HELD_UP_AFTER_MS) || progress.steps.some((step) => !step.request)) return [];
      const calm =
        job.owner.kind === 'copier' ? 'It keeps trying.' : `The ${wording.instruction} need not be sent again.`;
      const text = `${owner} cannot ${aimOf(job.instruction)} yet. ${calm}`;
      await tell('exit_held_up', id, `${text} ${message}`, { reason: reason ?? undefined });
      return TOLD;
    } else if (!dueAt && UNSUCCESSFUL.includes(state) && (await this.mustHearOfFailure(run))) {
      // A delivery that fails tends to fail each time it is repeated.
      const variant = aimKeyOf(job.instruction);
      const subject = onceEvery(60_000, ownerId, accountId, deliveryFacts(delivery).symbol, reason, variant);
      const aim = `${state === 'partial' ? 'only partly' : 'not'} ${aimOf(job.instruction)}`;
      // An entry whose levels were refused has filled all the same.
      const text = `${owner} could ${reason === 'stops_not_set' ? `not protect a new ${position}` : aim}.`;
      await tell('delivery_failed', subject, `${text} ${message ?? ''}`, { reason: reason ?? undefined }, variant);
    }
    return [];
  }

  /** An owner who was told that a held-up exit need not be sent again hears of its failure, whatever its settings. */
  private async mustHearOfFailure({ job, progress, delivery }: DeliveryRun): Promise<boolean> {
    if (progress.toldOwner && delivery.reason !== 'stops_not_set') return true;
    if (job.unattendedFromMs !== undefined) return Clock.nowMs() >= job.unattendedFromMs;
    // A deleted copier is gone as soon as it has given its last closes.
    return (await this.owners.statusOf(job.owner, delivery.accountId))?.notify ?? job.owner.kind === 'copier';
  }

  /** Nothing can be sent to an account that is gone, so only its owner can finish protecting a bare entry. */
  async tellOfRemoval(delivery: Delivery): Promise<void> {
    const { id, accountId, job, progress } = delivery;
    const { bare, entry } = progress;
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
      facts: { ...deliveryFacts(delivery), symbol: entry.lane.symbol, reason: 'account_removed' },
    });
  }
}
