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
import { RequestStore } from '../requests/request-store.js';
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
    if (likelyAlone && (await this.sendPlain([likelyAlone], { alone: true }))) return;

    while (this.keyedTasks.isAccepting) {
      const waiting = inSendingOrder(await this.store.unresolvedBriefly(account));
      const [first, next] = waiting;
      if (!first) return;
      const [head, ...row] = await Promise.all(nextToSend(waiting).map((summary) => this.store.inFull(summary)));
      // Another sender has moved it on since the waiting requests were read.
      if (head?.stage !== first.stage) continue;
      if (row.length > 0 && (await this.sendPlain([head, ...row]))) continue;
      const request = (next && (await this.stopChangeBefore(head))) ?? head;
      const moved = request.stage === 'sending' ? await this.exchange.recover(request) : await this.send(request);
      if (!moved || !next) return;
    }
  }

  /**
   * The short way, for orders and closes that need no check. It sends them in turn, and stops at the first that needs
   * more or is not handed over, as when it is not `alone` after all. False if that is the very first.
   */
  private async sendPlain(requests: (StoredRequest | undefined)[], { alone = false } = {}): Promise<boolean> {
    // Each outcome is stored while the next request is handed over.
    const storing: Promise<void>[] = [];
    try {
      for (const queued of requests) {
        const session = queued && this.isPlain(queued) && this.sessionFor(queued);
        const handed = session && (await this.store.advance(queued, handOver(session, queued), { alone }));
        if (!handed) break;
        const step = await this.exchange.send(session, handed, handed.intent);
        if (!step) return true;
        const stored = this.exchange.record(handed, step);
        // A failure is thrown at the end, so that it holds up no close.
        stored.catch(() => undefined);
        storing.push(stored);
      }
      return storing.length > 0;
    } finally {
      await Promise.all(storing);
    }
  }

  private isPlain(request: StoredRequest): boolean {
    const { stage, intent, notBefore } = request;
    if (stage !== 'queued' || intent.kind === 'levels' || notBefore || orderNamedBy(request)) return false;
    return this.keyedTasks.isAccepting && !isOverdue(request, Clock.nowMs()) && !this.preTradeCheck.appliesTo(request);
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
    const session = this.sessionFor(queued);
    if (!session) return false;

    if (queued.notBefore && (await this.hasBecomePartial(queued)))
      return this.record(queued, withhold('position_changed'));
    const inspection = await this.inspectUnlessOvertaken(queued);
    if (!inspection) return true;
    const { breach, clearance, intent = queued.intent } = inspection;
    if (breach) return this.record(queued, withholdForBreach(breach));

    const exposure = intent.kind === 'levels' && inspection.intent ? (clearance ? 'neutral' : 'exit') : queued.exposure;
    // The new ticket is stored, since an unclear outcome is settled by what became of that order.
    const handing = handOver(session, { intent, exposure }, order ? { intent: queued.intent } : {});
    const handed = await this.store.advance({ ...queued, intent }, handing, { clearance });
    if (!handed) {
      const barred = await this.store.handOverObstacle(queued);
      if (barred !== 'limits') return !barred || this.record(queued, withhold(barred));
      this.preTradeCheck.expectLimitsOn(queued.accountId);
      return triesLeft > 1 && this.send(stored, triesLeft - 1);
    }
    // The row keeps the intent that was asked for. The host gets the guard's version, and `sent` records what went out.
    const request = { ...handed, intent: queued.intent };
    const outcome = await this.exchange.send(session, request, intent);
    return outcome !== undefined && this.record(request, outcome);
  }

  private sessionFor({ accountId, hostId }: StoredRequest): HostSession | undefined {
    const { session, isConnected } = this.terminals.of(accountId, hostId);
    return isConnected ? session : undefined;
  }

  private async record(request: StoredRequest, step: RequestStep): Promise<true> {
    await this.exchange.record(request, step);
    return true;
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
