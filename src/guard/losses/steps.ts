/** Long work on the event loop holds up every account's exits. Work that yields often is run here in short slices. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Clock } from '../../clock/clock.js';

const SLICE_MS = 5;

export type Steps<Result> = Generator<void, Result, void>;

export async function runInSlices<Result>(steps: Steps<Result>): Promise<Result> {
  for (;;) {
    await nextTurn();
    const untilMs = Clock.monotonicMs() + SLICE_MS;
    do {
      const step = steps.next();
      if (step.done) return step.value;
    } while (Clock.monotonicMs() < untilMs);
  }
}
