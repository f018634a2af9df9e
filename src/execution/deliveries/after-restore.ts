/** What becomes of alerts across a restore, which forgets whatever they did after the backup. */
import { sha256 } from '../../platform/secrets.js';
import { exitGoalOf } from '../planning/exit-plan.js';
import type { Job } from '../planning/job.js';
import { verdict } from '../planning/reasons.js';
import type { Delivery } from './delivery.entity.js';
import { finalState } from './delivery-run.js';

const SEE = "The account's requests show what was sent.";
const CUT_OFF = verdict('restored', `It was unfinished in the backup that was restored, and is not repeated. ${SEE}`);
export const TRADED_BEFORE = verdict('restored', `This event_id traded before the database was restored. ${SEE}`);

/** Its steps carry this into the host's journal, by which its event is known again if the alert itself is lost. */
export function eventFingerprint({ hook, message: { eventId } }: Job): string | undefined {
  return eventId === undefined ? undefined : sha256(`event ${hook} ${eventId}`);
}

export function isFromBackup({ barred }: Job): boolean {
  return barred?.reason === 'restored';
}

/**
 * An unfinished delivery may have gone on to its end since the backup. What is safe to do twice goes on: closing and
 * cancelling all that is left, and protecting what was opened. Nothing more is opened.
 */
export function afterRestore(delivery: Delivery, now: Date): Delivery {
  const { phase, progress, job } = delivery;
  if (phase === 'dry') return delivery;
  if (phase === 'kill' || phase === 'modify' || (phase === 'exit' && !progress.undoing && closesAPart(job))) {
    return { ...delivery, ...CUT_OFF, state: finalState(progress.acted, CUT_OFF), dueAt: null, finishedAt: now };
  }
  // An entry stays, for its holding to learn its outcome: it replays if it was sent, and otherwise it has expired.
  const steps = progress.steps
    .filter(({ request, intent }) => request !== undefined || intent.kind === 'place')
    .map((step) => ({ ...step, notAfterMs: 0 }));
  const reopening = progress.reopening && { reopening: { ...progress.reopening, barred: CUT_OFF } };
  return { ...delivery, job: { ...job, barred: CUT_OFF }, progress: { ...progress, ...reopening, steps } };
}

function closesAPart({ message }: Job): boolean {
  if (message.action !== 'strategy') return exitGoalOf(message).portion !== undefined;
  const { from, to } = message.position;
  return to !== 'flat' && (from ?? to) === to;
}
