import { invalidField } from '../../../platform/errors.js';
import type { Phase, PhaseLimits, Preset } from './preset.js';
import { NOT_OFFERED, PRESETS } from './programmes.js';

const folded = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, '');
const idsOf = (presets: readonly Preset[]) => presets.map(({ id }) => `\`${id}\``).join(', ');

/** By its id or its name, in any letter case and with any punctuation. A near miss is never taken for a match. */
export function presetNamed(named: string): Preset | undefined {
  return PRESETS.find(({ id, name }) => [id, name].map(folded).includes(folded(named)));
}

export function requirePreset(named: string): Preset {
  const found = presetNamed(named);
  if (found) return found;
  const left = NOT_OFFERED.find((name) => folded(named).startsWith(folded(name)));
  const why = left
    ? `is not offered for ${left}, whose loss rules are known only second-hand`
    : "is not known. Only programmes whose loss rules were read on the firm's own pages have one";
  throw invalidField('preset', `${why}. Set the limits one by one, or choose from ${idsOf(PRESETS)}`);
}

/** Without a `phase`, the first. */
export function requirePhase({ name, phases }: Preset, phase?: Phase): PhaseLimits {
  const found = phase === undefined ? phases[0] : phases.find((each) => each.phase === phase);
  if (found) return found;
  throw invalidField('phase', `must be ${phases.map((each) => each.phase).join(' or ')} for ${name}`);
}
