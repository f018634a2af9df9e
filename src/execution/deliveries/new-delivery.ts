import { newId } from '../../platform/ids.js';
import { onlyEnters } from '../instructions/instruction.js';
import type { DeliveryJob } from '../instructions/job.js';
import { scopeOfJob } from '../instructions/scope.js';
import { firstPhase } from './delivery-run.js';
import type { Delivery } from './delivery.entity.js';
import { NO_PROGRESS } from './progress.js';

/** A wallet's address or a login can be longer than the column, which only tells one owner from another. */
const MAX_OWNER_ID_LENGTH = 32;

/** An account takes its deliveries in the order of their ids. One that can only open and is barred is finished at once. */
export function newDelivery(accountId: string, job: DeliveryJob, id = newId('dlv')): Delivery {
  const { owner, instruction, firing } = job;
  const createdAt = new Date(firing.receivedMs);
  const { signalPrice } = instruction;
  const trace = signalPrice ? [{ at: createdAt.toISOString(), text: `The signal's price is ${signalPrice}.` }] : [];
  const refusal = onlyEnters(instruction) ? job.barred : undefined;
  return {
    id,
    instructionId: firing.id,
    ownerId: owner.id.slice(-MAX_OWNER_ID_LENGTH),
    accountId,
    job,
    progress: NO_PROGRESS,
    trace,
    version: 0,
    createdAt,
    enterBy: new Date(job.enterByMs),
    phase: job.dry ? 'dry' : firstPhase(instruction),
    holds: 'account',
    ...scopeOfJob(job),
    ...(refusal
      ? { state: 'refused', ...refusal, dueAt: null, finishedAt: createdAt }
      : { state: 'queued', reason: null, message: null, dueAt: createdAt, finishedAt: null }),
  };
}
