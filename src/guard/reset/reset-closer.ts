import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED, UNRESOLVED } from '../../orders/requests/stages.js';
import { Sweeper } from '../../orders/sweeps/sweeper.js';
import { hasElapsed } from '../../platform/elapsed.js';
import type { Ticket } from '../../trading/records.js';
import type { LossNotice } from '../losses/loss-response.js';
import { GUARD } from '../guard-actor.js';
import { positionsToClose, type Attempts, type BeforeReset } from './closing-plan.js';
import { closedNotice, heldUpNotice } from './reset-notices.js';

const SWEEP_MS = 10_000;
/** After so many failed closes of a position, others are closed in its place. */
const MAX_FAILURES = 3;
/** A close that has had no outcome for this long counts as failed. */
const PATIENCE_MS = 15_000;

/** Closes what has to go before the reset. That is no breach, so the kill switch stays as it is. */
@Injectable()
export class ResetCloser {
  constructor(private readonly sweeper: Sweeper) {}

  /** Returns what the owner is to be told. */
  async close(account: Account, state: BeforeReset): Promise<LossNotice[]> {
    const cause = `fg:reset:${state.resetMs}`;
    const { remaining } = await this.sweeper.run({
      account,
      cause,
      actor: GUARD,
      source: 'guard',
      retry: 'after_back_off',
      comment: 'reset',
      deviation: 0,
      untilMs: Math.min(Clock.nowMs() + SWEEP_MS, state.resetMs),
      select: async ({ positions }, terminal) => {
        const attempts = attemptsIn(await this.sweeper.requestsOf(account.id, cause));
        const { info: funds } = await terminal.call('report', {});
        const nowMs = Clock.nowMs();
        if (!funds || nowMs >= state.resetMs) return undefined;
        return { orders: [], positions: positionsToClose({ ...state, funds, positions, nowMs }, attempts) };
      },
    });
    const made = await this.sweeper.requestsOf(account.id, cause);
    const isLeft = (request: StoredRequest) =>
      remaining?.positions.some(({ identifier }) => identifier === positionOf(request)) ?? true;
    const failed = made.findLast((request) => hasFailed(request) && isLeft(request));
    return [
      ...made.filter(({ stage }) => SUCCEEDED.includes(stage)).map((done) => closedNotice(account.id, state, done)),
      ...(failed ? [heldUpNotice(account.id, state, failed)] : []),
    ];
  }
}

const positionOf = ({ intent }: StoredRequest): Ticket => ('identifier' in intent ? intent.identifier : '');

function hasFailed({ stage, createdAt }: StoredRequest): boolean {
  return UNRESOLVED.includes(stage) ? hasElapsed(createdAt, PATIENCE_MS) : !SUCCEEDED.includes(stage);
}

function attemptsIn(made: readonly StoredRequest[]): Attempts {
  const failed = made.filter(hasFailed).map(positionOf);
  return {
    underWay: new Set(made.filter(({ stage }) => UNRESOLVED.includes(stage)).map(positionOf)),
    refused: new Set(failed.filter((ticket) => failed.filter((other) => other === ticket).length >= MAX_FAILURES)),
  };
}
