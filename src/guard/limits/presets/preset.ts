import type { Limits, PHASES } from '../../../trading/limits.js';

export type Phase = (typeof PHASES)[number];

/** A prop firm's programme, as limits. */
export interface Preset {
  id: string;
  firm: string;
  name: string;
  /** The day on which its rules were collected. */
  asOf: string;
  sources: string[];
  /** What holds in every phase. */
  limits: Limits;
  /** What each phase adds, in the order in which a trader goes through them. */
  phases: [PhaseLimits, ...PhaseLimits[]];
  /** What is second-hand, inferred or unknown. */
  unverified: string[];
  /** The firm's rules that the trader has to keep without Fillgate's help. */
  notEnforced: string[];
  cautions: string[];
}

export interface PhaseLimits {
  phase: Phase;
  limits: Limits;
}

/** All that the preset sets in this phase, with its label. */
export function limitsInPhase({ id, name, asOf, limits }: Preset, { phase, limits: added }: PhaseLimits): Limits {
  return { ...limits, ...added, from_preset: { id, name, phase, as_of: asOf } };
}
