import { TerminalFailure } from '../../protocol/failure.js';

const MAX_WAITING_CALLS = 1000;

/** A real terminal serves one call at a time, so while it is stuck the others wait their turn. */
export class CallQueue {
  private readonly waiting: { proceed: () => void; fail: (failure: TerminalFailure) => void }[] = [];

  constructor(private readonly isStuck: () => boolean) {}

  /** Makes the call before returning, unless the terminal is stuck. */
  run<Result>(call: () => Result | Promise<Result>): Promise<Result> {
    const attempt = () => new Promise<Result>((resolve) => resolve(call()));
    if (!this.isStuck()) return attempt();
    if (this.waiting.length >= MAX_WAITING_CALLS) {
      return Promise.reject(new TerminalFailure('engine_busy', 'Too many calls are waiting for the terminal.'));
    }
    return new Promise((resolve, fail) => this.waiting.push({ proceed: () => resolve(attempt()), fail }));
  }

  resume(): void {
    // Checked each time, because a resumed call can make the terminal hang again.
    while (this.waiting.length > 0 && !this.isStuck()) this.waiting.shift()?.proceed();
  }

  abandon(): void {
    for (const { fail } of this.waiting.splice(0)) {
      fail(new TerminalFailure('terminal_timeout', 'The terminal did not answer.'));
    }
  }
}
