import { Inject, Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import pLimit from 'p-limit';
import { Clock } from '../../clock/clock.js';
import { PacedTask } from '../../clock/paced-task.js';
import { Feed } from '../../feed/feed.js';
import { REQUEST_MOVED } from '../../orders/requests/request-store.js';
import { Config } from '../../platform/config.js';
import { Events } from '../../platform/events.js';
import { Log } from '../../platform/log.js';
import { SHUTDOWN_WAIT_MS } from '../../platform/scheduler/scheduler.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { Terminals } from '../../terminal/terminals.js';
import { RecordOvertaken } from '../record-store.js';
import { AccountProgress } from './account-progress.js';
import { HistoryReader } from './history-reader.js';
import { PageQueue, type Pace } from './page-queue.js';

/** The trades of this time share one read, and the order that made the first has been answered by then. */
const GATHER_MS = 2000;
/** The first page of a pass, which is usually its last too. This has to keep up with the orders. */
const FIRST_PAGES: Pace = { pagesAtOnce: 4, restFactor: { whileQuiet: 0, whileTrading: 40 }, maxRestMs: 2000 };
/** The rest of a long pass, such as a back-fill. Together they take a quarter of the time, or a hundredth. */
const FURTHER_PAGES: Pace = { pagesAtOnce: 1, restFactor: { whileQuiet: 3, whileTrading: 100 }, maxRestMs: 5000 };
/** What someone who asks about an account waits for. */
const CATCH_UP = { pages: 10, waitMs: 3000, accountsAtOnce: 16, lagMs: 300 };

export type Standing = 'current' | 'behind' | 'offline';

interface KeptAccount {
  progress: AccountProgress;
  task: PacedTask;
  /** The page that is being read. It never rejects. */
  reading?: Promise<Page>;
  hasMorePages?: boolean;
}

interface Page {
  failed: boolean;
  nextInMs: number | undefined;
}

/**
 * Keeps every connected account's record up to date. A worker reads when the feed says that an account has traded, and
 * any process reads when it is asked about one. An account on which nothing happens costs nothing.
 */
@Injectable()
export class RecordKeeper implements BeforeApplicationShutdown {
  private readonly accounts = new Map<string, KeptAccount>();
  private readonly firstPages = new PageQueue(FIRST_PAGES, () => this.lastOrderAtMs);
  private readonly furtherPages = new PageQueue(FURTHER_PAGES, () => this.lastOrderAtMs);
  private readonly forCallers = pLimit(CATCH_UP.accountsAtOnce);
  private readonly isWorker: boolean;
  private readonly stopping = new AbortController();
  private lastOrderAtMs = -Infinity;

  constructor(
    private readonly history: HistoryReader,
    private readonly terminals: Terminals,
    feed: Feed,
    events: Events,
    @Inject(Config) { roles }: Config,
    @Inject(Log) private readonly log: Log,
  ) {
    this.isWorker = roles.includes('worker');
    feed.onTraded((account) => this.noteChange(account));
    terminals.onChange((account) => this.noteChange(account));
    feed.onEquity((readings) => {
      for (const { account, balance } of readings)
        if (this.accounts.get(account)?.progress.differsFrom(balance) ?? true) this.noteChange(account);
    });
    // A terminal is polled, so its word of Fillgate's own order can come after the order's answer.
    events.on(REQUEST_MOVED, ({ account }) => {
      this.lastOrderAtMs = Clock.monotonicMs();
      this.accounts.get(account)?.progress.noteChange(this.lastOrderAtMs);
    });
  }

  /** Records what has happened up to now, unless that takes too long. */
  async catchUp(account: string): Promise<Standing> {
    if (!this.terminals.find(account).isConnected) return 'offline';
    const [kept, askedAtMs] = [this.keep(account), Clock.monotonicMs()];
    if (kept.progress.isCurrent(askedAtMs)) return 'current';
    const reading = this.forCallers(async (): Promise<Standing> => {
      for (let pages = 0; !kept.progress.isCurrent(askedAtMs); pages++) {
        if (pages >= CATCH_UP.pages || Clock.monotonicMs() - askedAtMs >= CATCH_UP.waitMs) return 'behind';
        // The terminal's history is probably just behind its positions.
        if (pages > 0 && kept.progress.isInDoubt) await Clock.sleep(CATCH_UP.lagMs);
        const { failed, nextInMs } = await this.readPage(account, kept);
        if (nextInMs !== undefined && this.isWorker) kept.task.request(nextInMs);
        if (failed) return 'offline';
      }
      return 'current';
    });
    return Clock.timeout(reading, { milliseconds: CATCH_UP.waitMs, fallback: (): Standing => 'behind' });
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    for (const { task } of this.accounts.values()) task.stop();
    const pages = [...this.accounts.values()].flatMap(({ reading }) => reading ?? []);
    await Clock.timeout(Promise.all(pages), { milliseconds: SHUTDOWN_WAIT_MS, message: false });
  }

  private noteChange(account: string): void {
    if (!this.terminals.find(account).isConnected) {
      this.accounts.get(account)?.task.stop();
      this.accounts.delete(account);
      return;
    }
    const { progress, task } = this.keep(account);
    progress.noteChange(Clock.monotonicMs());
    if (this.isWorker) task.request(GATHER_MS);
  }

  private keep(account: string): KeptAccount {
    const kept: KeptAccount = this.accounts.get(account) ?? {
      progress: new AccountProgress(this.isWorker),
      task: new PacedTask(() => this.readInTurn(account, kept)),
    };
    this.accounts.set(account, kept);
    return kept;
  }

  private async readInTurn(account: string, kept: KeptAccount): Promise<number | undefined> {
    const queue = kept.hasMorePages ? this.furtherPages : this.firstPages;
    const { nextInMs } = await queue.read<Page>(async () =>
      this.stopping.signal.aborted ? { failed: true, nextInMs: undefined } : this.readPage(account, kept),
    );
    return nextInMs;
  }

  /** Whoever comes while a page is being read shares it. */
  private readPage(account: string, kept: KeptAccount): Promise<Page> {
    kept.reading ??= this.tryPage(account, kept).finally(() => (kept.reading = undefined));
    return kept.reading;
  }

  private async tryPage(account: string, kept: KeptAccount): Promise<Page> {
    const { progress } = kept;
    try {
      const terminal = this.terminals.find(account);
      const { pass, end } = await this.history.readPage(terminal, progress.nextPage(Clock.monotonicMs()));
      kept.hasMorePages = !end;
      return { failed: false, nextInMs: progress.afterPage(pass, end, Clock.monotonicMs()) };
    } catch (err) {
      if (err instanceof RecordOvertaken) return { failed: false, nextInMs: progress.afterFailure() };
      // A terminal's trouble shows in the account's status, so it is not logged here.
      if (!(err instanceof TerminalFailure)) this.log.warn({ err, account }, 'Trades could not be recorded');
      return { failed: true, nextInMs: progress.afterFailure() };
    }
  }
}
