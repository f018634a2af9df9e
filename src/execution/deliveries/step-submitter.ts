import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { fillPrice, filledLots } from '../../orders/requests/outcome.js';
import { stopThatStands } from '../../orders/requests/request-messages.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import { RequestWaiter } from '../../orders/requests/request-waiter.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED, UNRESOLVED, stateOf } from '../../orders/requests/stages.js';
import { refuseOfUnknownAge } from '../planning/entry-plan.js';
import { setbackOf } from '../steps/setback.js';
import { stepKey } from '../steps/step-key.js';
import { eventFingerprint, isFromBackup } from './after-restore.js';
import type { DeliveryRun, RunChange } from './delivery-run.js';
import { lastFillOf } from './last-fill.js';
import { OwnerBudgets } from './owner-budgets.js';
import type { StepOutcomes } from './phase-handler.js';
import type { StoredStep } from './progress.js';

/** How long a run waits for its requests' outcomes. It is short, since an exit may be next in line. */
const WAIT_MS = 250;

/** Turns a delivery's stored steps into requests, and takes those that have ended off its list. */
@Injectable()
export class StepSubmitter {
  constructor(
    private readonly budgets: OwnerBudgets,
    private readonly store: RequestStore,
    private readonly waiter: RequestWaiter,
  ) {}

  /** Whether an instruction with this event id has traded already, in a delivery that a database restore has lost. */
  async tradedBefore({ account, job, progress }: DeliveryRun): Promise<boolean> {
    if (!account.hasRecoveredKeys || progress.stepCount > 0 || job.dry || isFromBackup(job)) return false;
    const fingerprint = eventFingerprint(job);
    if (fingerprint === undefined) return false;
    return (await this.store.recovered(account.id, { fingerprint })).length > 0;
  }

  async submit(run: DeliveryRun): Promise<StepOutcomes & { changes: RunChange[] }> {
    const { account, delivery, job, progress } = run;
    const { source, ...actor } = job.owner;
    const keyOf = (step: StoredStep) => stepKey(delivery.id, step.number);
    const known = await this.store.findByKeys(account.id, progress.steps.filter((step) => step.request).map(keyOf));

    const changes: RunChange[] = [];
    const following: Promise<[StoredStep, StoredRequest]>[] = [];
    // One after another, because they are sent in the order in which they were stored.
    for (const stored of progress.steps) {
      const hasExpired = stored.notAfterMs !== undefined && refuseOfUnknownAge(job, Clock.nowMs());
      const step = hasExpired ? { ...stored, notAfterMs: 0 } : stored;
      const submission = { account, actor, source, key: keyOf(step), fingerprint: eventFingerprint(job) };
      const request = known.find(({ id }) => id === step.request) ?? (await this.budgets.submit(run, submission, step));
      if (!request) break;
      if (!step.request) changes.push({ request: request.id });
      following.push(this.waiter.outcome(request, Clock.nowMs() + WAIT_MS).then((latest) => [step, latest]));
    }

    const outcomes = await Promise.all(following);
    const ended = outcomes.filter(([, request]) => hasEnded(request));
    const open = outcomes.filter(([, request]) => !hasEnded(request));
    const unsubmitted = progress.steps.slice(outcomes.length);
    const lastFill = ended.flatMap(([, request]) => lastFillOf(delivery, request, run.ownership.lanes) ?? []).at(-1);
    if (lastFill) changes.push({ progress: { lastFill } });
    return {
      ended: ended.map(([, request]) => request),
      inFlight: open.some(([, { stage }]) => stateOf(stage) === 'pending'),
      awaitsBudget: unsubmitted.length > 0,
      changes: [
        ...changes,
        ...ended.map(([{ number }, request]) => ({ note: `Step ${number}, ${request.id}: ${describe(request)}` })),
        { progress: { steps: [...open.map(([step, { id }]) => ({ ...step, request: id })), ...unsubmitted] } },
      ],
    };
  }
}

/** An unknown change of levels or cancel counts as ended: repeating it is harmless, and waiting minutes for it is not. */
function hasEnded({ stage, intent }: StoredRequest): boolean {
  if (stateOf(stage) === 'pending') return false;
  return !UNRESOLVED.includes(stage) || intent.kind === 'levels' || intent.kind === 'cancel';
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
