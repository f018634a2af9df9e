import { z } from 'zod';
import { line } from '../../../platform/api/fields.js';
import { PHASES } from '../../../trading/limits.js';
import { LimitsView } from '../limits.dto.js';
import { requirePreset } from './find-preset.js';
import { limitsInPhase, type Preset } from './preset.js';
import { PRESETS } from './programmes.js';

export const PresetQuery = z.object({
  preset: line(64).optional().describe('Only this one, in full.'),
  brief: z
    .preprocess((given) => (given === 'true' ? true : given === 'false' ? false : given), z.boolean())
    .optional()
    .describe('Names and phases only.'),
});
export type PresetQuery = z.infer<typeof PresetQuery>;

export const LimitPreset = z
  .object({
    id: z.string(),
    firm: z.string(),
    name: z.string(),
    as_of: z.iso.date().describe('When its rules were collected. Firms change them.'),
    sources: z.array(z.string()),
    phases: z.array(z.object({ phase: z.enum(PHASES), limits: LimitsView })).describe('The first is the default.'),
    unverified: z.array(z.string()).describe('What is second-hand, inferred or unknown.'),
    not_enforced: z.array(z.string()).describe("The firm's rules that Fillgate does not keep for you."),
    cautions: z.array(z.string()),
  })
  .meta({ id: 'LimitPreset' });
export type LimitPreset = z.infer<typeof LimitPreset>;

export const BriefPreset = z.object({ id: z.string(), name: z.string(), phases: z.array(z.enum(PHASES)) });
export type BriefPreset = z.infer<typeof BriefPreset>;

/** All of them, or the one that is named. */
export function presetViews(named?: string): LimitPreset[] {
  return (named === undefined ? PRESETS : [requirePreset(named)]).map(presetView);
}

function presetView(preset: Preset): LimitPreset {
  const { id, firm, name, asOf, sources, unverified, notEnforced, cautions } = preset;
  const phases = preset.phases.map((each) => ({ phase: each.phase, limits: limitsInPhase(preset, each) }));
  return { id, firm, name, as_of: asOf, sources, phases, unverified, not_enforced: notEnforced, cautions };
}

export function briefPreset({ id, name, phases }: Preset): BriefPreset {
  return { id, name, phases: phases.map(({ phase }) => phase) };
}
