import { readFileSync } from 'node:fs';

/** Linux counts a process's time in these. */
const TICK_MS = 10;

/** Adds up the processor time of each part of a cluster, over all of its starts. It reads /proc, so elsewhere it has none. */
export class ProcessorTime {
  #byPid = new Map();
  #timer;

  /** `processes()` gives the `{ name, pid }` of those that run now. */
  constructor(processes) {
    this.processes = processes;
    this.#timer = setInterval(() => this.sample(), 500).unref();
  }

  /** Call it before a kill too, or the time since the last sample is lost. */
  sample() {
    for (const { name, pid } of this.processes()) {
      try {
        const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
        this.#byPid.set(pid, { name, ms: (Number(fields[11]) + Number(fields[12])) * TICK_MS });
      } catch {
        // It has ended, and its last sample stands.
      }
    }
  }

  /** Returns a function that gives the milliseconds of each name since this call. */
  begin() {
    const before = this.#totals();
    return () => Object.fromEntries([...this.#totals()].map(([name, ms]) => [name, ms - (before.get(name) ?? 0)]));
  }

  stop() {
    clearInterval(this.#timer);
  }

  #totals() {
    this.sample();
    const totals = new Map();
    for (const { name, ms } of this.#byPid.values()) totals.set(name, (totals.get(name) ?? 0) + ms);
    return totals;
  }
}
