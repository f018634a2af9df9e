import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { KeyedTasks } from '../../platform/keyed-tasks.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import type { HostSession } from '../../terminal/host-session.js';
import { Terminals } from '../../terminal/terminals.js';
import { sum, difference } from '../../trading/grid.js';
import { orderNamedBy, PulledOrderGate } from '../pulled/pulled-order-gate.js';
import { filledLots } from '../requests/outcome.js';
import { repairIfBare } from '../requests/repair.js';
import { RequestStore, type RequestSummary } from '../requests/request-store.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { withholdForBreach, withhold, type RequestStep } from '../requests/transition.js';
import { LAG_MS } from '../settlement/order-location.js';
import {
  closesOfSamePosition,
  earlierStopChange,
  isOverdue,
  inSendingOrder,
  nextToSend,
  positionsClosedBy,
} from './admission.js';
import { HostExchange } from './host-exchange.js';
import { PreTradeCheck, type Inspection } from './pre-trade-check.js';

const MAX_INSPECTIONS = 3;
const LOOK_UP_EVERY_MS = 100;

/**
 * What came of a request's turn. It was `sent` by this sender, or `moved` in some other way. With `look_again` it has not
 * had its turn, and when it is `stuck` nothing can go for now.
 */
type Progress = 'sent' | 'moved' | 'look_again' | 'stuck';

function handOver(
  { hello: { journal, boot } }: HostSession,
  { intent, exposure }: Pick<StoredRequest, 'intent' | 'exposure'>,
  more: Partial<StoredRequest> = {},
): RequestStep {
  const facts = { journal, boot, exposure, handedAt: Clock.now(), repair: repairIfBare(intent), ...more };
  return { event: 'hand_over', facts };
}

/** Sends an account's waiting requests, one at a time. Two senders at once are safe, merely wasteful. */
@Injectable()
export class RequestSender {
  constructor(
    private readonly store: RequestStore,
    private readonly terminals: Terminals,
    private readonly preTradeCheck: PreTradeCheck,
    private readonly pulledOrders: PulledOrderGate,
    private readonly exchange: HostExchange,
    private readonly keyedTasks: KeyedTasks,
  ) {}

  /**
   * Sends until nothing is waiting or the next request cannot go yet. In that case `StalledRequestScanner` wakes the
   * account again. A request that arrives meanwhile queues a wake-up of its own.
   */
  async drain(account: string): Promise<void> {
    const likelyAlone = this.store.takeLikelyAlone(account);
    if (likelyAlone && (await this.sendIfAlone(likelyAlone))) return;

    while (this.keyedTasks.isAccepting) {
      const waiting = inSendingOrder(await this.store.unresolvedBriefly(account));
      const run = nextToSend(waiting);
      for (const summary of run) {
        const progress = await this.take(summary, waiting.length > 1);
        if (progress === 'stuck' || (summary === waiting.at(-1) && progress !== 'look_again')) return;
        if (progress !== 'sent') break;
      }
      if (run.length === 0) return;
    }
  }

  /**
   * Spares a request that needs no check the read of what else is waiting: its hand-over fails if anything is.
   * False if it was not handed over, for whatever reason.
   */
  private async sendIfAlone(queued: StoredRequest): Promise<boolean> {
    const needsLook = queued.notBefore ?? orderNamedBy(queued) ?? this.preTradeCheck.appliesTo(queued);
    const session = this.sessionFor(queued);
    if (needsLook || !session || isOverdue(queued, Clock.nowMs())) return false;
    const handed = await this.store.advance(queued, handOver(session, queued), { alone: true });
    if (handed) await this.exchange.send(session, handed, queued.intent);
    return handed !== undefined;
  }

  private async take(summary: RequestSummary, hasCompany: boolean): Promise<Progress> {
    const head = await this.store.inFull(summary);
    // Another sender has moved it on since the waiting requests were read.
    if (head?.stage !== summary.stage) return 'look_again';
    if (head.stage === 'sending') return (await this.exchange.recover(head)) ? 'moved' : 'stuck';
    const earlier = hasCompany ? await this.stopChangeBefore(head) : undefined;
    const progress = await this.send(earlier ?? head);
    return earlier && progress !== 'stuck' ? 'look_again' : progress;
  }

  private async stopChangeBefore(head: StoredRequest): Promise<StoredRequest | undefined> {
    if (head.stage !== 'queued' || head.exposure !== 'exit' || head.intent.kind !== 'levels') return undefined;
    return earlierStopChange(head, await this.store.inStages(head.accountId, ['queued']));
  }

  private async send(stored: StoredRequest, triesLeft = MAX_INSPECTIONS): Promise<Progress> {
    if (isOverdue(stored, Clock.nowMs())) return this.record(stored, withhold('expired'));
    const { step, order } = await this.pulledOrders.pass(stored);
    if (step) return this.record(stored, step);
    const queued = order && 'order' in stored.intent ? { ...stored, intent: { ...stored.intent, order } } : stored;
    const session = this.sessionFor(queued);
    if (!session) return 'stuck';

    if (queued.notBefore && (await this.hasBecomePartial(queued)))
      return this.record(queued, withhold('position_changed'));
    const inspection = await this.inspectUnlessOvertaken(queued);
    if (!inspection) return 'moved';
    const { breach, clearance, intent = queued.intent } = inspection;
    if (breach) return this.record(queued, withholdForBreach(breach));

    const exposure = intent.kind === 'levels' && inspection.intent ? (clearance ? 'neutral' : 'exit') : queued.exposure;
    // The new ticket is stored, since an unclear outcome is settled by what became of that order.
    const handing = handOver(session, { intent, exposure }, order ? { intent: queued.intent } : {});
    const handed = await this.store.advance({ ...queued, intent }, handing, { clearance });
    if (!handed) {
      const barred = await this.store.handOverObstacle(queued);
      if (barred !== 'limits') return barred ? this.record(queued, withhold(barred)) : 'moved';
      this.preTradeCheck.expectLimitsOn(queued.accountId);
      return triesLeft > 1 ? this.send(stored, triesLeft - 1) : 'stuck';
    }
    // The row keeps the intent that was asked for. The host gets the guard's version, and `sent` records what went out.
    return (await this.exchange.send(session, { ...handed, intent: queued.intent }, intent)) ? 'sent' : 'stuck';
  }

  private sessionFor({ accountId, hostId }: StoredRequest): HostSession | undefined {
    const { session, isConnected } = this.terminals.of(accountId, hostId);
    return isConnected ? session : undefined;
  }

  private async record(request: StoredRequest, step: RequestStep): Promise<'moved'> {
    await this.exchange.record(request, step);
    return 'moved';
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
}
