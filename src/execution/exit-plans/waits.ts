/** What an account's limits leave of the moves that a plan calls for. Pure. */
import Big from 'big.js';
import { onGrid, type PositionPrices } from '../../trading/exit-rules.js';
import { withoutBinaryTail } from '../../trading/grid.js';
import { gain } from '../../trading/levels.js';
import type { SymbolSpec } from '../../trading/records.js';
import { tightensStop } from '../../trading/stops.js';
import { opposite } from '../../trading/vocabulary.js';

export const WAIT_REASONS = ['min_hold_seconds', 'news', 'max_requests_per_day'] as const;

/** A limit that holds some of a plan back. A closing time never waits. */
export interface Wait {
  reason: (typeof WAIT_REASONS)[number];
  untilMs: number;
}

/**
 * The stop that may be set now in place of `due`, or the time until which none may. A position's first stop protects it,
 * so it never waits. Nor does one that is no better than the entry price wait for the holding time: it takes no profit.
 */
export function stopAllowed(
  position: PositionPrices,
  due: number,
  waits: readonly Wait[],
  spec: SymbolSpec,
): { sl: number } | { untilMs: number } {
  const { type: side, price_open: entry } = position;
  const news = waits.find(({ reason }) => reason === 'news');
  if (news && position.sl !== 0) return news;
  const young = waits.find(({ reason }) => reason === 'min_hold_seconds');
  const atEntry = onGrid(Big(withoutBinaryTail(entry)), opposite(side), spec);
  if (!young || gain(side, atEntry, due).lte(0)) return { sl: due };
  return tightensStop(position, atEntry) ? { sl: atEntry } : young;
}
