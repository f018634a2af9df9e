import pLimit, { type LimitFunction } from 'p-limit';
import { Clock } from '../../clock/clock.js';

/** Orders count as coming until there has been none for this long. */
const QUIET_MS = 1000;

export interface Pace {
  pagesAtOnce: number;
  /** A page is followed by a rest of so many times its own length. */
  restFactor: { whileQuiet: number; whileTrading: number };
  maxRestMs: number;
}

/** Reading a history shares the processor, MySQL and the terminal with orders, so it rests, and more while they come. */
export class PageQueue {
  private readonly limit: LimitFunction;

  /** `lastOrderAtMs` is on the monotonic clock. */
  constructor(
    private readonly pace: Pace,
    private readonly lastOrderAtMs: () => number,
  ) {
    this.limit = pLimit(pace.pagesAtOnce);
  }

  /** Resolves after the rest. A page that failed has spent its time waiting, and earns none. */
  read<Page extends { failed: boolean }>(readPage: () => Promise<Page>): Promise<Page> {
    return this.limit(async () => {
      const startedMs = Clock.monotonicMs();
      const page = await readPage();
      if (!page.failed) await this.rest(Clock.monotonicMs() - startedMs);
      return page;
    });
  }

  private async rest(tookMs: number): Promise<void> {
    const [{ restFactor, maxRestMs }, fromMs] = [this.pace, Clock.monotonicMs()];
    const endAfter = (factor: number) => fromMs + Math.min(factor * tookMs, maxRestMs);
    const [earliestMs, latestMs] = [endAfter(restFactor.whileQuiet), endAfter(restFactor.whileTrading)];
    const leftMs = () =>
      Math.max(earliestMs, Math.min(latestMs, this.lastOrderAtMs() + QUIET_MS)) - Clock.monotonicMs();
    while (leftMs() >= 1) await Clock.sleep(Math.ceil(leftMs()), { ref: false });
  }
}
