import { Injectable } from '@nestjs/common';
import { AccountsService } from '../../accounts/accounts.service.js';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import { ConsumesFeed, type FeedConsumer, type Interest, type LiveAccount } from '../../feed/consumer.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { hasRules, isTimeUp, needsCosts } from '../../trading/exit-rules.js';
import type { SymbolSpec, Tick } from '../../trading/records.js';
import { BreakEvenCosts } from './break-even-costs.js';
import { callsForTrade, pushedStateOf, tradesSignature, type CachedPosition } from './cached-position.js';
import { ExitPlanNotices } from './exit-plan-notices.js';
import { ExitPlanReader } from './exit-plan-reader.js';
import { EXIT_PLANS, ExitPlanStore } from './exit-plan-store.js';
import { ExitPlanTrader } from './exit-plan-trader.js';
import type { ExitPlan } from './exit-plan.entity.js';
import { PlanWaits, type StopMoves } from './plan-waits.js';
import { TimedExits } from './timed-exits.js';

const SOONEST_REVIEW_MS = 100;
/** After a failure, while an entry is unresolved, and while the feed lacks a position or its price. */
const REVIEW_IN_DOUBT_MS = 1000;
/** Nothing should have changed unseen. This bounds the harm if it has. */
const REVIEW_AT_REST_MS = 60_000;
const MAX_ACCOUNTS = 100_000;

/** What the last review of an account found, and the pushed state that it was made for. */
interface LastReview {
  plans: readonly ExitPlan[];
  trades: string;
  atMs: number;
  validForMs: number;
  positions: CachedPosition[];
}

/**
 * Runs exit plans on the feed. Each pushed quote is judged in memory. Only when it calls for a trade, a closing time comes,
 * or the plans or the positions have changed, does a review read MySQL and the terminal afresh. Only a review trades.
 */
@Injectable()
export class ExitPlanRunner implements FeedConsumer<ExitPlan[]> {
  private readonly reviews = new BoundedCache<string, LastReview>({ max: MAX_ACCOUNTS });

  constructor(
    private readonly accounts: AccountsService,
    private readonly store: ExitPlanStore,
    private readonly reader: ExitPlanReader,
    private readonly trader: ExitPlanTrader,
    private readonly timedExits: TimedExits,
    private readonly costs: BreakEvenCosts,
    private readonly waits: PlanWaits,
    private readonly notices: ExitPlanNotices,
  ) {}

  async interests(only?: readonly string[]): Promise<Interest<ExitPlan[]>[]> {
    const byAccount = new Map<string, ExitPlan[]>();
    for (const plan of await this.store.onAccounts(only))
      byAccount.set(plan.accountId, [...(byAccount.get(plan.accountId) ?? []), plan]);
    return [...byAccount].map(([account, data]) => {
      const symbols = new Set(data.filter(({ rules }) => hasRules(rules)).map(({ symbol }) => symbol));
      return { account, symbols: [...symbols], data };
    });
  }

  /** Returns the milliseconds after which it wants to be called even if nothing is pushed. */
  @ConsumesFeed({ name: EXIT_PLANS, on: ['trades', 'quotes'] })
  async onChange(live: LiveAccount, plans: ExitPlan[]): Promise<number> {
    const nowMs = Clock.monotonicMs();
    const trades = tradesSignature(live, plans);
    const last = this.reviews.get(live.id);
    const isCurrent = last?.trades === trades && last.plans === plans && nowMs < expiryOf(last, live);
    if (isCurrent && !last.positions.some((cached) => callsForTrade(cached, live, nowMs)))
      return nextCallMs(last, live, nowMs);

    // Stored first, so that a review that throws is not repeated on every quote.
    const review: LastReview = { plans, trades, atMs: nowMs, validForMs: REVIEW_IN_DOUBT_MS, positions: [] };
    this.reviews.set(live.id, review);
    Object.assign(review, await this.review(live.id, isCurrent ? last.positions : []));
    return nextCallMs(review, live, nowMs);
  }

  /** `earlier` are the last review's positions, whose pauses carry over. */
  private async review(id: string, earlier: CachedPosition[]): Promise<Pick<LastReview, 'validForMs' | 'positions'>> {
    const readAt = Clock.now();
    const [account, plans] = await Promise.all([this.accounts.find(id), this.store.onAccount(id)]);
    if (!account || plans.length === 0) return { validForMs: REVIEW_AT_REST_MS, positions: [] };
    const terminal = this.accounts.terminalOf(account);
    const positions: CachedPosition[] = [];
    const failures: unknown[] = [];
    let validForMs = REVIEW_AT_REST_MS;
    try {
      const reading = await this.reader.read(account, terminal, plans);
      const { managed, closing, ended, inDoubt } = reading;
      const pauseMs = await this.timedExits.act({ account, terminal, reading, readAt });
      validForMs = Math.min(validForMs, Clock.nowMs() - readAt.getTime() + pauseMs, untilNextCloseMs(plans, readAt));

      const markets = new Map<string, Promise<[SymbolSpec, Tick]>>();
      // Read once, so that every stop which is due gets its turn, and not only the first.
      let allowance: Promise<StopMoves | undefined> | undefined;
      const stopMoves = () => (allowance ??= this.waits.stopMoves(account));
      for (const each of managed) {
        const { symbol } = each.position;
        const market =
          markets.get(symbol) ?? Promise.all([terminal.call('symbol', { symbol }), terminal.call('tick', { symbol })]);
        markets.set(symbol, market);
        try {
          const [spec, quote] = await market;
          // A rung would only stand in the way of the close of the whole.
          const rules = isTimeUp(each.rules, readAt.getTime()) ? { ...each.rules, ladder: null } : each.rules;
          const costDistance = needsCosts(each.position, rules, quote, { spec, pipSize: each.pipSize })
            ? await this.costs.distanceFor(account, terminal, each.position, spec).catch((error: unknown) => {
                // The stop goes to the entry meanwhile, and further once the costs can be read.
                failures.push(error);
                return 0;
              })
            : undefined;
          const pauses = await this.trader.act(
            account,
            { ...each, rules },
            { terminal, spec, quote, costDistance, closing, readAt, stopMoves },
          );
          const before = earlier.find(({ target }) => target === each.target);
          positions.push({ ...before, ...each, rules, costDistance, ...pauses });
        } catch (error) {
          // One symbol without a price must not stop the plans on the others.
          failures.push(error);
        }
      }
      await this.store.delete(
        id,
        ended.map(({ target }) => target),
      );
      validForMs = Math.min(validForMs, ...inDoubt.map(doubtPauseMs));
    } catch (error) {
      failures.push(error);
    }

    // The account's status shows a terminal that is away, and that has a notice of its own.
    this.notices.noteReview(account, this.accounts.terminalOf(account).isConnected ? failures[0] : undefined);
    for (const error of failures) if (!(error instanceof TerminalFailure)) throw error;
    return { positions, validForMs: failures.length > 0 ? Math.min(validForMs, REVIEW_IN_DOUBT_MS) : validForMs };
  }
}

/** Infinity if no closing time lies ahead. */
function untilNextCloseMs(plans: readonly ExitPlan[], since: Date): number {
  const waitsMs = plans.map(({ rules }) => (rules.closeAtMs ?? 0) - since.getTime());
  return Math.min(...waitsMs.filter((waitMs) => waitMs > 0));
}

/** A new entry is mostly resolved within a moment, so it is looked for often at first. */
function doubtPauseMs({ createdAt }: ExitPlan): number {
  const ageMs = Math.abs(Clock.nowMs() - createdAt.getTime());
  return Math.min(Math.max(SOONEST_REVIEW_MS, ageMs / 4), REVIEW_IN_DOUBT_MS);
}

function expiryOf({ atMs, validForMs, positions }: LastReview, live: LiveAccount): number {
  const isMissingFromFeed = positions.some((cached) => !pushedStateOf(cached, live));
  return atMs + (isMissingFromFeed ? Math.min(validForMs, REVIEW_IN_DOUBT_MS) : validForMs);
}

/** Until the review expires, or a pause ends that was still running at `sinceMs`. */
function nextCallMs(review: LastReview, live: LiveAccount, sinceMs: number): number {
  const pauseEnds = review.positions.flatMap(({ stopUntilMs = 0, trailingUntilMs = 0, rungUntilMs = 0 }) => [
    stopUntilMs,
    trailingUntilMs,
    rungUntilMs,
  ]);
  const nextMs = Math.min(expiryOf(review, live), ...pauseEnds.filter((endMs) => endMs > sinceMs));
  return Math.max(1, Math.ceil(nextMs - Clock.monotonicMs()));
}
