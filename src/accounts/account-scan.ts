import { Clock } from '../clock/clock.js';
import type { Events } from '../platform/events.js';
import { TERMINAL_STATUS_CHANGED, type Terminals } from '../terminal/terminals.js';
import { ACCOUNT_CHANGED } from './account-events.js';
import type { AccountRepository, AccountSummary } from './account-repository.js';

/** The options that the `@Recurring` task of an `AccountScan` needs. Its `everyMs` may be a second at most. */
export const SCAN_SCHEDULE = { idleMs: 30_000, wakeOn: [ACCOUNT_CHANGED, TERMINAL_STATUS_CHANGED] };
/** A second short of the idle pause, since the run that finds it due can be that much later. */
const READ_ALL_AFTER_MS = SCAN_SCHEDULE.idleMs - 1000;
/** With more than this, reading all accounts is cheaper than naming them. */
const MAX_NAMED = 2000;

/**
 * `only` has the ids that were asked for, those of removed accounts too, and is undefined if all were read. Resolves
 * with whether something is still under way that no event will announce.
 */
type Visit = (accounts: AccountSummary[], only: readonly string[] | undefined) => Promise<boolean>;

/**
 * For a recurring task that compares accounts with their terminals. It reads only the accounts whose row or terminal has
 * changed, so that one terminal's trouble does not cost a pass over all. It reads all when a link has come or gone,
 * when events may have been lost, and every 30 s.
 */
export class AccountScan {
  private readonly changed = new Set<string>();
  private allDueAtMs = -Infinity;

  constructor(
    private readonly accounts: AccountRepository,
    events: Events,
    terminals: Terminals,
  ) {
    events.on(ACCOUNT_CHANGED, (account) => this.include(account));
    events.onPossibleLoss(() => this.includeAll());
    terminals.listen((event) => {
      if (event.method === 'state') this.include(event.params.account);
      if (event.method === 'link') this.includeAll();
    });
  }

  /** Has the next run visit the account. */
  include(account: string): void {
    if (this.changed.size < MAX_NAMED) this.changed.add(account);
    else if (!this.changed.has(account)) this.includeAll();
  }

  /** Returns what the task should. Only a pass over all may begin the idle pause, or changes would put off the next. */
  async run(visit: Visit): Promise<'idle' | undefined> {
    const only = Clock.monotonicMs() >= this.allDueAtMs ? undefined : [...this.changed];
    this.changed.clear();
    if (only?.length === 0) return undefined;
    if (!only) this.allDueAtMs = Clock.monotonicMs() + READ_ALL_AFTER_MS;
    try {
      const isBusy = await visit(await this.accounts.summaries(only), only);
      return only || isBusy ? undefined : 'idle';
    } catch (error) {
      this.includeAll();
      throw error;
    }
  }

  private includeAll(): void {
    this.allDueAtMs = -Infinity;
  }
}
