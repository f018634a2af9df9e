/** What the broker does by itself as time passes and prices move. */
import { isMarketType, isStopLimitType, sideOf } from '../../trading/vocabulary.js';
import { fillOrder, finishOrder, liquidate } from './dealing.js';
import type { Desk } from './desk.js';
import type { BookedOrder, OpenPosition } from './entries.js';
import { pointsToActivation, pointsToLevels } from './levels.js';
import { nettedPosition } from './rules.js';
import { toSteps } from './units.js';
import { accountFigures, canAfford, closingPrice, floatingProfit } from './valuation.js';

const STOP_OUT_PERCENT = 50;

/** Everything deals at the current quote, so a level that the price has jumped over slips. */
export function runTriggers(desk: Desk): void {
  const open = !desk.holds('market_closed');
  for (const order of [...desk.books.orders.values()]) {
    if (order.time_expiration !== 0 && desk.nowS > order.time_expiration) finishOrder(desk, order, 'expired');
    else if (open && !isMarketType(order.type)) activateIfReached(desk, order);
  }
  if (!open) return;
  // After the orders, because one gap can pass both an entry and its stop.
  for (const position of desk.books.positions.values()) closeIfReached(desk, position);
  stopOut(desk);
}

function activateIfReached(desk: Desk, order: BookedOrder): void {
  const instrument = desk.instrumentOf(order);
  if (pointsToActivation(order.type, order.price_open, desk.quote(instrument), instrument) > 0) return;

  const side = sideOf(order.type);
  if (isStopLimitType(order.type)) {
    const limit: BookedOrder = {
      ...order,
      type: `${side}_limit`,
      price_open: order.price_stoplimit,
      price_stoplimit: 0,
    };
    desk.books.post('order', limit);
    activateIfReached(desk, limit);
    return;
  }
  const steps = toSteps(order.volume_current, instrument);
  const trade = { instrument, side, steps, position: nettedPosition(desk, instrument) };
  if (canAfford(desk, trade)) fillOrder(desk, order, trade);
  else finishOrder(desk, order, 'rejected');
}

function closeIfReached(desk: Desk, position: OpenPosition): void {
  if (position.sl === 0 && position.tp === 0) return;
  const instrument = desk.instrumentOf(position);
  const away = pointsToLevels(position.type, position, closingPrice(desk, position), instrument);
  const level = away.sl <= 0 ? 'sl' : away.tp <= 0 ? 'tp' : undefined;
  if (level) liquidate(desk, position, level, `[${level} ${position[level].toFixed(instrument.digits)}]`);
}

function stopOut(desk: Desk): void {
  if (breachedLevel(desk) === undefined) return;
  const worstFirst = [...desk.books.positions.values()]
    .map((position) => ({ position, profit: floatingProfit(desk, position) }))
    .sort((a, b) => a.profit - b.profit);
  for (const { position } of worstFirst) {
    const percent = breachedLevel(desk);
    if (percent === undefined) return;
    liquidate(desk, position, 'so', `[so ${percent.toFixed(2)}%]`);
  }
}

/** The margin level, if it is one at which the broker closes positions. */
function breachedLevel(desk: Desk): number | undefined {
  const { margin, margin_level } = accountFigures(desk);
  return margin > 0 && margin_level <= STOP_OUT_PERCENT ? margin_level : undefined;
}
