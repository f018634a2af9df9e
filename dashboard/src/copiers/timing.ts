/** A copy's delay and slippage, in words. */
import { counted } from '../../../src/wording/for-person';
import type { Schemas } from '../api/client';
import { elapsed } from '../ui/format';

type Timed = Pick<Schemas['CopyOutcome'], 'delay_ms' | 'slippage_pips'>;

export function slippageInWords(pips: number): string {
  return pips === 0 ? 'None' : `${counted(Math.abs(pips), 'pip')} ${pips > 0 ? 'worse' : 'better'}`;
}

/** Of all the copies of one trade. Empty if none was filled. */
export function worstOf(copies: readonly Timed[]): string {
  const delays = copies.flatMap(({ delay_ms }) => delay_ms ?? []);
  const slips = copies.flatMap(({ slippage_pips }) => slippage_pips ?? []);
  const parts = [
    delays.length > 0 && `Longest delay: ${elapsed(Math.max(...delays))}`,
    slips.length > 0 && `Worst slippage: ${slippageInWords(Math.max(...slips)).toLowerCase()}`,
  ];
  return parts.filter(Boolean).join(' · ');
}
