import { Inject, Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { Config } from '../../platform/config.js';
import { hasElapsed } from '../../platform/elapsed.js';
import { KeyedTasks } from '../../platform/keyed-tasks.js';
import { Log } from '../../platform/log.js';
import { sha256 } from '../../platform/secrets.js';
import { TerminalFailure, unlessTerminalFailed } from '../../protocol/failure.js';
import type { InquiryAnswer } from '../../protocol/send.js';
import { Terminals } from '../../terminal/terminals.js';
import { sum, difference } from '../../trading/grid.js';
import type { Source } from '../../trading/tag.js';
import { PulledOrderGate } from '../pulled/pulled-order-gate.js';
import { filledLots } from '../requests/outcome.js';
import { repairIfBare } from '../requests/repair.js';
import { RequestStore } from '../requests/request-store.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { withholdForBreach, stepFor, withhold, type RequestStep } from '../requests/transition.js';
import { LAG_MS } from '../settlement/order-location.js';
import { closesOfSamePosition, earlierStopChange, isOverdue, inSendingOrder, positionsClosedBy } from './admission.js';
import { PreTradeCheck, type Inspection } from './pre-trade-check.js';
import { RejectionAdvisor } from './rejection-advisor.js';

/**
 * Once a host is asked about a request that it has not seen, it refuses that request for good. So another worker's
 * send gets this long to arrive before this one asks.
 */
const HAND_OVER_GRACE_MS = 1000;
/** The host reads the market before it sends, and the positions after. */
const HOST_OVERHEAD_MS = 10_000;

/**
 * The sources whose callers read advice on a rejection. Alerts and managed stops check the symbol's rules themselves,
 * and retry at once.
 */
const ADVISED: readonly (Source | 'journal')[] = ['rest', 'mcp', 'cli', 'dashboard'];

const MAX_INSPECTIONS = 3;
const LOOK_UP_EVERY_MS = 100;

/** Sends an account's waiting requests, one at a time. Two senders at once are safe, merely wasteful. */
@Injectable()
export class RequestSender {
  constructor(
    private readonly store: RequestStore,
    private readonly terminals: Terminals,
    private readonly preTradeCheck: PreTradeCheck,
    private readonly pulledOrders: PulledOrderGate,
    private readonly advisor: RejectionAdvisor,
    private readonly keyedTasks: KeyedTasks,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {}

  /**
   * Sends until nothing is waiting or the next request cannot go yet. In that case `StalledRequestScanner` wakes the
   * account again.
   */
  async drain(account: string): Promise<void> {
    while (this.keyedTasks.isAccepting) {
      const [first, next] = inSendingOrder(await this.store.unresolvedBriefly(account));
      if (!first) return;
      const head = await this.store.inFull(first);
      // Another sender has moved it on since the waiting requests were read.
      if (head?.stage !== first.stage) continue;
      const request = (next && (await this.stopChangeBefore(head))) ?? head;
      const moved = request.stage === 'sending' ? await this.recover(request) : await this.send(request);
      // A request that arrived meanwhile has queued a wake-up of its own.
      if (!moved || !next) return;
    }
  }

  private async stopChangeBefore(head: StoredRequest): Promise<StoredRequest | undefined> {
    if (head.stage !== 'queued' || head.exposure !== 'exit' || head.intent.kind !== 'levels') return undefined;
    return earlierStopChange(head, await this.store.inStages(head.accountId, ['queued']));
  }

  private async send(stored: StoredRequest, triesLeft = MAX_INSPECTIONS): Promise<boolean> {
    if (isOverdue(stored, Clock.nowMs())) return this.record(stored, withhold('expired'));
    const { step, order } = await this.pulledOrders.pass(stored);
    if (step) return this.record(stored, step);
    const queued = order && 'order' in stored.intent ? { ...stored, intent: { ...stored.intent, order } } : stored;
    const { session, isConnected } = this.terminals.of(queued.accountId, queued.hostId);
    if (!session || !isConnected) return false;

    if (queued.notBefore && (await this.hasBecomePartial(queued)))
      return this.record(queued, withhold('position_changed'));
    const inspection = await this.inspectUnlessOvertaken(queued);
    if (!inspection) return true;
    const { breach, clearance, intent = queued.intent } = inspection;
    if (breach) return this.record(queued, await this.withAdvice(queued, withholdForBreach(breach)));

    const { journal, boot } = session.hello;
    const exposure = intent.kind === 'levels' && inspection.intent ? (clearance ? 'neutral' : 'exit') : queued.exposure;
    const facts = { journal, boot, exposure, handedAt: Clock.now(), repair: repairIfBare(intent) };
    // The new ticket is stored, since an unclear outcome is settled by what became of that order.
    const withTicket = order ? { ...facts, intent: queued.intent } : facts;
    const handed = await this.store.advance(
      { ...queued, intent },
      { event: 'hand_over', facts: withTicket },
      clearance,
    );
    if (!handed) {
      const barred = await this.store.handOverObstacle(queued);
      if (barred !== 'limits') return !barred || this.record(queued, withhold(barred));
      this.preTradeCheck.expectLimitsOn(queued.accountId);
      return triesLeft > 1 && this.send(stored, triesLeft - 1);
    }
    // The row keeps the intent that was asked for. The host gets the guard's version, and `sent` records what went out.
    const request = { ...handed, intent: queued.intent };
    if (!session.isOpen) return this.record(request, withhold('account_not_connected'));

    // A crash from here on leaves `sending`, which `recover` resolves with the host's journal.
    const frame = {
      account: request.accountId,
      request: request.id,
      keyHash: request.idempotencyKey === null ? null : sha256(request.idempotencyKey),
      fingerprint: request.idempotencyKey === null ? undefined : request.fingerprint,
      journal,
      boot,
      exposure,
      epoch: request.epoch,
      intent,
      deadlineMs: session.toHostClockMs(request.expiresAt),
      timeoutMs: this.config.SEND_TIMEOUT_MS,
    };
    return this.recordAnswer(request, session.call('send', frame, this.answerTimeoutMs));
  }

  /**
   * For a close of a whole position that has waited behind an unclear one. If lots were added meanwhile it is now a
   * partial close, and both could execute.
   */
  private async hasBecomePartial(close: StoredRequest): Promise<boolean> {
    const { accountId, hostId, createdAt, positionBefore } = close;
    const done = closesOfSamePosition(close, await this.store.recentlyDone(accountId, LAG_MS));
    // An earlier close that had already shrunk the position when this one was made must not be subtracted twice.
    const isNews = (earlier: StoredRequest) =>
      (earlier.settledAt ?? 0) >= createdAt && (earlier.positionBefore?.volume ?? 0) <= (positionBefore?.volume ?? 0);
    const closedLots = sum(done.filter(isNews).map(filledLots));
    const positions = await this.terminals.of(accountId, hostId).call('positions', {}).catch(unlessTerminalFailed);
    const position = positions?.find(({ identifier }) => positionsClosedBy(close).includes(identifier));
    return position !== undefined && position.volume > difference(positionBefore?.volume ?? 0, closedLots);
  }

  /**
   * Returns undefined if an exit arrives during the guard's reads, which can be slow. The exit then goes first, and
   * this request is checked again.
   */
  private async inspectUnlessOvertaken(queued: StoredRequest): Promise<Inspection | undefined> {
    const inspecting = this.preTradeCheck.inspect(queued);
    for (;;) {
      const inspection = await Clock.timeout(inspecting, { milliseconds: LOOK_UP_EVERY_MS, message: false });
      if (inspection) return inspection;
      const [first] = inSendingOrder(await this.store.unresolvedBriefly(queued.accountId));
      const exit = first?.exposure === 'exit' && first.id !== queued.id && (await this.store.inFull(first));
      // Unless the exit is a change of a stop that has to wait for an earlier change, which may be this request.
      if (exit && !(await this.stopChangeBefore(exit))) return undefined;
    }
  }

  /** For a request that was handed over by a sender that has died, stalled or lost its link. */
  private async recover(request: StoredRequest): Promise<boolean> {
    const session = this.terminals.link(request.hostId)?.session;
    if (!session || !hasElapsed(request.handedAt ?? 0, HAND_OVER_GRACE_MS)) return false;
    const about = { account: request.accountId, request: request.id };
    return this.recordAnswer(request, session.call('inquire', about, this.answerTimeoutMs));
  }

  private get answerTimeoutMs(): number {
    return this.config.SEND_TIMEOUT_MS + HOST_OVERHEAD_MS;
  }

  private async recordAnswer(request: StoredRequest, answer: Promise<InquiryAnswer>): Promise<boolean> {
    try {
      return await this.record(request, await this.withAdvice(request, stepFor(request, await answer)));
    } catch (err) {
      if (!(err instanceof TerminalFailure)) throw err;
      // That the host did not answer says nothing about the trade. It is asked again.
      this.log.warn({ request: request.id, cause: err.message }, 'A host did not answer about a request');
      return false;
    }
  }

  /** Adds advice to a rejection before it is stored, so that the first answer and every replay say the same. */
  private async withAdvice(
    { accountId, hostId, source, intent }: StoredRequest,
    step: RequestStep,
  ): Promise<RequestStep> {
    const { result, sent } = step.facts ?? {};
    const isRejection = result?.kind === 'breach' || (result?.kind === 'answer' && step.event === 'reject');
    if (!isRejection || !ADVISED.includes(source)) return step;
    const terminal = this.terminals.of(accountId, hostId);
    const advice =
      result.kind === 'breach'
        ? await this.advisor.onBreach(terminal, intent, result)
        : sent && (await this.advisor.onRetcode(terminal, intent, sent, result.retcode));
    return advice ? { ...step, facts: { ...step.facts, result: { ...result, advice } } } : step;
  }

  private async record(request: StoredRequest, step: RequestStep): Promise<true> {
    const moved = await this.store.advance(request, step);
    if (moved) this.log.info({ request: moved.id, account: moved.accountId, stage: moved.stage }, 'Trade request');
    return true;
  }
}
