import { Clock } from '../clock/clock.js';

const CLOSE_WAIT_MS = 1000;

/** A write that is asked for often. It is made at once and then at most once in `gapMs`, until one has succeeded. */
export class ThrottledWrite {
  private readonly closing = new AbortController();
  private requested = false;
  private writing?: Promise<void>;

  constructor(
    private readonly gapMs: number,
    private readonly write: () => Promise<unknown>,
  ) {}

  request(): void {
    this.requested = true;
    this.writing ??= this.writeWhileRequested();
  }

  /** Makes a write that is still owed, without the gap. */
  async close(): Promise<void> {
    this.closing.abort();
    if (this.writing) await Clock.timeout(this.writing, { milliseconds: CLOSE_WAIT_MS, message: false });
  }

  private async writeWhileRequested(): Promise<void> {
    const { signal } = this.closing;
    while (this.requested) {
      this.requested = false;
      await this.write().catch(() => (this.requested ||= !signal.aborted));
      await Clock.sleep(this.gapMs, { signal, ref: false }).catch(() => undefined);
    }
    this.writing = undefined;
  }
}
