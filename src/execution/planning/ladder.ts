/** What a ladder's percentages come to in lots. */
import { closableShare, difference, nextCloseLots, sum } from '../../trading/grid.js';
import type { SymbolSpec } from '../../trading/records.js';
import type { Prices } from './levels.js';

/** The lots to close now; 0 for none. A part too small to close by itself goes with the next rung. */
export function rungLots(part: number, openLots: number, closedLots: number, spec: SymbolSpec): number {
  const due = difference(closableShare(sum([openLots, closedLots]), part, spec) ?? 0, closedLots);
  return due >= spec.volume_min ? nextCloseLots(due, spec) : 0;
}

/** For the trace. Undefined where the take-profit is no ladder. */
export function describeLadder({ rungs = [], tp }: Prices, lots: number, spec: SymbolSpec): string | undefined {
  if (rungs.length === 0) return undefined;
  let [reached, closedLots] = [0, 0];
  const closes = rungs.map(({ price, part }) => {
    reached = sum([reached, part]);
    const due = rungLots(reached, difference(lots, closedLots), closedLots, spec);
    closedLots = sum([closedLots, due]);
    return { due, price };
  });
  const early = closes.map(({ due, price }) => `${due || 'nothing'} at ${price}`).join(', ');
  const why = closes.some(({ due }) => due === 0) ? ` No part can be under ${spec.volume_min} lots.` : '';
  const rest = difference(lots, closedLots);
  const last = tp ? `${rest} at the take profit, ${tp}` : `leaves ${rest} to run on`;
  return `Of ${lots} lots, the ladder closes ${early} and ${last}.${why}`;
}
