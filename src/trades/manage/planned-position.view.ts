/** A position with the plan that it follows, as callers see it. */
import { z } from 'zod';
import { ActorView } from '../../audit/audit.dto.js';
import { ExitRulesView, exitRulesView, WaitsView, waitsView } from '../../execution/exit-plans/exit-rules.view.js';
import type { StandingPlan } from '../../execution/plan-standings.js';
import { PositionView } from '../../market/trade.views.js';

export const PlanView = ExitRulesView.extend({
  waits: WaitsView,
  pip_size: z.number(),
  by: ActorView.describe('The hook, key, app or person that made it.'),
}).meta({ id: 'PositionPlan' });
export type PlanView = z.infer<typeof PlanView>;

export const PlannedPositionView = PositionView.extend({
  plan: PlanView.optional().describe('What Fillgate does to it by itself. Left out where that is nothing.'),
}).meta({ id: 'PositionView' });

export function planView({ rules, pipSize, owner, done, waits }: StandingPlan): PlanView {
  return {
    ...exitRulesView(rules, done),
    ...waitsView(waits),
    pip_size: pipSize,
    by: { kind: owner.kind, id: owner.id },
  };
}
