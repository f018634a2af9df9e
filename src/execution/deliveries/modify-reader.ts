import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { Names } from '../../platform/names/names.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import { hasRules } from '../../trading/exit-rules.js';
import { BreakEvenCosts } from '../exit-plans/break-even-costs.js';
import type { ExitPlan } from '../exit-plans/exit-plan.entity.js';
import type { ModifyInstruction } from '../instructions/instruction.js';
import type { LiveLane } from '../lanes/reconcile.js';
import type { ModifyFacts } from '../planning/modify-plan.js';
import { sharesPlans } from '../planning/plan-change.js';
import { SymbolResolver } from '../symbols/symbol-resolver.js';
import type { DeliveryRun } from './delivery-run.js';
import { readFirstRisks } from './first-risks.js';

/** Reads what `planModify` needs to know about one lane. */
@Injectable()
export class ModifyReader {
  constructor(
    private readonly resolver: SymbolResolver,
    private readonly names: Names,
    private readonly costs: BreakEvenCosts,
  ) {}

  async factsFor(
    { account, terminal, job, wording, delivery }: DeliveryRun,
    instruction: ModifyInstruction,
    { lane, positions }: LiveLane,
    exitPlans: readonly ExitPlan[],
  ): Promise<ModifyFacts> {
    const { symbol } = lane;
    const others = exitPlans
      .filter((plan) => plan.symbol === symbol && hasRules(plan.rules) && !sharesPlans(plan.owner, job.owner))
      .map(({ owner }) => owner.id);
    const [spec, quote, ownerNames, firstRisks] = await Promise.all([
      terminal.call('symbol', { symbol }),
      terminal.call('tick', { symbol }),
      this.names.of([account.workspaceId], others),
      readFirstRisks(
        terminal,
        instruction,
        positions.map(({ position }) => position),
      ),
    ]);
    const costDistances = new Map<string, number>();
    const breaksEven =
      instruction.breakEven ?? exitPlans.some((plan) => plan.symbol === symbol && plan.rules.breakEven);
    for (const { position } of instruction.positions && instruction.sl && breaksEven ? positions : []) {
      const distance = await this.costs.distanceFor(account, terminal, position, spec).catch(unlessTerminalFailed);
      costDistances.set(position.identifier, distance ?? 0);
    }
    const pipSize = lane.pipSize || (await this.resolver.pipSizeOf(account.id, spec));
    const context = { instrument: { spec, pipSize }, quote, clock: terminal.clock, nowMs: Clock.nowMs(), wording };
    return { job, instruction, context, exitPlans, ownerNames, firstRisks, costDistances, delivery: delivery.id };
  }
}
