import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { fillPrice, filledLots } from '../../orders/requests/outcome.js';
import { stopThatStands } from '../../orders/requests/request-messages.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import { RequestWaiter } from '../../orders/requests/request-waiter.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED, UNRESOLVED, stateOf } from '../../orders/requests/stages.js';
import { Intake } from '../../orders/sending/intake.js';
import { setbackOf } from '../planning/setback.js';
import { eventFingerprint, isFromBackup } from './after-restore.js';
import { refuseOfUnknownAge } from './clock-set-back.js';
import { stepKey, type Step } from './progress.js';
import type { Turn } from './delivery-run.js';

/** Short, since an exit may be next in line. */
const WAIT_MS = 250;

export interface Taken {
  ended: StoredRequest[];
  inFlight: boolean;
}

/** Turns a delivery's stored steps into requests, and takes those that have ended off its list. */
@Injectable()
export class StepTaker {
  constructor(
    private readonly intake: Intake,
    private readonly store: RequestStore,
    private readonly waiter: RequestWaiter,
  ) {}

  /** Whether this is an event come again, whose first alert a restore has lost. */
  async tradedBefore({ account, job, progress }: Turn): Promise<boolean> {
    if (!account.hasRecoveredKeys || progress.stepCount > 0 || job.dry || isFromBackup(job)) return false;
    const fingerprint = eventFingerprint(job);
    if (fingerprint === undefined) return false;
    return (await this.store.recovered(account.id, { fingerprint })).length > 0;
  }

  async take(turn: Turn): Promise<Taken> {
    const { account, delivery, progress } = turn;
    const keyOf = (step: Step) => stepKey(delivery.id, step.number);
    const known = await this.store.findByKeys(account.id, progress.steps.filter((step) => step.request).map(keyOf));

    const following: Promise<[Step, StoredRequest]>[] = [];
    // One after another, because they are sent in the order in which they were stored.
    for (const step of progress.steps) {
      const submission = {
        account,
        actor: { kind: 'hook', id: delivery.hookId },
        source: 'hook',
        key: keyOf(step),
        fingerprint: eventFingerprint(turn.job),
      } as const;
      if (step.notAfterMs !== undefined && refuseOfUnknownAge(turn.job, Clock.nowMs())) step.notAfterMs = 0;
      const request = known.find(({ id }) => id === step.request) ?? (await this.intake.submitOwn(submission, step));
      if (!step.request) turn.noteRequest(request.id);
      step.request = request.id;
      following.push(this.waiter.outcome(request, Clock.nowMs() + WAIT_MS).then((latest) => [step, latest]));
    }

    const taken: Taken = { ended: [], inFlight: false };
    for (const [step, request] of await Promise.all(following)) {
      if (stateOf(request.stage) === 'pending') taken.inFlight = true;
      else if (!UNRESOLVED.includes(request.stage) || isSafeToRepeat(request)) {
        progress.steps.splice(progress.steps.indexOf(step), 1);
        taken.ended.push(request);
        turn.note(`Step ${step.number}, ${request.id}: ${describe(request)}`);
      }
    }
    return taken;
  }
}

/** Waiting minutes to learn whether a stop was set or an order cancelled would be the greater risk. */
function isSafeToRepeat({ intent }: StoredRequest): boolean {
  return intent.kind === 'levels' || intent.kind === 'cancel';
}

function describe(request: StoredRequest): string {
  if (!SUCCEEDED.includes(request.stage)) return setbackOf(request).message;
  if (request.sent?.action === 'pending')
    return `placed as order ${request.orderTicket ?? 'unknown'}.${stopThatStands(request)}`;
  const price = fillPrice(request);
  return request.sent?.action === 'deal'
    ? `filled ${filledLots(request)} lots${price ? ` at ${price}` : ''}.${stopThatStands(request)}`
    : 'done.';
}
