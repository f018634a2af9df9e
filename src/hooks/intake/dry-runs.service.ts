import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { ExecutionService } from '../../execution/execution.service.js';
import { ApiError } from '../../platform/errors.js';
import { AlertLog } from '../log/alert-log.service.js';
import { alertView, type AlertView } from '../log/alerts.dto.js';
import { lockHook } from '../setup/hook-lock.js';
import { AlertRecorder } from './alert-recorder.js';
import { MAX_ALERT_BYTES, tooLong } from './arrival.js';

const WAIT_MS = 10_000;
const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 250;

@Injectable()
export class DryRuns {
  constructor(
    private readonly recorder: AlertRecorder,
    private readonly execution: ExecutionService,
    private readonly log: AlertLog,
  ) {}

  /** Answers when every delivery has finished, or with them as they are when the wait is over. */
  async run(hook: string, text: string): Promise<AlertView> {
    if (Buffer.byteLength(text) > MAX_ALERT_BYTES) throw tooLong();
    const receivedMs = Clock.nowMs();
    const [recorded] = await this.recorder.transaction(async (manager, admit) =>
      admit(await lockHook(manager, hook), [{ text, receivedMs, source: 'test' }]),
    );
    if (!recorded || recorded instanceof ApiError) throw recorded ?? new Error('The test alert was not recorded.');
    if (recorded.dropped) return alertView(recorded.alert, recorded.deliveries);
    this.execution.wake(recorded.deliveries);

    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      const alert = await this.log.view(hook, recorded.alert.id);
      if (alert.deliveries.every(({ finished_at }) => finished_at) || Clock.nowMs() > receivedMs + WAIT_MS)
        return alert;
      await Clock.sleep(pauseMs);
    }
  }
}
