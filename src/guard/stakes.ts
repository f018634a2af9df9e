/** What an account has at stake. */
import Big from 'big.js';
import { openingPrice } from '../trading/exposure.js';
import { roundMoney, sum } from '../trading/grid.js';
import type { Stake } from '../trading/limits.js';
import type { Order, Position, SymbolSpec } from '../trading/records.js';
import { lossPerLotByTicks } from '../trading/sizing.js';
import { SIDES } from '../trading/vocabulary.js';

export type Level = Pick<Stake, 'symbol' | 'side' | 'lots'> & { price: number; sl: number };

export function riskOf({ symbol, side, lots, price, sl }: Level, specs: readonly SymbolSpec[]): number | null {
  if (!sl || (price > 0 && (side === 'buy' ? sl >= price : sl <= price))) return 0;
  const spec = specs.find(({ name }) => name === symbol);
  if (!spec || !(price > 0 && spec.tick_size > 0 && spec.tick_value_loss > 0)) return null;
  return roundMoney(Big(lossPerLotByTicks(price, sl, spec)).times(lots));
}

export function stakeOf(level: Level, specs: readonly SymbolSpec[]): Stake {
  const { symbol, side, lots } = level;
  return { symbol, side, lots, risk: riskOf(level, specs) };
}

/** From the price now, since what it has lost so far is in the equity already. */
export const positionLevel = ({ symbol, type, volume, price_current, sl }: Position): Level => ({
  symbol,
  side: type,
  lots: volume,
  price: price_current,
  sl,
});

export function orderLevel({ symbol, type, volume_current, price_open, price_stoplimit, sl }: Order): Level {
  return {
    symbol,
    side: type?.startsWith('sell') ? 'sell' : 'buy',
    lots: volume_current,
    price: openingPrice(type, price_open, price_stoplimit),
    sl,
  };
}

/** On a netting account the two sides of a symbol cannot be open together, so only the larger counts. */
export function lotsBySymbol(stakes: readonly Stake[], netting: boolean): Map<string, number> {
  const symbols = [...new Set(stakes.map(({ symbol }) => symbol))];
  return new Map(
    symbols.map((name) => {
      const sides = SIDES.map((wanted) =>
        sum(stakes.filter(({ symbol, side }) => symbol === name && side === wanted).map(({ lots }) => lots)),
      );
      return [name, netting ? Math.max(...sides) : sum(sides)];
    }),
  );
}

export function positionCount(stakes: readonly Stake[], netting: boolean): number {
  const open = stakes.filter(({ lots }) => lots > 0);
  return netting ? new Set(open.map(({ symbol }) => symbol)).size : open.length;
}

export function totalRisk(stakes: readonly Stake[]): number | null {
  return stakes.some(({ risk }) => risk === null) ? null : sum(stakes.map(({ risk }) => risk ?? 0));
}
