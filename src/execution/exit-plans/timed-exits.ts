import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { targetOf } from '../../orders/intents.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import type { Trade } from '../../orders/sending/new-request.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { isTimeUp } from '../../trading/exit-rules.js';
import { nextCloseLots } from '../../trading/grid.js';
import type { Owner } from '../instructions/owner.js';
import { positionBrief } from '../steps/step.js';
import type { ManagedPosition } from './attachment.js';
import { AFTER_SUCCESS_MS, failuresInARow, hasClosedAll, nextAttempt } from './attempts.js';
import { ExitPlanNotices } from './exit-plan-notices.js';
import type { PlanReading, WaitingOrder } from './exit-plan-reader.js';
import { PlanRequests } from './plan-requests.js';

const TELL_AFTER_FAILURES = 2;
/** How often a long pause is interrupted, to see whether prices have come back. */
const LOOK_AGAIN_MS = 15_000;
const QUOTED_WITHIN_S = 60;

interface Review {
  account: Account;
  terminal: RemoteTerminal;
  reading: PlanReading;
  /** A time before `reading` was made. */
  readAt: Date;
}

interface TimedExit {
  owner: Owner;
  prefix: string;
  attempts: StoredRequest[];
  trade: Trade;
  /** The last attempt need not be waited for, although its outcome is not known. */
  followsUnknown?: boolean;
}

/** Closes the positions, and cancels the unfilled entries, whose closing time has come. It needs no price for that. */
@Injectable()
export class TimedExits {
  constructor(
    private readonly requests: PlanRequests,
    private readonly notices: ExitPlanNotices,
  ) {}

  /** Returns the milliseconds after which they are to be looked at again: Infinity if none is due. */
  async act(review: Review): Promise<number> {
    const { reading, readAt } = review;
    const isDue = ({ rules }: WaitingOrder | ManagedPosition) => isTimeUp(rules, readAt.getTime());
    const pausesMs: number[] = [];
    // Orders first, or one could fill behind the closes. Then the oldest position first, as a FIFO account demands.
    for (const order of reading.waiting.filter(isDue)) pausesMs.push(await this.cancel(review, order));
    const positions = reading.managed.filter(isDue).sort((a, b) => a.position.time_msc - b.position.time_msc);
    for (const position of positions) pausesMs.push(await this.close(review, position));
    return Math.min(...pausesMs);
  }

  private async cancel(review: Review, { order: { ticket, symbol }, owner }: WaitingOrder): Promise<number> {
    const prefix = `fg:time:o${ticket}:`;
    const attempts = await this.requests.attemptsUnder(review.account, prefix);
    return this.attempt(review, {
      owner,
      prefix,
      attempts,
      trade: { intent: { kind: 'cancel', order: ticket, symbol } },
    });
  }

  private async close(review: Review, managed: ManagedPosition): Promise<number> {
    const { account, terminal, reading } = review;
    const { position, lots, owner, comment, target, rules } = managed;
    const { identifier, symbol, magic } = position;
    const closesAll = lots === position.volume;
    const followsUnknown = closesAll && reading.unclear.has(identifier);
    if (reading.closing.has(identifier) && !followsUnknown) return AFTER_SUCCESS_MS;

    const prefix = `fg:time:${target}:${identifier}:${rules.closeAtMs ?? 0}:`;
    const attempts = await this.requests.attemptsUnder(account, prefix);
    // A symbol that cannot be read must not keep its position open: that then goes in one order.
    const spec = await terminal.call('symbol', { symbol }).catch(unlessTerminalFailed);
    // What is left of a netted position is someone else's, although it can seem the plan's while the deals trail.
    if (reading.estimated.has(identifier) && hasClosedAll(attempts, spec)) return LOOK_AGAIN_MS;

    const volume = spec ? nextCloseLots(lots, spec) : lots;
    const trade: Trade = {
      intent: { kind: 'close', ...targetOf(position), volume, magic, comment },
      position: positionBrief(position),
      closesAll,
    };
    return this.attempt(review, { owner, prefix, attempts, trade, followsUnknown });
  }

  private async attempt({ account, terminal, readAt }: Review, exit: TimedExit): Promise<number> {
    const { owner, prefix, attempts, trade, followsUnknown } = exit;
    const failures = failuresInARow(attempts);
    // Without prices the market is closed, and a broker counts the requests of a whole weekend.
    const isUrgent = failures > 0 && (await isQuoted(terminal, trade.intent.symbol));
    const next = nextAttempt(prefix, attempts, readAt, { followsUnknown, isUrgent });
    if ('waitMs' in next) return Math.min(next.waitMs, LOOK_AGAIN_MS);
    if (attempts[0] && failures === TELL_AFTER_FAILURES) await this.notices.tellOfLateExit(attempts[0]);
    await this.requests.submit(account, owner, next.key, trade);
    return AFTER_SUCCESS_MS;
  }
}

async function isQuoted(terminal: RemoteTerminal, symbol: string): Promise<boolean> {
  const tick = await terminal.call('tick', { symbol }).catch(unlessTerminalFailed);
  return tick !== undefined && terminal.brokerS(Clock.nowMs()) - tick.time_msc / 1000 < QUOTED_WITHIN_S;
}
