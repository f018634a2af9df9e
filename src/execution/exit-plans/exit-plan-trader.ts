import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { targetOf } from '../../orders/intents.js';
import { filledLots } from '../../orders/requests/outcome.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import { timeOf } from '../../platform/ids.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { dueExits, rungLots } from '../../trading/exit-rules.js';
import { sum } from '../../trading/grid.js';
import type { TradeIntent } from '../../trading/intent.js';
import type { Quote } from '../../trading/levels.js';
import type { SymbolSpec, Ticket } from '../../trading/records.js';
import { positionBrief } from '../steps/step.js';
import type { ManagedPosition } from './attachment.js';
import {
  AFTER_SUCCESS_MS,
  nextAttempt,
  refusalsInARow,
  rungKeyPrefix,
  stopKeyPrefix,
  type NextAttempt,
} from './attempts.js';
import type { Pauses } from './cached-position.js';
import { ExitPlanNotices } from './exit-plan-notices.js';
import { PlanRequests } from './plan-requests.js';
import { PlanWaits, type StopMoves } from './plan-waits.js';
import { stopAllowed, type Wait } from './waits.js';

const TELL_AFTER_REFUSALS = 2;

interface FreshReads {
  terminal: RemoteTerminal;
  spec: SymbolSpec;
  quote: Quote;
  costDistance?: number;
  /** The identifiers of the positions that have a close outstanding. */
  closing: ReadonlySet<Ticket>;
  /** A time before the position was read. */
  readAt: Date;
  /** Shared by the positions of one review, each of which takes its move off it. */
  stopMoves: () => Promise<StopMoves | undefined>;
}

/** Moves a position's stop and closes its ladder's rungs. Its earlier requests say what has been done. */
@Injectable()
export class ExitPlanTrader {
  constructor(
    private readonly store: RequestStore,
    private readonly requests: PlanRequests,
    private readonly waits: PlanWaits,
    private readonly notices: ExitPlanNotices,
  ) {}

  /** Submits the stop move and the ladder's close that are due, if the limits allow. Returns how long each is to pause. */
  async act(account: Account, managed: ManagedPosition, reads: FreshReads): Promise<Pauses> {
    const { position, rules } = managed;
    const { sl, part } = dueFor(managed, reads);
    if (sl === undefined && part === 0) return {};
    const waits = await this.waits.ofPosition(account, reads.terminal, position);
    const ofStop = sl === undefined ? {} : await this.moveStop(account, managed, { sl, waits }, reads);
    if (!rules.ladder || part === 0) return ofStop;
    if (waits.length > 0)
      return { ...ofStop, rungUntilMs: monotonic(Math.max(...waits.map(({ untilMs }) => untilMs))) };
    return { ...ofStop, ...(await this.closeRungs(account, managed, { id: rules.ladder.id, part }, reads)) };
  }

  private async moveStop(
    account: Account,
    managed: ManagedPosition,
    due: { sl: number; waits: readonly Wait[] },
    reads: FreshReads,
  ): Promise<Pauses> {
    const { position, rules } = managed;
    const allowed = stopAllowed(position, due.sl, due.waits, reads.spec);
    if ('untilMs' in allowed) return { stopUntilMs: monotonic(allowed.untilMs) };
    const next = await this.attemptUnder(account, stopKeyPrefix(position.identifier), reads.readAt);
    if ('waitMs' in next) return { stopUntilMs: Clock.monotonicMs() + next.waitMs };

    // A position's first stop is never held back.
    const moves = position.sl === 0 ? undefined : await reads.stopMoves();
    if (moves) {
      // A break-even is one request, so it need not be spread over the day.
      const isBreakEvenDue = dueFor({ ...managed, rules: { ...rules, trailing: null } }, reads).sl !== undefined;
      if (moves.left === 0 || (moves.trailsFromMs > Clock.nowMs() && !isBreakEvenDue)) {
        await this.notices.tellOfHeldStops(account, moves.dayEndMs);
        return moves.left === 0
          ? { stopUntilMs: monotonic(moves.dayEndMs) }
          : { trailingUntilMs: monotonic(moves.trailsFromMs) };
      }
      moves.left--;
    }
    const { sl } = allowed;
    await this.submit(account, managed, next.key, { kind: 'levels', ...targetOf(position), sl, tighten_only: true });
    return { stopUntilMs: Clock.monotonicMs() + AFTER_SUCCESS_MS };
  }

  /** `part` is the percentage of the position that the ladder is to have closed by now. */
  private async closeRungs(
    account: Account,
    managed: ManagedPosition,
    { id, part }: { id: string; part: number },
    { spec, closing, readAt }: FreshReads,
  ): Promise<Pauses> {
    const { position, lots, comment } = managed;
    const pause = (ms: number) => ({ rungUntilMs: Clock.monotonicMs() + ms });
    if (closing.has(position.identifier)) return pause(AFTER_SUCCESS_MS);
    const prefix = rungKeyPrefix(id, position.identifier);
    // The last attempt first: the closes that are read after it then include it, or there is no next key.
    const next = await this.attemptUnder(account, prefix, readAt);
    if ('waitMs' in next) return pause(next.waitMs);

    const closes = await this.store.withKeyPrefix(account.id, prefix, SUCCEEDED);
    if (account.hasRecoveredKeys) closes.unshift(...(await this.recoveredCloses(account, position.identifier, id)));
    const volume = rungLots(part, lots, sum(closes.map(filledLots)), spec);
    if (volume === 0) return { closedPart: part };
    await this.submit(account, managed, next.key, {
      kind: 'close',
      ...targetOf(position),
      volume,
      magic: position.magic,
      comment,
    });
    return pause(AFTER_SUCCESS_MS);
  }

  private submit(account: Account, { owner, position }: ManagedPosition, key: string, intent: TradeIntent) {
    return this.requests.submit(account, owner, key, { intent, position: positionBrief(position) });
  }

  /**
   * Rungs that were closed after the backup that has been restored. Their keys are hashed, so no prefix finds them. A
   * close from before the ladder was given belongs to an earlier one.
   */
  private async recoveredCloses(account: Account, identifier: Ticket, ladder: string): Promise<StoredRequest[]> {
    const found = await this.store.recovered(account.id, { source: 'managed_stop' });
    return found
      .filter(({ createdAt }) => createdAt >= timeOf(ladder))
      .filter(
        ({ stage, intent }) => SUCCEEDED.includes(stage) && intent.kind === 'close' && intent.identifier === identifier,
      );
  }

  private async attemptUnder(account: Account, prefix: string, readAt: Date): Promise<NextAttempt> {
    const attempts = await this.requests.attemptsUnder(account, prefix);
    const next = nextAttempt(prefix, attempts, readAt);
    const [last] = attempts;
    if ('key' in next && last && refusalsInARow(attempts) === TELL_AFTER_REFUSALS)
      await this.notices.tellOfRefusals(last);
    return next;
  }
}

function dueFor({ position, rules, pipSize }: ManagedPosition, { costDistance, quote, spec }: FreshReads) {
  return dueExits({ ...position, costDistance }, rules, quote, { spec, pipSize });
}

function monotonic(atMs: number): number {
  return Clock.monotonicMs() + atMs - Clock.nowMs();
}
