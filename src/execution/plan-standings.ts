import { Injectable } from '@nestjs/common';
import type { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { Clock } from '../clock/clock.js';
import { WarnsOfStop } from '../orders/stop-warning.js';
import { filledLots } from '../orders/requests/outcome.js';
import { RequestStore } from '../orders/requests/request-store.js';
import { SUCCEEDED } from '../orders/requests/stages.js';
import { unlessTerminalFailed } from '../protocol/failure.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import { breakEvenStop, closedRungs, hasRules, type ExitRules, type StepsDone } from '../trading/exit-rules.js';
import { sum } from '../trading/grid.js';
import type { Position, Ticket } from '../trading/records.js';
import { tightensStop } from '../trading/stops.js';
import type { FollowedPlan, ManagedPosition } from './exit-plans/attachment.js';
import { rungKeyPrefix } from './exit-plans/attempts.js';
import { BreakEvenCosts } from './exit-plans/break-even-costs.js';
import { ExitPlanReader } from './exit-plans/exit-plan-reader.js';
import { ExitPlanStore } from './exit-plans/exit-plan-store.js';
import { PlanWaits } from './exit-plans/plan-waits.js';
import type { Wait } from './exit-plans/waits.js';
import { describeUndoing } from './planning/stop-undoing.js';
import { PositionPlans } from './position-plans.js';

export type StandingPlan = FollowedPlan & { done?: StepsDone; waits?: Wait[] };
type Listed = Pick<Position, 'identifier' | 'type' | 'symbol' | 'price_open' | 'sl'>;

/** Plans as they stand now, for showing: with the steps that are done, and each ladder where its order has taken it. */
@Injectable()
export class PlanStandings {
  constructor(
    private readonly accounts: AccountsService,
    private readonly plans: PositionPlans,
    private readonly store: ExitPlanStore,
    private readonly reader: ExitPlanReader,
    private readonly requests: RequestStore,
    private readonly costs: BreakEvenCosts,
    private readonly waits: PlanWaits,
  ) {}

  /** By identifier. The terminal is asked only if a step may be done or held back. Without its answer the plans are as stored. */
  async ofPositions(account: Account, positions: readonly Listed[]): Promise<Map<Ticket, StandingPlan>> {
    const plans = await this.withStepsDone(account, positions);
    await this.addWaits(account, plans).catch(unlessTerminalFailed);
    return plans;
  }

  private async addWaits(account: Account, plans: Map<Ticket, StandingPlan>): Promise<void> {
    const { min_hold_seconds, news, max_requests_per_day } = account.limits ?? {};
    if (plans.size === 0 || (min_hold_seconds ?? news ?? max_requests_per_day) === undefined) return;
    const terminal = this.accounts.terminalOf(account);
    const [positions, moves] = await Promise.all([terminal.call('positions', {}), this.waits.stopMoves(account)]);
    for (const position of positions) {
      const plan = plans.get(position.identifier);
      if (!plan) continue;
      const { rules, done } = plan;
      const awaitsBreakEven = Boolean(rules.breakEven) && !done?.breakEven;
      const hasRungs = (rules.ladder?.rungs.length ?? 0) > (done?.rungs ?? 0);
      if (!rules.trailing && !awaitsBreakEven && !hasRungs) continue;
      const waits = await this.waits.ofPosition(account, terminal, position);
      if (moves && moves.trailsFromMs > Clock.nowMs() && (rules.trailing || (awaitsBreakEven && moves.left === 0)))
        waits.push({ reason: 'max_requests_per_day', untilMs: moves.trailsFromMs });
      plans.set(position.identifier, { ...plan, waits });
    }
  }

  private async withStepsDone(account: Account, positions: readonly Listed[]): Promise<Map<Ticket, StandingPlan>> {
    const plans: Map<Ticket, StandingPlan> = await this.plans.of(account, positions);
    const closedLots = new Map<Ticket, number>();
    for (const position of positions) {
      const { ladder, breakEven } = plans.get(position.identifier)?.rules ?? {};
      const prefix = ladder && rungKeyPrefix(ladder.id, position.identifier);
      const closes = prefix ? await this.requests.withKeyPrefix(account.id, prefix, SUCCEEDED) : [];
      if (closes.length > 0 || ladder?.ofOrder || (breakEven && !tightensStop(position, position.price_open)))
        closedLots.set(position.identifier, sum(closes.map(filledLots)));
    }
    if (closedLots.size === 0) return plans;

    const terminal = this.accounts.terminalOf(account);
    try {
      const { managed } = await this.reader.read(account, terminal, await this.store.onAccount(account.id));
      for (const each of managed) {
        const { identifier } = each.position;
        const closed = closedLots.get(identifier);
        if (closed === undefined || plans.get(identifier)?.target !== each.target) continue;
        plans.set(identifier, { ...each, done: await this.doneOf(account, terminal, each, closed) });
      }
    } catch (error) {
      unlessTerminalFailed(error);
    }
    return plans;
  }

  /** By ticket: the rules that wait for each pending order's fill. */
  async ofOrders(account: Account): Promise<Map<Ticket, { rules: ExitRules }>> {
    const plans = await this.store.onAccount(account.id);
    if (plans.length === 0) return new Map();
    const { waiting } = await this.reader.read(account, this.accounts.terminalOf(account), plans);
    return new Map(waiting.filter(({ rules }) => hasRules(rules)).map((each) => [each.order.ticket, each]));
  }

  @WarnsOfStop()
  async warnOfStop(account: Account, ticket: Ticket, sl: number): Promise<string | undefined> {
    const plans = await this.store.onAccount(account.id);
    if (!plans.some(({ rules }) => rules.trailing ?? rules.breakEven)) return undefined;
    const terminal = this.accounts.terminalOf(account);
    const { managed } = await this.reader.read(account, terminal, plans);
    const plan = managed.find(({ position }) => [position.ticket, position.identifier].includes(ticket));
    if (!plan) return undefined;

    const { position, rules, pipSize, owner } = plan;
    const { symbol } = position;
    const [spec, quote] = await Promise.all([terminal.call('symbol', { symbol }), terminal.call('tick', { symbol })]);
    const costDistance = rules.breakEven ? await this.costs.distanceFor(account, terminal, position, spec) : 0;
    const undoing = describeUndoing({ ...position, sl, costDistance }, rules, quote, { spec, pipSize });
    if (!undoing) return undefined;
    const cure =
      owner.kind === 'hook'
        ? 'end the plan with release_managed_stops first'
        : `give it to manage_positions with ${undoing.clearing}`;
    return `It will not last. ${undoing.problem} To keep this stop, ${cure}.`;
  }

  private async doneOf(account: Account, terminal: RemoteTerminal, managed: ManagedPosition, closedLots: number) {
    const { position, lots, rules, pipSize } = managed;
    const spec = await terminal.call('symbol', { symbol: position.symbol });
    const rungs = rules.ladder ? closedRungs(rules.ladder, lots, closedLots, spec) : 0;
    if (!rules.breakEven || tightensStop(position, position.price_open)) return { rungs, breakEven: false };
    const costDistance = await this.costs.distanceFor(account, terminal, position, spec);
    const stop = breakEvenStop({ ...position, costDistance }, rules.breakEven, { spec, pipSize });
    return { rungs, breakEven: !tightensStop(position, stop) };
  }
}
