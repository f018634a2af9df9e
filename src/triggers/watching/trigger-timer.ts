import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { Clock, type Timer } from '../../clock/clock.js';
import { Events, type Topic } from '../../platform/events.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import { TriggerRunner } from '../trigger-runner.js';
import { TRIGGERS_CHANGED, TriggerStore } from '../trigger-store.js';

const TRIGGER_DUE: Topic<null> = { name: 'trigger_due' };
const IDLE_MS = 60_000;

/** Takes up the triggers whose time or expiry has come, and those that a crash has left half done. */
@Injectable()
export class TriggerTimer implements BeforeApplicationShutdown {
  private alarm?: Timer;

  constructor(
    private readonly store: TriggerStore,
    private readonly runner: TriggerRunner,
    private readonly events: Events,
  ) {}

  /** Every worker runs it, so that a timed exit does not wait for a new leader. */
  @Recurring({
    name: 'Firing timed triggers',
    everyMs: 250,
    idleMs: IDLE_MS,
    wakeOn: [TRIGGERS_CHANGED, TRIGGER_DUE],
  })
  async round(): Promise<'idle' | undefined> {
    const nextMs = (await this.store.nextDue())?.getTime() ?? Infinity;
    if (nextMs <= Clock.nowMs()) {
      await this.runner.fireDue();
      return undefined;
    }
    this.alarm?.cancel();
    const waitMs = nextMs - Clock.nowMs();
    if (waitMs <= 2 * IDLE_MS)
      this.alarm = Clock.after(waitMs, () => this.events.publishHere(TRIGGER_DUE, null)).unref();
    return 'idle';
  }

  beforeApplicationShutdown(): void {
    this.alarm?.cancel();
  }
}
