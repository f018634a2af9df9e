/** An exit plan's rules as callers see them. `planInWords` in wording/exit-plan.ts says the same to a person. */
import { z } from 'zod';
import { compact } from '../../trading/compact.js';
import type { BreakEven, ExitRules, StepsDone, Trailing } from '../../trading/exit-rules.js';
import { asDistance, type Distance } from '../../trading/levels.js';
import { WAIT_REASONS, type Wait } from './waits.js';

const unit = z
  .enum(['points', 'percent', 'distance'])
  .optional()
  .describe('Left out, pips. `percent` is of the price, and `distance` is in price.');
const done = z.literal(true).optional().describe("In a position's plan: it has been carried out.");

export const ExitRulesView = z.object({
  trailing: z
    .object({ distance: z.number(), unit, step: z.number().optional(), start: z.number().optional(), start_unit: unit })
    .nullable(),
  break_even: z
    .object({
      trigger: z.number().describe('The profit that it waits for. 0: none.'),
      trigger_unit: unit,
      offset: z.number().optional(),
      covers_costs: z.boolean(),
      done,
    })
    .nullable(),
  ladder: z
    .array(z.object({ price: z.number(), part: z.number(), done }))
    .describe('The rungs that Fillgate closes. If the parts cover the whole position, the last one is `tp` instead.'),
  close_at: z.iso.datetime().nullable(),
});
export type ExitRulesView = z.infer<typeof ExitRulesView>;

export const WaitsView = z
  .array(z.object({ reason: z.enum(WAIT_REASONS), until: z.iso.datetime() }))
  .optional()
  .describe('The limits that hold its rungs or stop moves back now.');

export function waitsView(waits: readonly Wait[] = []): { waits?: z.infer<typeof WaitsView> } {
  const views = waits.map(({ reason, untilMs }) => ({ reason, until: new Date(untilMs).toISOString() }));
  return views.length > 0 ? { waits: views } : {};
}

export function exitRulesView({ trailing, breakEven, ladder, closeAtMs }: ExitRules, steps?: StepsDone): ExitRulesView {
  return {
    trailing: trailing ? trailingView(trailing) : null,
    break_even: breakEven ? { ...breakEvenView(breakEven), ...(steps?.breakEven && { done: true }) } : null,
    ladder: (ladder?.rungs ?? []).map(({ price, part }, index) => ({
      price,
      part,
      ...(index < (steps?.rungs ?? 0) && { done: true }),
    })),
    close_at: closeAtMs ? new Date(closeAtMs).toISOString() : null,
  };
}

function trailingView({ distance, unit, step, start }: Trailing): ExitRulesView['trailing'] {
  const from = start === undefined ? undefined : asDistance(start);
  return compact({ distance, unit, step, start: from?.value, start_unit: from && unitUnlessPips(from) });
}

function breakEvenView({ trigger = 0, offset, coversCosts }: BreakEven): NonNullable<ExitRulesView['break_even']> {
  const at = asDistance(trigger);
  return compact({ trigger: at.value, trigger_unit: unitUnlessPips(at), offset, covers_costs: coversCosts ?? false });
}

function unitUnlessPips({ unit }: Distance) {
  return unit === 'pips' ? undefined : unit;
}
