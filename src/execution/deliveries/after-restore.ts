/** What becomes of deliveries across a restore, which forgets whatever they did after the backup. */
import { sha256 } from '../../platform/secrets.js';
import { reachesWholeAccount, type DeliveryJob } from '../instructions/job.js';
import { verdict } from '../instructions/reasons.js';
import { exitGoalOf } from '../planning/exit-round.js';
import type { Delivery } from './delivery.entity.js';
import { finalState } from './transitions.js';

const SEE = "The account's requests show what was sent.";
const CUT_OFF = verdict('restored', `It was unfinished in the backup that was restored, and is not repeated. ${SEE}`);
export const TRADED_BEFORE = verdict('restored', `It traded before the database was restored. ${SEE}`);

/** Its steps carry this into the host's journal, by which its event is known again if the delivery itself is lost. */
export function eventFingerprint({ owner, keyHash, instruction: { eventId } }: DeliveryJob): string | undefined {
  if (keyHash !== undefined) return sha256(`key ${keyHash}`);
  return eventId === undefined ? undefined : sha256(`event ${owner.id} ${eventId}`);
}

export function isFromBackup({ barred }: DeliveryJob): boolean {
  return barred?.reason === 'restored';
}

/**
 * An unfinished delivery may have gone on to its end since the backup. What is safe to do twice goes on: closing and
 * cancelling all that is left, and protecting what was opened. Nothing more is opened.
 */
export function afterRestore(delivery: Delivery, now: Date): Delivery {
  const { phase, progress, job } = delivery;
  if (phase === 'dry') return delivery;
  // One that has not read the account yet would take it as it is today, with all that was opened since.
  const closesNewer = reachesWholeAccount(job) && !progress.gathered;
  const isUnsafeExit = phase === 'exit' && !progress.undoing && (closesAPart(job) || closesNewer);
  if (phase === 'kill' || phase === 'modify' || isUnsafeExit) {
    return { ...delivery, ...CUT_OFF, state: finalState(progress.acted, CUT_OFF), dueAt: null, finishedAt: now };
  }
  // An entry stays, for its holding to learn its outcome: it replays if it was sent, and otherwise it has expired.
  const steps = progress.steps
    .filter(({ request, intent }) => request !== undefined || intent.kind === 'place')
    .map((step) => ({ ...step, notAfterMs: 0 }));
  const reopening = progress.reopening && { reopening: { ...progress.reopening, barred: CUT_OFF } };
  return { ...delivery, job: { ...job, barred: CUT_OFF }, progress: { ...progress, ...reopening, steps } };
}

function closesAPart({ instruction }: DeliveryJob): boolean {
  if (instruction.action !== 'strategy') return exitGoalOf(instruction).portion !== undefined;
  const { from, to } = instruction.position;
  return to !== 'flat' && (from ?? to) === to;
}
