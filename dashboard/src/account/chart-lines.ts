import { type CreatePriceLineOptions, LineStyle } from 'lightweight-charts';
import { ACCENT, DOWN, UP } from '../ui/chart';
import type { Holding } from './holding';
import { SHORT_NAMES } from './level-handle';
import { LEVEL_KINDS, pipsGained, type PriceGrid, signedPips } from './levels';
import type { Move } from './modify';

const COLORS = { price: ACCENT, sl: DOWN, tp: UP };

/** Only the chosen holding's lines have labels, which would otherwise bury the price axis. */
export function linesOf(holding: Holding, isChosen: boolean): CreatePriceLineOptions[] {
  const look = isChosen ? { lineStyle: LineStyle.Dashed } : { lineStyle: LineStyle.Dotted, axisLabelVisible: false };
  return [
    { price: holding.terms.price, color: COLORS.price, title: holding.label, ...look },
    ...LEVEL_KINDS.map((kind) => ({
      price: holding.terms[kind],
      color: COLORS[kind],
      title: SHORT_NAMES[kind],
      ...look,
    })),
  ].filter(({ price }) => price > 0);
}

/** Where a line would be. The old one stays until the broker has taken the change. */
export function lineOfMove({ side, entry }: Holding, { term, price }: Move, grid: PriceGrid): CreatePriceLineOptions {
  const pips = term === 'price' ? '' : ` ${signedPips(pipsGained(side, entry, price, grid))}`;
  return {
    price,
    color: COLORS[term],
    title: `New ${SHORT_NAMES[term]}${pips}`,
    lineStyle: LineStyle.Solid,
    lineWidth: 2,
  };
}
