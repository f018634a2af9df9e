import { Inject, Injectable } from '@nestjs/common';
import { NamedAccounts } from '../../accounts/named-accounts.js';
import { Clock } from '../../clock/clock.js';
import { Config } from '../../platform/config.js';
import { isDuplicate } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import { Events, type Topic } from '../../platform/events.js';
import { Notices } from '../../platform/notices.js';
import { Overload } from '../../platform/overload/overload.js';
import { sha256 } from '../../platform/secrets.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { Terminals } from '../../terminal/terminals.js';
import { askedFor, noticeAbout } from '../requests/request-notices.js';
import { RequestStore } from '../requests/request-store.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { stateOf } from '../requests/stages.js';
import { transition, withhold, withholdForBreach, type RequestStep } from '../requests/transition.js';
import { closesOfSamePosition, followsAt, mayBeFollowed, refuseEntry, symbolBusy } from './admission.js';
import { BudgetExceeded, Budgets, notApproved, usesBudget } from './budgets.js';
import { newRequest, type Submission, type Trade } from './new-request.js';
import { PreTradeCheck } from './pre-trade-check.js';
import { SendQueue } from './send-queue.js';

/** A request has been stored that waits for a person. */
export const APPROVAL_WANTED: Topic<null> = { name: 'approval_wanted' };

interface IntakeResult {
  request: StoredRequest;
  replayed: boolean;
}

type Prepare = () => Trade | Promise<Trade>;
export type OwnSubmission = Omit<Submission, 'fingerprint'> & { key: string; fingerprint?: string };

const withFingerprint = (own: OwnSubmission): Submission => ({
  ...own,
  fingerprint: own.fingerprint ?? sha256(own.key),
});

function withholdFor(refusal: ApiError | TerminalFailure): RequestStep {
  if (refusal instanceof BudgetExceeded) return withholdForBreach(refusal.breach);
  const { code } = refusal;
  if (code === 'symbol_busy' || code === 'account_not_connected' || code === 'no_price') return withhold(code);
  return withhold(refusal instanceof TerminalFailure ? 'terminal_error' : 'busy');
}

/** Takes a trade request in: once this returns it is in MySQL, and will reach a recorded outcome. */
@Injectable()
export class Intake {
  constructor(
    private readonly events: Events,
    private readonly store: RequestStore,
    private readonly queue: SendQueue,
    private readonly overload: Overload,
    private readonly budgets: Budgets,
    private readonly preTradeCheck: PreTradeCheck,
    private readonly notices: Notices,
    private readonly terminals: Terminals,
    private readonly namedAccounts: NamedAccounts,
    @Inject(Config) private readonly config: Config,
  ) {}

  /**
   * `prepare` builds the trade or throws a refusal. If the key is known, its request is returned in place of any
   * refusal, even if it was stored during this call: a repeated close must get its first answer, not "no such
   * position".
   */
  async submit(submission: Submission, prepare: Prepare): Promise<IntakeResult> {
    // A recovered request is stored under its key's hash, so the unique index would not catch the key.
    const recovered = submission.account.hasRecoveredKeys && (await this.replay(submission));
    if (recovered) return recovered;
    try {
      const request = await this.take(submission, await prepare());
      if (request.stage === 'awaiting') await this.askForApproval(request);
      else this.queue.wake(request.accountId);
      return { request, replayed: false };
    } catch (error) {
      const replay = (error instanceof ApiError || error instanceof TerminalFailure) && (await this.replay(submission));
      if (replay) return replay;
      throw error;
    }
  }

  /**
   * Stores one account's closes and cancels in one statement, and returns them. If any needs a decision of its own, as
   * when its key is known or its position is being closed, it stores none, and they have to be submitted one by one.
   */
  async submitExitsTogether(exits: readonly [Submission, Trade][]): Promise<StoredRequest[] | undefined> {
    const account = exits[0]?.[0].account;
    if (!account || account.hasRecoveredKeys) return undefined;
    const outstanding = await this.store.outstandingCloses(account.id);
    const requests = exits.map(([submission, trade]) => newRequest(submission, trade, this.config));
    const isPlain = (request: StoredRequest) =>
      request.exposure === 'exit' && closesOfSamePosition(request, outstanding).length === 0;
    if (!requests.every(isPlain)) return undefined;
    try {
      await this.store.insertTogether(requests);
    } catch (error) {
      if (isDuplicate(error)) return undefined;
      throw error;
    }
    this.queue.wake(account.id);
    return requests;
  }

  /**
   * For keys that Fillgate makes itself, which several workers may submit at once. A refused trade is stored as not
   * sent. Otherwise one worker could give it up while another, a moment later, got it through.
   */
  async submitOwn(own: OwnSubmission, trade: Trade, prepare: Prepare = () => trade): Promise<StoredRequest> {
    try {
      return (await this.submit(withFingerprint(own), prepare)).request;
    } catch (error) {
      if (!(error instanceof ApiError || error instanceof TerminalFailure)) throw error;
      return this.withholdOwn(own, trade, withholdFor(error));
    }
  }

  /** Stores the trade as not sent. If another worker has stored it already, that request stands. */
  async withholdOwn(own: OwnSubmission, trade: Trade, step: RequestStep): Promise<StoredRequest> {
    const submission = withFingerprint(own);
    const queued = newRequest(submission, trade, this.config);
    const withheld = { ...queued, ...transition(queued, step, Clock.now()) };
    return this.store.insert(withheld).then(
      () => withheld,
      async (failure: unknown) => {
        const first = isDuplicate(failure) && (await this.replay(submission));
        if (first) return first.request;
        throw failure;
      },
    );
  }

  async replay({ account, key, fingerprint }: Submission): Promise<IntakeResult | undefined> {
    if (key === undefined) return undefined;
    if (account.hasRecoveredKeys) await this.store.reuniteKey(account.id, key);
    const first = await this.store.findByKey(account.id, key);
    if (!first) return undefined;
    if (first.fingerprint === fingerprint) return { request: first, replayed: true };
    throw new ApiError(
      'key_reused',
      `This idempotency key belongs to a different trade, ${first.id}, which is ${stateOf(first.stage)}. ` +
        'Nothing was sent. Use a new key for a new trade.',
    );
  }

  private async take(submission: Submission, trade: Trade): Promise<StoredRequest> {
    const { approval, approvedBefore } = trade;
    if (approval && approvedBefore === false) throw new BudgetExceeded(notApproved(submission.budget, approval.lots));
    const request = await this.admit(newRequest(submission, trade, this.config), submission, trade);
    const budget = usesBudget(request) && submission.budget;
    try {
      if (!budget) await this.store.insert(request);
      else if (!(await this.budgets.insertWithin(budget, request, trade.withoutApproval)))
        return await this.take(submission, {
          ...trade,
          approval: trade.withoutApproval?.approval,
          withoutApproval: undefined,
        });
      return request;
    } catch (error) {
      if (!isDuplicate(error)) throw error;
      // Either the key is known, or another close of the position was stored in the same instant.
      await this.admit(request, submission, {});
      throw symbolBusy([], 'Another close of this position came first.');
    }
  }

  private askForApproval(request: StoredRequest): Promise<void> {
    this.events.publish(APPROVAL_WANTED, null);
    const message = `${askedFor(request)} waits for approval: ${request.approval?.url ?? ''}`;
    return this.notices.tell(noticeAbout(request, 'approval_wanted', message));
  }

  /** The request as it may be stored, or else a refusal. */
  private async admit(
    request: StoredRequest,
    { account }: Submission,
    { closesAll }: Pick<Trade, 'closesAll'>,
  ): Promise<StoredRequest> {
    if (request.claim !== null) return this.admitClose(request, closesAll);
    if (request.exposure === 'exit') return request;
    const unresolved = this.namedAccounts.takeIdle(account) ? [] : await this.store.unresolvedBriefly(account.id);
    const refusal =
      (request.exposure === 'entry' && refuseEntry(request, unresolved)) || this.overload.refuseWhenFull(unresolved);
    if (refusal) throw refusal;
    if (unresolved.length === 0 && request.stage === 'queued' && request.intent.kind === 'place')
      this.preTradeCheck.begin(request);
    return request;
  }

  private async admitClose(request: StoredRequest, closesAll = false): Promise<StoredRequest> {
    const { accountId, hostId, idempotencyKey: key } = request;
    const { EXIT_PATIENCE_MS: patienceMs, REQUEST_DEADLINE_MS } = this.config;
    const earlier = closesOfSamePosition(request, await this.store.outstandingCloses(accountId));
    const isRepeat = (close: StoredRequest) => key !== null && close.idempotencyKey === key;
    const blocking = earlier.filter(
      (close) => !closesAll || isRepeat(close) || !mayBeFollowed(close, patienceMs, Clock.nowMs()),
    );
    if (blocking.length > 0) throw symbolBusy(blocking, 'An earlier close of this position is unresolved.');
    if (earlier.length === 0) return request;

    for (const close of earlier) if (close.claim !== null) await this.store.note(close, { claim: null });
    // On a hedging account a second close of a position is simply rejected, so it need not wait.
    const { info } = await this.terminals.of(accountId, hostId).call('report', {});
    if (info?.margin_mode === 'hedging') return request;
    const notBefore = followsAt(earlier, patienceMs, Clock.nowMs());
    return {
      ...request,
      notBefore,
      expiresAt: new Date(Math.max(notBefore.getTime(), Clock.nowMs()) + REQUEST_DEADLINE_MS),
    };
  }
}
