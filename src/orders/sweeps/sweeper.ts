import { Inject, Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { Config } from '../../platform/config.js';
import { ApiError } from '../../platform/errors.js';
import type { Actor } from '../../platform/principal.js';
import { sha256 } from '../../platform/secrets.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { VolumeRules } from '../../trading/grid.js';
import type { Source } from '../../trading/tag.js';
import { PulledOrders } from '../pulled/pulled-orders.js';
import { RequestStore } from '../requests/request-store.js';
import { RequestWaiter } from '../requests/request-waiter.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { UNRESOLVED, stateOf } from '../requests/stages.js';
import { Intake } from '../sending/intake.js';
import type { Submission, Trade } from '../sending/new-request.js';
import { ExitPriority } from '../sending/exit-priority.js';
import { LAG_MS, type Open } from '../settlement/order-location.js';
import { planSweep, type SweepPlan, type SweepState } from './sweep-plan.js';
import { unlistedOrders } from './unlisted-orders.js';

const LAG_PAUSE_MS = 100;
/** The first of these go out while the next are stored. */
const STORED_AT_ONCE = 50;
/**
 * The longest that a round waits for its requests, so that one close that hangs does not delay the next round for the
 * others.
 */
const ROUND_WAIT_MS = 1000;

export interface Sweep extends Pick<SweepState, 'cause' | 'comment' | 'deviation' | 'magic'> {
  account: Account;
  actor: Actor;
  source: Source;
  /** Given to all of its requests, so that after a restore the host's journal shows which call made them. */
  fingerprint?: string;
  /** Whether to retry a failed attempt in the first round. In later rounds `at_once` becomes `after_back_off`. */
  retry: SweepState['retry'];
  untilMs: number;
  /** None of its requests is sent after this. */
  notAfterMs?: number;
  /** Picks what to close among all that is open. Undefined calls the sweep off. */
  select(open: Open, terminal: RemoteTerminal): Promise<SweepTargets | undefined>;
}

export interface SweepTargets extends Open, Pick<SweepState, 'lotLimits'> {
  /** The ids of requests whose orders are to be closed too, but do not show in the lists yet. */
  unlisted?: string[];
}

export interface SweepReport {
  /** Those that it made or waited for, as last seen. */
  requests: StoredRequest[];
  /** Null if the terminal did not answer the last read. */
  remaining: SweepTargets | null;
  /** Entries that may yet add to the account. Read before `remaining`, so that a fill shows in one of the two. */
  unanswered: string[];
  /** It ran out of time, or the terminal stopped answering, with work still to do. */
  cutShort: boolean;
}

/** Cancels orders and closes positions with ordinary requests, round after round, while it makes progress. */
@Injectable()
export class Sweeper {
  constructor(
    private readonly store: RequestStore,
    private readonly intake: Intake,
    private readonly waiter: RequestWaiter,
    private readonly exitPriority: ExitPriority,
    private readonly pulled: PulledOrders,
    @Inject(Config) private readonly config: Config,
  ) {}

  /** Throws a `TerminalFailure` only if the terminal could not be read at all. */
  async run(sweep: Sweep): Promise<SweepReport> {
    const requests = new Map<string, StoredRequest>();
    let unanswered: string[] = [];
    const report = (remaining: SweepTargets | null, cutShort: boolean) => ({
      requests: [...requests.values()],
      remaining,
      unanswered,
      cutShort,
    });

    for (let retry = sweep.retry; ; retry = retry === 'never' ? retry : 'after_back_off') {
      // The stored requests are read before the terminal. A close that ends in between then gets the same key again,
      // and is not sent twice.
      const record = await this.readRecord(sweep);
      unanswered = record.unanswered;
      const market = await this.exitPriority
        .read(sweep.account, (terminal) => readMarket(terminal, this.pulled, sweep))
        .catch((error: unknown) => {
          if (error instanceof TerminalFailure && requests.size > 0) return undefined;
          throw error;
        });
      if (!market) return report(null, true);
      if (market.calledOff) return report(market, false);

      const patienceMs = this.config.EXIT_PATIENCE_MS;
      const plan = planSweep({ ...sweep, ...record, ...market, retry, patienceMs, now: Clock.now() });
      for (const request of plan.awaited) requests.set(request.id, request);
      // An unknown close that nothing may follow can take minutes to settle, so only the others are waited for.
      const awaited = [...requests.values()].filter((request) =>
        plan.awaited.includes(request) ? request.stage !== 'unknown' : stateOf(request.stage) === 'pending',
      );
      const goesOn = plan.steps.length + awaited.length + (market.unlisted?.length ?? 0) > 0 || plan.followsSoon;
      if (!goesOn) return report(market, false);
      if (Clock.nowMs() >= sweep.untilMs) return report(market, true);

      const outcomeOf = (request: StoredRequest) =>
        this.waiter.outcome(request, Math.min(sweep.untilMs, Clock.nowMs() + ROUND_WAIT_MS));
      const outcomes = awaited.map(outcomeOf);
      await this.submit(sweep, plan, (request) => outcomes.push(outcomeOf(request)));
      for (const request of await Promise.all(outcomes)) requests.set(request.id, request);
      if (plan.steps.length === 0) await Clock.sleep(LAG_PAUSE_MS);
    }
  }

  /**
   * A `select` for a sweep that must leave nothing. When the lists are empty, it looks for recent orders that they do
   * not show yet.
   */
  async everything(open: Open, terminal: RemoteTerminal): Promise<SweepTargets> {
    if (open.positions.length + open.orders.length > 0) return open;
    const done = await this.store.recentlyDone(terminal.account, LAG_MS);
    return { ...open, unlisted: (await unlistedOrders(terminal, done, open)).map(({ id }) => id) };
  }

  /** Every request that a sweep has made, in order. */
  requestsOf(account: string, cause: string): Promise<StoredRequest[]> {
    return this.store.withKeyPrefix(account, `${cause}:`);
  }

  private async submit(sweep: Sweep, plan: SweepPlan, onTaken: (request: StoredRequest) => void): Promise<void> {
    const { account, actor, source, notAfterMs } = sweep;
    const exits = plan.steps.map(({ key, ...step }): [Submission, Trade] => [
      { account, actor, source, key, fingerprint: sweep.fingerprint ?? sha256(key) },
      { ...step, notAfterMs },
    ]);
    // In turn, because they are sent in the order in which they were stored.
    for (let from = 0; from < exits.length; from += STORED_AT_ONCE) {
      const some = exits.slice(from, from + STORED_AT_ONCE);
      const stored = await this.intake.submitExitsTogether(some);
      if (stored) stored.forEach((request) => onTaken(request));
      else await this.submitOneByOne(some, onTaken);
    }
  }

  private async submitOneByOne(exits: [Submission, Trade][], onTaken: (request: StoredRequest) => void): Promise<void> {
    for (const [submission, trade] of exits) {
      try {
        onTaken((await this.intake.submit(submission, () => trade)).request);
      } catch (error) {
        // Someone else is closing it. The next round waits for their request.
        if (!(error instanceof ApiError && error.code === 'symbol_busy')) throw error;
      }
    }
  }

  private async readRecord({ account, cause }: Sweep) {
    const attempts = await this.store.lastAttemptPerTarget(account.id, `${cause}:`);
    const unresolved = await this.store.inStages(account.id, UNRESOLVED);
    const cancels = unresolved.filter(({ intent, stage }) => intent.kind === 'cancel' && stateOf(stage) === 'pending');
    const entries = unresolved.filter(({ exposure, stage }) => exposure === 'entry' && stage !== 'queued');
    return {
      attempts,
      outstanding: [...(await this.store.outstandingCloses(account.id)), ...cancels],
      unanswered: entries.map((request) => request.id),
    };
  }
}

async function readMarket(terminal: RemoteTerminal, pulled: PulledOrders, sweep: Sweep) {
  // Orders first: one that fills between the two reads then shows in both lists rather than in neither.
  const orders = await pulled.pendingOn(terminal);
  const all = { orders, positions: await terminal.call('positions', {}) };
  const selected = await sweep.select(all, terminal);
  const open: SweepTargets = selected ?? all;

  const volumeRules = new Map<string, VolumeRules>();
  for (const symbol of new Set(open.positions.map((position) => position.symbol))) {
    // A symbol that cannot be read must not keep the others open, nor itself: its position goes in one order.
    const rules = await terminal.call('symbol', { symbol }).catch(() => undefined);
    if (rules) volumeRules.set(symbol, rules);
  }
  const fifo = open.positions.length > 1 && (await terminal.call('report', {})).info?.fifo_close === true;
  return { ...open, volumeRules, fifo, calledOff: !selected };
}
