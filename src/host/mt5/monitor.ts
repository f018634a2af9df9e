/** MT5 has no events, so an attached terminal is polled: for its status, its broker's clock and its trades. */
import { Clock } from '../../clock/clock.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { AccountInfo } from '../../trading/records.js';
import type { BrokerClockTracker } from './broker-clock-tracker.js';
import { conditionsOf, ConditionError, type Conditions } from './conditions.js';
import type { Mt5Context } from './context.js';
import { judgeLogin } from './login-verdict.js';
import { readTrace } from './login.js';
import type { Reads } from './reads.js';
import { markLog, type LogMark } from './terminal-log.js';
import type { TradeWatch } from './trade-watch.js';
import { accountInfo, type Status } from './translate.js';

const MAX_FAILED_POLLS = 3;

export interface MonitorParts {
  reads: Reads;
  clockTracker: BrokerClockTracker;
  trades: TradeWatch;
  report: (conditions: Conditions) => void;
  reading: (info: AccountInfo) => void;
}

export class Monitor {
  private announced = false;

  constructor(
    private readonly context: Mt5Context,
    private readonly parts: MonitorParts,
  ) {}

  /** Polls until it is aborted, or throws a `ConditionError` that calls for a new login. */
  async watch(first: Status, signal: AbortSignal): Promise<never> {
    const { timings, folder } = this.context;
    const { reads, clockTracker, trades, report, reading } = this.parts;
    const mark = await markLog(folder.copy);
    let readyAtMs = Clock.monotonicMs();
    const clockByMs = readyAtMs + timings.firstClockMs;
    clockTracker.measureAgain();

    for (let status = first; ; status = await this.nextStatus(signal)) {
      signal.throwIfAborted();
      const conditions = conditionsOf(status, reads.identity);
      const [condition] = conditions;
      // Times cannot be converted without the clock, so it is worth a short wait. In a closed market it never comes.
      this.announced ||= clockTracker.clock !== null || Clock.monotonicMs() >= clockByMs;
      if (this.announced) report(conditions);

      if (condition === 'ready' && status.account) {
        readyAtMs = Clock.monotonicMs();
        reading(accountInfo(status.terminal, status.account));
        await clockTracker.look().catch(ignoreFailedRead);
        await trades.look().catch(ignoreFailedRead);
        continue;
      }
      clockTracker.measureAgain();
      if (condition === 'wrong_account') {
        if (Clock.monotonicMs() - readyAtMs >= timings.wrongAccountMs) throw new ConditionError('wrong_account');
      } else {
        await this.endIfRefused(mark);
      }
    }
  }

  /** A terminal that has lost its link reconnects by itself, but may not try again once the broker has said no. */
  private async endIfRefused(since: LogMark): Promise<void> {
    const trace = await readTrace(this.context, since);
    const verdict = judgeLogin({ trace, reachedBefore: true, authFailed: false, unlisted: false, outOfTime: false });
    if (verdict) throw new ConditionError(verdict);
  }

  private async nextStatus(signal: AbortSignal): Promise<Status> {
    for (let failures = 0; failures < MAX_FAILED_POLLS;) {
      await Clock.sleep(this.context.timings.pollMs, { signal });
      try {
        return await this.parts.reads.status('poll');
      } catch (error) {
        // A poll that timed out in the queue gave way to other calls, which is no fault of the terminal's.
        if (!(error instanceof TerminalFailure && error.code === 'terminal_timeout')) failures += 1;
      }
    }
    throw new ConditionError('not_answering');
  }
}

/** The next poll tries again. */
function ignoreFailedRead(error: unknown): undefined {
  if (!(error instanceof TerminalFailure)) throw error;
}
