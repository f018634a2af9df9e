import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import { RiskPricing, type Pricer } from '../../market/risk-pricing.service.js';
import { putsBack } from '../../orders/requests/pull-keys.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import {
  InspectsRequests,
  PreviewsTrades,
  type DryRun,
  type Inspection,
  type Preview,
} from '../../orders/sending/pre-trade-check.js';
import { TerminalFailure, unlessTerminalFailed } from '../../protocol/failure.js';
import { difference } from '../../trading/grid.js';
import type { TradeIntent, IntentOf } from '../../trading/intent.js';
import type { Limits, InFlightExposure } from '../../trading/limits.js';
import { widensStop } from '../../trading/stops.js';
import { tagOf } from '../../trading/tag.js';
import { isMarketType } from '../../trading/vocabulary.js';
import { assessChange, assessEntry, type Assessment } from './assessment.js';
import { ConductChecks } from './conduct-checks.js';
import { tradingDay } from '../calendar.js';
import { demandsStop, judgeWithoutTerminal, onlyReduces, ruleNeedingSurvey } from './judge.js';
import { Losses } from '../losses/losses.service.js';
import { NewsCheck } from '../news/news-check.js';
import type { AccountSnapshot } from './account-snapshot.js';
import { MAX_FOLLOWED, InFlightTracker } from './in-flight-tracker.js';

/** Checks trades against an account's limits, both for the sender and for dry runs. */
@Injectable()
export class Guard {
  constructor(
    private readonly accounts: AccountsService,
    private readonly tracker: InFlightTracker,
    private readonly losses: Losses,
    private readonly pricing: RiskPricing,
    private readonly conduct: ConductChecks,
    private readonly news: NewsCheck,
  ) {}

  @InspectsRequests()
  async inspect(request: StoredRequest): Promise<Inspection | undefined> {
    // Read first. If another entry goes out after this read, `guardTurn` has moved, the hand-over fails, and this
    // request is checked again.
    const account = await this.accounts.find(request.accountId);
    if (!account?.limits) return undefined;
    const { id, intent: asked } = request;
    const judgesStops =
      demandsStop(account.limits) ||
      account.limits.max_requests_per_day !== undefined ||
      account.limits.news !== undefined;
    if (asked.kind === 'levels' && judgesStops && (await this.keepsStop(account, asked, request)))
      return { intent: { ...asked, tighten_only: true } };

    const { guardTurn } = account;
    // An order that is put back after a closed window was counted when it was first placed.
    const isNew = putsBack(request) === undefined;
    const limits = isNew ? account.limits : { ...account.limits, max_entries_per_day: undefined };
    const { breach, intent, inFlight, stake } = await this.assess(account, limits, asked);
    if (breach) return { breach };
    if (!inFlight || !stake)
      return { intent, clearance: { guardTurn, inFlight: intent.kind === 'place' ? null : account.inFlight } };
    const unseen = { ...stake, request: id, tag: 'comment' in intent ? tagOf(intent.comment) : undefined };
    const entries = inFlight.entries + Number(intent.kind === 'place' && isNew);
    return {
      intent,
      clearance: { guardTurn, inFlight: { ...inFlight, entries, unseen: [...inFlight.unseen, unseen] } },
    };
  }

  @PreviewsTrades()
  async preview(account: Account, intent: TradeIntent, dry?: DryRun): Promise<Preview> {
    return account.limits ? this.assess(account, account.limits, intent, dry) : { intent };
  }

  async snapshot(account: Account, limits: Limits, symbol?: string): Promise<AccountSnapshot> {
    const nowMs = Clock.nowMs();
    const { startMs } = tradingDay(limits, nowMs);
    const survey = await this.tracker.survey(account, startMs, symbol);
    return { ...survey, nowMs, ...(await this.losses.measure(account, limits, survey)) };
  }

  /**
   * Whether a change leaves the stop at least as tight as it is now, which can differ from when the change was asked
   * for. If the position cannot be read, a change that was an exit then still goes, because the host will only let it
   * tighten the stop.
   */
  private async keepsStop(account: Account, { identifier, sl }: IntentOf<'levels'>, { exposure }: StoredRequest) {
    if (!sl) return false;
    const positions = await this.accounts.terminalOf(account).call('positions', {}).catch(unlessTerminalFailed);
    const position = positions?.find((open) => open.identifier === identifier);
    if (!position) return exposure === 'exit';
    // Stating the same stop again protects nothing, so it must not use a request that is kept for exits.
    return sl === position.sl ? !account.limits?.max_requests_per_day : !widensStop(position, sl);
  }

  private async assess(
    account: Account,
    limits: Limits,
    asked: TradeIntent,
    dry?: DryRun,
  ): Promise<Assessment & { inFlight?: InFlightExposure }> {
    const intent = allowingLevelsAfterFill(limits, asked);
    const ofNews = await this.news.breachBy(intent, account, limits);
    // On a netting account a market order can be an exit, and only the survey tells.
    const mayReduce = intent.kind === 'place' && isMarketType(intent.type);
    const breach = judgeWithoutTerminal(limits, intent, Clock.nowMs()) ?? (mayReduce ? undefined : ofNews);
    const rule = ruleNeedingSurvey(limits, intent) ?? ofNews?.rule;
    if (breach || !rule) return { intent, breach };
    const unchecked = { intent, breach: ofNews ?? { rule, limit: null, value: null } };
    try {
      const found = await this.snapshot(account, limits, intent.symbol);
      if (found.inFlight.unseen.length >= MAX_FOLLOWED) return unchecked;
      const snapshot = dry ? leftAfter(dry, found) : found;
      if (ofNews && !(mayReduce && onlyReduces(intent, snapshot))) return { intent, breach: ofNews };
      let pricing: Promise<Pricer> | undefined;
      const pricer = () =>
        (pricing ??= this.pricing.pricerFor(account, intent.symbol, snapshot.specs, snapshot.info.currency));
      const context = { limits, snapshot, pricer };
      const isChange = intent.kind === 'modify' || intent.kind === 'levels';
      const assessment =
        intent.kind === 'place'
          ? await assessEntry(intent, context)
          : isChange && (await assessChange(intent, context));
      if (!assessment) return unchecked;
      const refusal = assessment.breach ?? (await this.conduct.judge(account, assessment.intent, snapshot, dry));
      return { ...assessment, breach: refusal, inFlight: snapshot.inFlight };
    } catch (error) {
      if (error instanceof TerminalFailure) return unchecked;
      throw error;
    }
  }
}

/**
 * Some brokers take no stop on a market order. The stop may then be set after the fill, or limits that demand one would
 * bar every entry.
 */
function allowingLevelsAfterFill(limits: Limits, intent: TradeIntent): TradeIntent {
  if (intent.kind !== 'place' || !isMarketType(intent.type) || !demandsStop(limits)) return intent;
  return { ...intent, levels_after_fill: intent.levels_after_fill ?? 'if_refused' };
}

function leftAfter({ closed, cancelled }: DryRun, snapshot: AccountSnapshot): AccountSnapshot {
  const positions = snapshot.positions
    .map((open) => ({ ...open, volume: difference(open.volume, closed.get(open.identifier) ?? 0) }))
    .filter(({ volume }) => volume > 0);
  return { ...snapshot, positions, orders: snapshot.orders.filter(({ ticket }) => !cancelled.has(ticket)) };
}
