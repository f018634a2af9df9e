import { Injectable } from '@nestjs/common';
import type { Account } from '../accounts/account.entity.js';
import { Clock } from '../clock/clock.js';
import { targetOf } from '../orders/intents.js';
import { PendingRequests } from '../orders/requests/pending-requests.js';
import type { CloseLots, Repair, SetLevels, WatchAdd } from '../orders/requests/repair.js';
import { noticeAbout } from '../orders/requests/request-notices.js';
import { RequestStore } from '../orders/requests/request-store.js';
import { RequestWaiter } from '../orders/requests/request-waiter.js';
import type { StoredRequest } from '../orders/requests/request.entity.js';
import { SUCCEEDED } from '../orders/requests/stages.js';
import { Intake } from '../orders/sending/intake.js';
import { LAG_MS } from '../orders/settlement/order-location.js';
import { encodeTargets, targetsLeft } from '../orders/sweeps/batch-targets.js';
import { leftNothing, refusedIn } from '../orders/sweeps/sweep.views.js';
import { Sweeper } from '../orders/sweeps/sweeper.js';
import { hasElapsed } from '../platform/elapsed.js';
import type { NoticeKind } from '../platform/notice.entity.js';
import { Notices } from '../platform/notices.js';
import type { Actor } from '../platform/principal.js';
import type { Position } from '../trading/records.js';
import { plainName } from '../trading/vocabulary.js';
import { MAX_ATTEMPTS, planLevels } from './level-plan.js';

const ITSELF: Actor = { kind: 'system', id: 'repair' };
const TURN_MS = 2000;
/** How long the sender of a request has to set its levels itself. */
const FALLBACK_AFTER_MS = 3000;

/** The repair as it stands after a step. Null when it is finished. */
type NextRepair = Repair | null;

/** The requests that repairs make. Their keys are fixed by the repair, so two workers make each once. */
@Injectable()
export class RepairSteps {
  constructor(
    private readonly pending: PendingRequests,
    private readonly store: RequestStore,
    private readonly intake: Intake,
    private readonly waiter: RequestWaiter,
    private readonly sweeper: Sweeper,
    private readonly notices: Notices,
  ) {}

  /**
   * The requests on the symbol that went through since a watch last saw the position, oldest first. Earlier changes of
   * pending orders come too, since the list of orders may not have shown them.
   */
  changesSince({ accountId, symbol }: StoredRequest, { seenAtMs }: WatchAdd): Promise<StoredRequest[]> {
    return this.pending.succeededOnSymbol(accountId, symbol, seenAtMs, LAG_MS);
  }

  /** A position whose stop cannot be set is closed. */
  async setLevels(account: Account, request: StoredRequest, owed: SetLevels, position: Position): Promise<NextRepair> {
    const keys = Array.from({ length: MAX_ATTEMPTS }, (_, attempt) => `${causeOf(request)}:levels:${attempt}`);
    const found = await this.store.findByKeys(account.id, keys);
    const attempts = keys.flatMap((key) => found.filter(({ idempotencyKey }) => idempotencyKey === key));
    let plan = planLevels(owed, position, attempts);
    while (typeof plan !== 'string') {
      if (owed.isFallback && !hasElapsed(request.settledAt ?? 0, FALLBACK_AFTER_MS)) return owed;
      const own = { account, actor: ITSELF, source: 'guard', key: keys[attempts.length] ?? '' } as const;
      const intent = { kind: 'levels', ...targetOf(position), ...plan, tighten_only: true } as const;
      const made = await this.intake.submitOwn(own, { intent, position });
      const outcome = await this.waiter.outcome(made, Clock.nowMs() + TURN_MS);
      // After a failure the position is read again, since it may have gone or the change may stand all the same.
      if (!SUCCEEDED.includes(outcome.stage)) return owed;
      plan = planLevels(owed, position, [...attempts, outcome]);
    }
    if (plan === 'wait') return owed;
    if (plan === 'done') return null;

    const { identifier, type: side, volume } = position;
    const where = `the ${side} position on ${plainName(position.symbol)}`;
    if (plan === 'no_target') {
      await this.tell(
        request,
        'stops_not_set',
        'take_profit_refused',
        `The take profit of ${where} could not be set. Set it by hand.`,
      );
      return null;
    }
    const lots = owed.lots ?? volume;
    await this.tell(
      request,
      'stops_not_set',
      'stop_loss_refused',
      `The stop loss of ${where} could not be set, so Fillgate closes ${lots} lots.`,
    );
    return { kind: 'close', identifier, side, lots, round: owed.round, thenWatch: owed.thenWatch };
  }

  async close(
    account: Account,
    request: StoredRequest,
    owed: CloseLots,
    { identifier }: Position,
  ): Promise<NextRepair> {
    const cause = causeOf(request);
    const targets = encodeTargets({ positions: [{ identifier, type: owed.side, volume: owed.lots }], orders: [] });
    const report = await this.sweeper.run({
      account,
      cause,
      actor: ITSELF,
      source: 'guard',
      comment: 'repair',
      deviation: 0,
      retry: 'after_back_off',
      untilMs: Clock.nowMs() + TURN_MS,
      select: async (open) => targetsLeft(targets, open, await this.sweeper.requestsOf(account.id, cause)),
    });
    if (leftNothing(report)) return null;
    if (refusedIn(report)) {
      const message = `Fillgate could not close ${owed.lots} lots of ${plainName(request.symbol)} that should not be open, and keeps trying.`;
      await this.tell(request, 'sweep_held_up', 'repair', message);
    }
    return { ...owed, identifier };
  }

  private tell(request: StoredRequest, kind: NoticeKind, reason: string, message: string): Promise<void> {
    return this.notices.tell({ ...noticeAbout(request, kind, message, reason), subject: `${request.id}:repair` });
  }
}

const causeOf = ({ id, repair }: StoredRequest) => `fg:repair:${id}-${repair?.round ?? 0}`;
