import { Injectable } from '@nestjs/common';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import { RiskPricing } from '../../market/risk-pricing.service.js';
import { targetOf } from '../../orders/intents.js';
import { filledLots } from '../../orders/requests/outcome.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import { SUCCEEDED, stateOf } from '../../orders/requests/stages.js';
import { Intake } from '../../orders/sending/intake.js';
import type { Trade } from '../../orders/sending/new-request.js';
import type { Open } from '../../orders/settlement/order-location.js';
import { leftNothing, refusedIn } from '../../orders/sweeps/sweep.views.js';
import { Sweeper, type SweepTargets } from '../../orders/sweeps/sweeper.js';
import { backOffMs } from '../../platform/back-off.js';
import { Notices, type NewNotice } from '../../platform/notices.js';
import type { Survey } from '../../protocol/methods.js';
import { difference, sum } from '../../trading/grid.js';
import { dealingPrice } from '../../trading/records.js';
import { tightensStop } from '../../trading/stops.js';
import { opposite } from '../../trading/vocabulary.js';
import { stopLosing } from '../checks/default-stop.js';
import { moneyOf } from '../checks/judge.js';
import { GUARD } from '../guard-actor.js';
import { lotsOfTrade, ManualJudge, type Guarded } from './manual-judge.js';
import type { WatchedTrades } from './manual-record.entity.js';
import { nameOf, type Remedy } from './manual-response.js';
import { listedIn, type SeenTrade } from './seen-trades.js';

const SWEEP_MS = 10_000;
/** It grows long, because a close that a shut market refuses all weekend counts among the day's requests. */
const BACK_OFF = { firstMs: 250, maxMs: 300_000 };
const MAX_STOP_ATTEMPTS = 3;

const causeOf = ({ id }: Remedy) => `fg:manual:${id}`;
const later = (remedy: Remedy): Remedy => ({
  ...remedy,
  attempts: remedy.attempts + 1,
  dueAtMs: Clock.nowMs() + backOffMs(BACK_OFF, remedy.attempts),
});

/** Carries out what the owner chose for a breach made in MT5. Its keys are fixed, so two workers make each request once. */
@Injectable()
export class ManualRemedies {
  constructor(
    private readonly accounts: AccountsService,
    private readonly judge: ManualJudge,
    private readonly pricing: RiskPricing,
    private readonly store: RequestStore,
    private readonly intake: Intake,
    private readonly sweeper: Sweeper,
    private readonly notices: Notices,
  ) {}

  /** Takes one step, and returns what is then left to do. */
  async advance(account: Guarded, remedy: Remedy, watched: WatchedTrades): Promise<Remedy | undefined> {
    if (remedy.step === 'close') return this.close(account, remedy);
    const { symbol, ticket, side } = remedy.trade.on;
    const survey = await this.accounts.terminalOf(account).call('survey', { symbol });
    const now = listedIn(survey)[ticket];
    if (now?.side !== side) return undefined;
    if (remedy.step === 'set_stop') return this.setStop(account, remedy, now, survey);

    const { ofStop } = await this.judge.judge(account, { ...remedy.trade, on: now }, watched);
    return ofStop && { ...remedy, step: 'close' };
  }

  private async close(account: Guarded, remedy: Remedy): Promise<Remedy | undefined> {
    const { trade } = remedy;
    const cause = causeOf(remedy);
    let rounds = 0;
    const report = await this.sweeper.run({
      account,
      cause,
      actor: GUARD,
      source: 'guard',
      comment: 'manual',
      deviation: 0,
      retry: 'after_back_off',
      untilMs: Clock.nowMs() + SWEEP_MS,
      select: async (open) => {
        const closes = (await this.sweeper.requestsOf(account.id, cause)).filter(
          ({ intent }) => intent.kind === 'close',
        );
        const targets = targetsOf(remedy, open, sum(closes.map(filledLots)));
        // One round at a time, since the account's next trade has to be told of meanwhile.
        return rounds++ === 0 || leftNothing({ remaining: targets }) ? targets : undefined;
      },
    });
    if (leftNothing(report)) {
      // An order that adds to a netted position replaces its stop, so the lots that stay get theirs back.
      const sl = trade.kind === 'entry' && trade.addedTo?.sl;
      return sl ? { ...remedy, step: 'set_stop', sl, attempts: 0 } : undefined;
    }
    const made = await this.sweeper.requestsOf(account.id, cause);
    const failed = refusedIn({ ...report, requests: made });
    if (failed) {
      const message = `Fillgate could not ${trade.on.isPending ? 'cancel' : 'close'} ${nameOf(trade.on)}, which broke a limit in MT5, and keeps trying.`;
      await this.tell(account, remedy, {
        kind: 'sweep_held_up',
        message,
        facts: { request: failed.id, reason: 'manual_close' },
      });
    }
    return later(remedy);
  }

  private async setStop(account: Guarded, remedy: Remedy, now: SeenTrade, survey: Survey): Promise<Remedy | undefined> {
    const prefix = `${causeOf(remedy)}-stop:`;
    const made = await this.store.withKeyPrefix(account.id, prefix);
    if (made.some(({ stage }) => SUCCEEDED.includes(stage))) return undefined;
    if (made.some(({ stage }) => stateOf(stage) === 'pending')) return later(remedy);

    const sl = remedy.sl ?? (await this.defaultStop(account, now, survey));
    const isTighter = tightensStop({ type: now.side, sl: now.sl }, sl);
    // The stop that was to be set is there by now, or a nearer one.
    if (sl && !isTighter && (remedy.sl !== undefined || now.sl !== remedy.trade.on.sl)) return undefined;
    if (sl && isTighter && made.length < MAX_STOP_ATTEMPTS) {
      const own = { account, actor: GUARD, source: 'guard', key: `${prefix}${made.length}` } as const;
      await this.intake.submitOwn(own, changeOfStop(now, sl, survey));
      return later(remedy);
    }

    const why = !sl
      ? 'Even the nearest stop that the broker takes would lose more than the default stop may.'
      : isTighter
        ? `It was tried ${made.length} times.`
        : 'The default stop is no nearer than the one that it has.';
    const message = `Fillgate could not set the stop loss of ${nameOf(now)}. ${why} Set it in MT5, or close the trade.`;
    const facts = { request: made.at(-1)?.id, reason: 'manual_stop_refused' };
    await this.tell(account, remedy, { kind: 'stops_not_set', message, facts });
    return undefined;
  }

  /** Counted from where the trade opened. Undefined if the broker takes no stop that near. */
  private async defaultStop(account: Guarded, now: SeenTrade, { info, specs, tick }: Survey) {
    const { symbol, side, lots, price, isPending } = now;
    const spec = specs.find(({ name }) => name === symbol);
    const closesAt = isPending ? price : tick && dealingPrice(opposite(side), tick);
    if (!spec || !closesAt || !account.limits.default_stop) return undefined;
    const pricer = await this.pricing.pricerFor(account, symbol, specs);
    const money = moneyOf(account.limits.default_stop, info);
    const sl = await stopLosing(money, { symbol, side, lots, price, sl: 0 }, { spec, closesAt, pricer });
    return typeof sl === 'number' ? sl : undefined;
  }

  private tell(account: Guarded, { id, trade }: Remedy, notice: Pick<NewNotice, 'kind' | 'message' | 'facts'>) {
    const { symbol, ticket } = trade.on;
    const about = { workspaceId: account.workspaceId, accountId: account.id, subject: `${account.id}:${id}` };
    return this.notices.tell({ ...notice, ...about, facts: { ...notice.facts, symbol, ticket } });
  }
}

/** Never more than the trade's own lots, and fewer if the trader has taken some off again. */
function targetsOf({ trade, keepLots }: Remedy, open: Open, closedLots: number): SweepTargets {
  const { ticket, side } = trade.on;
  const position = open.positions.find(({ identifier, type }) => identifier === ticket && type === side);
  const lots = Math.min(difference(lotsOfTrade(trade), closedLots), difference(position?.volume ?? 0, keepLots));
  return {
    orders: open.orders.filter((order) => order.ticket === ticket),
    positions: position && lots > 0 ? [position] : [],
    lotLimits: new Map([[ticket, lots]]),
  };
}

function changeOfStop({ ticket, symbol }: SeenTrade, sl: number, { positions }: Survey): Trade {
  const position = positions.find(({ identifier }) => identifier === ticket);
  return position
    ? { intent: { kind: 'levels', ...targetOf(position), sl, tighten_only: true }, position }
    : { intent: { kind: 'modify', order: ticket, symbol, sl } };
}
