import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import type { Open } from '../../orders/settlement/order-location.js';
import { leftNothing, refusedIn } from '../../orders/sweeps/sweep.views.js';
import { Sweeper } from '../../orders/sweeps/sweeper.js';
import { NO_TICKET } from '../../trading/records.js';
import type { ClosedWindow } from '../closed-window.js';
import { GUARD } from '../guard-actor.js';
import { cancelsForGood, isActedOn, isWeekend, LAST_CLOSE_MS, treatmentAt, type Treatment } from './treatment.js';
import { WindowNotices } from './window-notices.js';
import type { WindowReview } from './window-review.js';

/** Short, since orders that are to be pulled wait meanwhile. What is left is taken up by the next look. */
const SWEEP_MS = 3000;
const UNFINISHED_MS = 1000;

/** Windows that begin together under one rule, such as those of several events, share a sweep and its notices. */
function causeOf(window: ClosedWindow): string {
  return isWeekend(window) ? `fg:weekend:${window.fromMs}` : `fg:${window.rule}:${window.fromMs}`;
}

/** Closes the positions that a window allows no longer, and cancels the orders that are not to come back after it. */
@Injectable()
export class Flattener {
  constructor(
    private readonly sweeper: Sweeper,
    private readonly notices: WindowNotices,
  ) {}

  /** Returns the milliseconds after which to look again: Infinity if nothing is left to do. */
  async flatten(review: WindowReview): Promise<number> {
    const nowMs = Clock.nowMs();
    const sweeping = review.windows.filter(
      (window) => isActedOn(window, nowMs) && (window.action === 'flatten' || cancelsForGood(window)),
    );
    let pauseMs = Infinity;
    for (const window of new Map(sweeping.map((each) => [causeOf(each), each])).values())
      pauseMs = Math.min(pauseMs, await this.sweep(review, window));
    return pauseMs;
  }

  private async sweep(review: WindowReview, window: ClosedWindow): Promise<number> {
    const { account } = review;
    const cause = causeOf(window);
    const report = await this.sweeper.run({
      account,
      cause,
      actor: GUARD,
      source: 'guard',
      retry: 'after_back_off',
      comment: isWeekend(window) ? 'weekend' : window.rule,
      magic: NO_TICKET,
      deviation: 0,
      untilMs: Clock.nowMs() + SWEEP_MS,
      notAfterMs: window.rule === 'news' ? window.fromMs - LAST_CLOSE_MS / 2 : undefined,
      select: (open) => this.targetsOf(review, cause, open),
    });
    const failed = refusedIn(report);
    if (failed) await this.notices.notClosed(account, window, failed);
    if (!report.cutShort) {
      const done = (await this.sweeper.requestsOf(account.id, cause)).filter(({ stage }) => SUCCEEDED.includes(stage));
      await this.notices.swept(account, window, done);
    }
    return leftNothing(report) && report.unanswered.length === 0 ? Infinity : UNFINISHED_MS;
  }

  private async targetsOf(review: WindowReview, cause: string, { positions, orders }: Open): Promise<Open> {
    const treatments = new Map<string, Treatment>();
    for (const symbol of new Set([...positions, ...orders].map((open) => open.symbol)))
      treatments.set(symbol, treatmentAt(await review.windowsOn(symbol), Clock.nowMs()));
    const isOurs = (window: ClosedWindow | undefined): window is ClosedWindow =>
      window !== undefined && causeOf(window) === cause;

    for (const position of positions) {
      const window = treatments.get(position.symbol)?.leaveOpen;
      if (isOurs(window)) await this.notices.leftOpen(review.account, window, position);
    }
    return {
      positions: positions.filter(({ symbol }) => isOurs(treatments.get(symbol)?.close)),
      orders: orders.filter(({ symbol }) => isOurs(treatments.get(symbol)?.cancel)),
    };
  }
}
