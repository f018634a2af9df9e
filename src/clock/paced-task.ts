import { Clock, type Timer } from './clock.js';

/** Resolves with the time after which to run again unasked, if any. It must not reject. */
type PacedWork = () => Promise<number | undefined>;

/** Work that is asked for in bursts. It runs once at a time, and once more for all that was asked meanwhile. */
export class PacedTask {
  private timer: Timer | undefined;
  private dueAtMs = Infinity;
  private restUntilMs = 0;
  private state: 'waiting' | 'running' | 'stopped' = 'waiting';
  private readonly waiters: (() => void)[] = [];

  /** `restMs` is the least pause after a run, given how long that took. */
  constructor(
    private readonly work: PacedWork,
    private readonly restMs: (tookMs: number) => number = () => 0,
  ) {}

  request(inMs = 0): void {
    const dueAtMs = Clock.monotonicMs() + inMs;
    if (dueAtMs >= this.dueAtMs) return;
    this.dueAtMs = dueAtMs;
    this.setTimer();
  }

  /** Asks for a run, and resolves when that has ended or the task is stopped. */
  requestAndWait(): Promise<void> {
    if (this.state === 'stopped') return Promise.resolve();
    this.request();
    return new Promise((resolve) => this.waiters.push(resolve));
  }

  stop(): void {
    this.state = 'stopped';
    this.timer?.cancel();
    for (const resolve of this.waiters.splice(0)) resolve();
  }

  private setTimer(): void {
    if (this.state !== 'waiting' || this.dueAtMs === Infinity) return;
    const waitMs = Math.max(this.dueAtMs, this.restUntilMs) - Clock.monotonicMs();
    this.timer?.cancel();
    this.timer = Clock.after(Math.max(0, Math.ceil(waitMs)), () => void this.run()).unref();
  }

  private async run(): Promise<void> {
    const [waiters, startedMs] = [this.waiters.splice(0), Clock.monotonicMs()];
    this.state = 'running';
    this.dueAtMs = Infinity;
    const againInMs = await this.work();
    const endedMs = Clock.monotonicMs();
    for (const resolve of waiters) resolve();
    this.rest(endedMs + this.restMs(endedMs - startedMs), endedMs + (againInMs ?? Infinity));
  }

  private rest(untilMs: number, againAtMs: number): void {
    if (this.state === 'stopped') return;
    this.state = 'waiting';
    this.restUntilMs = untilMs;
    this.dueAtMs = Math.min(this.dueAtMs, againAtMs);
    this.setTimer();
  }
}
