/** An order as a budget in money judges it, which is how it has to go out. */
import type { Survey } from '../../protocol/methods.js';
import { openingPrice } from '../../trading/exposure.js';
import type { IntentOf } from '../../trading/intent.js';
import { levelsOfAdd } from '../../trading/stops.js';
import { isMarketType, sideOf } from '../../trading/vocabulary.js';

export function measurableOrder(asked: IntentOf<'place'>, { info, positions, specs }: Survey): IntentOf<'place'> {
  const { symbol, type, volume, price, stoplimit } = asked;
  const isAtMarket = isMarketType(type);
  const netted = info.margin_mode === 'hedging' ? undefined : positions.find((open) => open.symbol === symbol);
  // It is a close in effect, and as `reduce_only` it can open nothing even if the position has gone by then.
  if (isAtMarket && netted && netted.type !== type && netted.volume >= volume) return { ...asked, reduce_only: true };

  // Some brokers take no stop on a market order. It is then set after the fill, or the position is closed again.
  const intent = isAtMarket ? { ...asked, levels_after_fill: asked.levels_after_fill ?? 'if_refused' } : asked;
  if (netted?.type !== sideOf(type)) return intent;
  // The stop that an add takes from its position is written in, so that it has it even if that position closes first.
  const rules = specs.find(({ name }) => name === symbol);
  const pending = isAtMarket ? undefined : { price: openingPrice(type, price, stoplimit), rules };
  return { ...intent, sl: levelsOfAdd(netted.type, asked, netted, pending).sl };
}
