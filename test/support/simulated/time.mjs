/** Some libraries take a monotonic reading of 0 for "never". */
const MONOTONIC_START_MS = 1;

/**
 * A `TimeSource` for src/clock. It stands still until someone waits on it, and then jumps from one timer to the next.
 * Before each jump it waits for real I/O to end, so a slow query takes no simulated time and can never time out.
 */
export class SimulatedTime {
  #startMs;
  #untilIdle;
  #elapsedMs = 0;
  /** In the order in which they were set, which decides between timers that are due together. */
  #timers = new Set();
  #waiters = 0;
  #running = false;

  /** `untilIdle()` resolves when no real I/O is under way. */
  constructor(startMs, untilIdle) {
    this.#startMs = startMs;
    this.#untilIdle = untilIdle;
  }

  nowMs() {
    return this.#startMs + this.#elapsedMs;
  }

  monotonicMs() {
    return MONOTONIC_START_MS + this.#elapsedMs;
  }

  get pendingTimers() {
    return this.#timers.size;
  }

  after(ms, run) {
    return this.#set(asNodeWaits(ms), run, false);
  }

  every(ms, run) {
    return this.#set(asNodeWaits(ms), run, true);
  }

  /** Lets time pass for as long as `work` needs it to. */
  async during(work) {
    this.#waiters++;
    // It fails if a timer throws or the I/O never ends. Nothing catches that, so the test run fails.
    if (!this.#running) void this.#run();
    try {
      return await work;
    } finally {
      this.#waiters--;
    }
  }

  /** Lets `ms` pass, with every timer firing on time. It resolves when their I/O has ended. */
  async sleep(ms) {
    await this.#inTurn(ms);
    await this.#inTurn(0);
  }

  /**
   * Jumps ahead, as for a machine that was suspended: each overdue timer fires once, in order. That takes no longer
   * for a day than for a minute, whereas `sleep` runs every poll of the day.
   */
  async skipTo(time) {
    await this.#inTurn(0, () => (this.#elapsedMs += Math.max(0, new Date(time).getTime() - this.nowMs())));
    await this.sleep(0);
  }

  /** Moves on a millisecond at once. Timers that fall due by it still wait for the I/O to end. */
  tick() {
    this.#elapsedMs++;
  }

  #inTurn(ms, action = () => {}) {
    return this.during(new Promise((resolve) => this.#set(ms, () => resolve(action()), false)));
  }

  #set(ms, run, repeats) {
    const entry = { dueMs: 0, fire: () => (repeats ? schedule() : this.#timers.delete(entry), run()) };
    let cancelled = false;
    const schedule = () => {
      this.#timers.delete(entry);
      entry.dueMs = this.#elapsedMs + ms;
      if (!cancelled) this.#timers.add(entry);
    };
    const timer = {
      cancel: () => {
        cancelled = true;
        this.#timers.delete(entry);
      },
      restart: schedule,
      unref: () => timer,
    };
    schedule();
    return timer;
  }

  async #run() {
    this.#running = true;
    try {
      for (await this.#untilIdle(); this.#waiters > 0; await this.#untilIdle()) this.#fireNext();
    } finally {
      this.#running = false;
    }
  }

  #fireNext() {
    let next;
    for (const entry of this.#timers) if (!next || entry.dueMs < next.dueMs) next = entry;
    if (!next) return;
    this.#elapsedMs = Math.max(this.#elapsedMs, next.dueMs);
    next.fire();
  }
}

/** Node waits whole milliseconds, and at least one. Without that, a loop of zero waits would stop the time. */
const asNodeWaits = (ms) => (ms >= 1 ? Math.trunc(ms) : 1);
