/** Whether the broker accepts a request. Nothing here changes the books, so `order_check` and `order_send` share it. */
import { allowedFillings } from '../../trading/filling.js';
import { NO_TICKET, dealingPrice, type Order, type TradeRequest } from '../../trading/records.js';
import { RETCODE } from '../../trading/retcodes.js';
import type { Levels } from '../../trading/stops.js';
import { isMarketType, isStopLimitType, opposite, sideOf, type OrderType } from '../../trading/vocabulary.js';
import type { TradeContext } from './trade-context.js';
import type { BookedOrder, OpenPosition } from './entries.js';
import type { PaperInstrument } from './instruments.js';
import {
  clearsStopsLevel,
  gainPoints,
  isOrderFrozen,
  isPositionFrozen,
  pointsToActivation,
  quotableLevels,
} from './levels.js';
import { fillingRules } from './symbol-spec.js';
import { isPlausiblePrice, orderSteps, quotablePrice, toSteps } from './units.js';
import { canAfford, closingPrice, closingSteps, type MarketTrade } from './valuation.js';

const MAX_POSITIONS = 100_000;
const MAX_PENDING_ORDERS = 10_000;
const DAY_S = 86_400;
/** MT5's dates end with the year 3000. */
const LAST_EXPIRATION_S = Date.UTC(3001, 0) / 1000 - 1;

const TERM_FIELDS = ['price_open', 'price_stoplimit', 'sl', 'tp', 'type_time', 'time_expiration'] as const;
/** All that can be changed on a pending order. */
type PendingTerms = Pick<Order, (typeof TERM_FIELDS)[number]>;

/**
 * An accepted request, with its position or order looked up and its prices and volume rounded to the symbol's steps.
 */
export type AcceptedRequest =
  | { action: 'deal'; trade: MarketTrade; levels: Levels }
  | { action: 'pending'; instrument: PaperInstrument; steps: number; terms: PendingTerms }
  | { action: 'sltp'; position: OpenPosition; levels: Levels }
  | { action: 'modify'; order: BookedOrder; terms: PendingTerms }
  | { action: 'remove'; order: BookedOrder }
  | { action: 'close_by'; position: OpenPosition; by: OpenPosition };

/** The retcode with which the broker rejects a request. */
export type RejectionCode = number;

export function isRejection(verdict: object | RejectionCode): verdict is RejectionCode {
  return typeof verdict === 'number';
}

export function checkRules(context: TradeContext, request: TradeRequest): AcceptedRequest | RejectionCode {
  switch (request.action) {
    case 'deal':
      return reviewDeal(context, request);
    case 'pending':
      return reviewPending(context, request);
    case 'sltp':
      return reviewLevels(context, request);
    case 'modify':
    case 'remove':
      return reviewOrderChange(context, request);
    case 'close_by':
      return reviewCloseBy(context, request);
  }
}

/** On a netting account, the position that a new order on this symbol would change. */
export function nettedPosition(context: TradeContext, instrument: PaperInstrument): OpenPosition | undefined {
  return context.books.netting ? context.books.positionsIn(instrument.name).oldest : undefined;
}

function reviewDeal(context: TradeContext, request: TradeRequest): AcceptedRequest | RejectionCode {
  const side = request.type;
  if (!isMarketType(side)) return RETCODE.INVALID_ORDER;
  const sized = reviewSize(context, request);
  if (isRejection(sized)) return sized;
  const { instrument, steps } = sized;

  const closes = request.position !== NO_TICKET;
  const position = closes ? reviewClose(context, request, instrument, steps) : nettedPosition(context, instrument);
  if (position !== undefined && isRejection(position)) return position;

  const quote = context.quote(instrument);
  if (context.books.settings.execution === 'instant') {
    if (!isPlausiblePrice(request.price, instrument)) return RETCODE.INVALID_PRICE;
    const movedPoints = gainPoints(side, request.price, dealingPrice(side, quote), instrument);
    if (Math.abs(movedPoints) > request.deviation) return RETCODE.REQUOTE;
  }

  const trade = { instrument, side, steps, position };
  if (closingSteps(trade) === steps) return { action: 'deal', trade, levels: { sl: 0, tp: 0 } };

  const levels = quotableLevels(request, instrument);
  const exitPrice = dealingPrice(opposite(side), quote);
  if (!levels || !clearsStopsLevel(side, levels, exitPrice, instrument)) return RETCODE.INVALID_STOPS;
  if ((levels.sl !== 0 || levels.tp !== 0) && context.hasFault('no_stops_on_entry')) return RETCODE.INVALID_STOPS;
  if (isFull(context)) return RETCODE.LIMIT_POSITIONS;
  return canAfford(context, trade) ? { action: 'deal', trade, levels } : RETCODE.NO_MONEY;
}

function reviewSize(
  context: TradeContext,
  request: TradeRequest,
): { instrument: PaperInstrument; steps: number } | RejectionCode {
  const instrument = context.find(request.symbol);
  if (!instrument) return RETCODE.INVALID;
  const steps = orderSteps(request.volume, instrument);
  if (steps === undefined) return RETCODE.INVALID_VOLUME;
  const fillings = allowedFillings(request.type, fillingRules(context.books.settings));
  return fillings.includes(request.type_filling) ? { instrument, steps } : RETCODE.INVALID_FILL;
}

function reviewClose(
  context: TradeContext,
  request: TradeRequest,
  instrument: PaperInstrument,
  steps: number,
): OpenPosition | RejectionCode {
  const position = context.books.positions.get(request.position);
  if (!position) return RETCODE.POSITION_CLOSED;
  if (position.symbol !== request.symbol || position.type === request.type) return RETCODE.INVALID;
  if (steps > toSteps(position.volume, instrument)) return RETCODE.INVALID_CLOSE_VOLUME;
  return obstacleToClosing(context, instrument, [position]) ?? position;
}

function reviewCloseBy(context: TradeContext, request: TradeRequest): AcceptedRequest | RejectionCode {
  if (context.books.netting) return RETCODE.INVALID_ORDER;
  const position = context.books.positions.get(request.position);
  const by = context.books.positions.get(request.position_by);
  if (!position || !by) return RETCODE.POSITION_CLOSED;
  if (position.symbol !== by.symbol || position.type === by.type) return RETCODE.INVALID;
  return (
    obstacleToClosing(context, context.instrumentOf(position), [position, by]) ?? { action: 'close_by', position, by }
  );
}

function obstacleToClosing(
  context: TradeContext,
  instrument: PaperInstrument,
  positions: OpenPosition[],
): RejectionCode | undefined {
  const { books } = context;
  const hasPlacedClose = ({ identifier }: OpenPosition) =>
    books.jobs.some((job) => job.kind !== 'execute' && books.orders.get(job.order)?.position_id === identifier);

  if (positions.some(hasPlacedClose)) return RETCODE.CLOSE_ORDER_EXIST;
  if (positions.some((position) => isPositionFrozen(position, context.quote(instrument), instrument))) {
    return RETCODE.FROZEN;
  }
  if (!books.settings.fifo_close) return undefined;
  const { oldest } = books.positionsIn(instrument.name);
  return positions.some((position) => position === oldest) ? undefined : RETCODE.FIFO_CLOSE;
}

function reviewLevels(context: TradeContext, request: TradeRequest): AcceptedRequest | RejectionCode {
  const position = context.books.positions.get(request.position);
  if (!position) return RETCODE.POSITION_CLOSED;
  const instrument = context.instrumentOf(position);
  const levels = quotableLevels(request, instrument);
  if (!levels) return RETCODE.INVALID_STOPS;
  if (levels.sl === position.sl && levels.tp === position.tp) return RETCODE.NO_CHANGES;
  if (isPositionFrozen(position, context.quote(instrument), instrument)) return RETCODE.FROZEN;
  if (!clearsStopsLevel(position.type, levels, closingPrice(context, position), instrument))
    return RETCODE.INVALID_STOPS;
  return { action: 'sltp', position, levels };
}

/** Margin is not asked for until the order fires. */
function reviewPending(context: TradeContext, request: TradeRequest): AcceptedRequest | RejectionCode {
  if (isMarketType(request.type) || request.type === 'close_by') return RETCODE.INVALID_ORDER;
  const sized = reviewSize(context, request);
  if (isRejection(sized)) return sized;
  const terms = readTerms(context, request, request.type, sized.instrument);
  if (isRejection(terms)) return terms;
  if (context.books.orders.size >= MAX_PENDING_ORDERS) return RETCODE.LIMIT_ORDERS;
  if (isFull(context)) return RETCODE.LIMIT_POSITIONS;
  return misplacement(context, terms, request.type, sized.instrument) ?? { action: 'pending', ...sized, terms };
}

function reviewOrderChange(context: TradeContext, request: TradeRequest): AcceptedRequest | RejectionCode {
  const order = context.books.orders.get(request.order);
  if (!order) return RETCODE.INVALID;
  // A market order that is waiting for its fill can be neither changed nor cancelled.
  if (isMarketType(order.type)) return RETCODE.INVALID_ORDER;
  const instrument = context.instrumentOf(order);
  if (isOrderFrozen(order, context.quote(instrument), instrument)) return RETCODE.FROZEN;
  if (request.action === 'remove') return { action: 'remove', order };

  const terms = readTerms(context, request, order.type, instrument);
  if (isRejection(terms)) return terms;
  if (TERM_FIELDS.every((field) => terms[field] === order[field])) return RETCODE.NO_CHANGES;
  return misplacement(context, terms, order.type, instrument) ?? { action: 'modify', order, terms };
}

function readTerms(
  context: TradeContext,
  request: TradeRequest,
  type: OrderType,
  instrument: PaperInstrument,
): PendingTerms | RejectionCode {
  const price_open = quotablePrice(request.price, instrument);
  const price_stoplimit = isStopLimitType(type) ? quotablePrice(request.stoplimit, instrument) : 0;
  if (price_open === undefined || price_stoplimit === undefined) return RETCODE.INVALID_PRICE;
  const levels = quotableLevels(request, instrument);
  if (!levels) return RETCODE.INVALID_STOPS;

  const { type_time } = request;
  const time_expiration = expirationS(request, context.nowS);
  const inRange = time_expiration >= context.nowS && time_expiration <= LAST_EXPIRATION_S;
  if (type_time !== 'gtc' && !inRange) return RETCODE.INVALID_EXPIRATION;
  return { price_open, price_stoplimit, ...levels, type_time, time_expiration };
}

/** The last second in which the order works, or 0 for one that has no end. */
function expirationS({ type_time, expiration }: TradeRequest, nowS: number): number {
  const endOfDayS = (timeS: number) => timeS - (timeS % DAY_S) + DAY_S - 1;
  switch (type_time) {
    case 'gtc':
      return 0;
    case 'day':
      return endOfDayS(nowS);
    case 'specified':
      return expiration;
    case 'specified_day':
      return endOfDayS(expiration);
  }
}

function misplacement(
  context: TradeContext,
  terms: PendingTerms,
  type: OrderType,
  instrument: PaperInstrument,
): RejectionCode | undefined {
  const side = sideOf(type);
  const entryPrice = isStopLimitType(type) ? terms.price_stoplimit : terms.price_open;
  const awayPoints = pointsToActivation(type, terms.price_open, context.quote(instrument), instrument);
  if (awayPoints < instrument.stopsLevelPoints) return RETCODE.INVALID_PRICE;
  // The limit order that a stop-limit becomes must be a valid one when the market stands at the stop.
  if (gainPoints(side, terms.price_open, entryPrice, instrument) > 0) return RETCODE.INVALID_PRICE;
  return clearsStopsLevel(side, terms, entryPrice, instrument) ? undefined : RETCODE.INVALID_STOPS;
}

function isFull({ books }: TradeContext): boolean {
  return books.positions.size + books.orders.size >= MAX_POSITIONS;
}
