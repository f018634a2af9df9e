/** What the broker does by itself as time passes and prices move. */
import { isMarketType, isStopLimitType, sideOf } from '../../trading/vocabulary.js';
import { fillOrder, finishOrder, liquidate } from './dealing.js';
import type { TradeContext } from './trade-context.js';
import type { BookedOrder, OpenPosition } from './entries.js';
import { pointsToActivation, pointsToLevels } from './levels.js';
import { nettedPosition } from './rules.js';
import { toSteps } from './units.js';
import { accountFigures, canAfford, closingPrice, floatingProfit } from './valuation.js';

const STOP_OUT_PERCENT = 50;

/** Every fill is at the current quote, so a stop that the price has jumped over fills with slippage. */
export function runTriggers(context: TradeContext): void {
  const open = !context.hasFault('market_closed');
  for (const order of [...context.books.orders.values()]) {
    if (order.time_expiration !== 0 && context.nowS > order.time_expiration) finishOrder(context, order, 'expired');
    else if (open && !isMarketType(order.type)) activateIfReached(context, order);
  }
  if (!open) return;
  // After the orders, because one gap can pass both an entry and its stop.
  for (const position of context.books.positions.values()) closeIfReached(context, position);
  stopOut(context);
}

function activateIfReached(context: TradeContext, order: BookedOrder): void {
  const instrument = context.instrumentOf(order);
  if (pointsToActivation(order.type, order.price_open, context.quote(instrument), instrument) > 0) return;

  const side = sideOf(order.type);
  if (isStopLimitType(order.type)) {
    const limit: BookedOrder = {
      ...order,
      type: `${side}_limit`,
      price_open: order.price_stoplimit,
      price_stoplimit: 0,
    };
    context.books.post('order', limit);
    activateIfReached(context, limit);
    return;
  }
  const steps = toSteps(order.volume_current, instrument);
  const trade = { instrument, side, steps, position: nettedPosition(context, instrument) };
  if (canAfford(context, trade)) fillOrder(context, order, trade);
  else finishOrder(context, order, 'rejected');
}

function closeIfReached(context: TradeContext, position: OpenPosition): void {
  if (position.sl === 0 && position.tp === 0) return;
  const instrument = context.instrumentOf(position);
  const away = pointsToLevels(position.type, position, closingPrice(context, position), instrument);
  const level = away.sl <= 0 ? 'sl' : away.tp <= 0 ? 'tp' : undefined;
  if (level) liquidate(context, position, level, `[${level} ${position[level].toFixed(instrument.digits)}]`);
}

function stopOut(context: TradeContext): void {
  if (breachedLevel(context) === undefined) return;
  const worstFirst = [...context.books.positions.values()]
    .map((position) => ({ position, profit: floatingProfit(context, position) }))
    .sort((a, b) => a.profit - b.profit);
  for (const { position } of worstFirst) {
    const percent = breachedLevel(context);
    if (percent === undefined) return;
    liquidate(context, position, 'so', `[so ${percent.toFixed(2)}%]`);
  }
}

/** The margin level, if it is one at which the broker closes positions. */
function breachedLevel(context: TradeContext): number | undefined {
  const { margin, margin_level } = accountFigures(context);
  return margin > 0 && margin_level <= STOP_OUT_PERCENT ? margin_level : undefined;
}
