/** Whether the broker accepts a request. Nothing here changes the books, so `order_check` and `order_send` share it. */
import { allowedFillings } from '../../trading/filling.js';
import { NO_TICKET, dealingPrice, type Order, type TradeRequest } from '../../trading/records.js';
import { RETCODE } from '../../trading/retcodes.js';
import { isMarketType, isStopLimitType, opposite, sideOf, type OrderType } from '../../trading/vocabulary.js';
import type { Desk } from './desk.js';
import type { BookedOrder, OpenPosition } from './entries.js';
import type { Instrument } from './instruments.js';
import {
  clearsStopsLevel,
  gainPoints,
  isOrderFrozen,
  isPositionFrozen,
  pointsToActivation,
  quotableLevels,
  type Levels,
} from './levels.js';
import { fillingRules } from './symbol-spec.js';
import { isPlausiblePrice, orderSteps, quotablePrice, toSteps } from './units.js';
import { canAfford, closingPrice, closingSteps, type Trade } from './valuation.js';

const MAX_POSITIONS = 100_000;
const MAX_PENDING_ORDERS = 10_000;
const DAY_S = 86_400;
/** MT5's dates end with the year 3000. */
const LAST_EXPIRATION_S = Date.UTC(3001, 0) / 1000 - 1;

const TERM_FIELDS = ['price_open', 'price_stoplimit', 'sl', 'tp', 'type_time', 'time_expiration'] as const;
/** All that can be changed on a pending order. */
export type PendingTerms = Pick<Order, (typeof TERM_FIELDS)[number]>;

/** An accepted request, with its records looked up and its numbers put on their grids. */
export type Plan =
  | { action: 'deal'; trade: Trade; levels: Levels }
  | { action: 'pending'; instrument: Instrument; steps: number; terms: PendingTerms }
  | { action: 'sltp'; position: OpenPosition; levels: Levels }
  | { action: 'modify'; order: BookedOrder; terms: PendingTerms }
  | { action: 'remove'; order: BookedOrder }
  | { action: 'close_by'; position: OpenPosition; by: OpenPosition };

/** The retcode that says why not. */
export type Refusal = number;

export function isRefusal(verdict: object | Refusal): verdict is Refusal {
  return typeof verdict === 'number';
}

export function review(desk: Desk, request: TradeRequest): Plan | Refusal {
  switch (request.action) {
    case 'deal':
      return reviewDeal(desk, request);
    case 'pending':
      return reviewPending(desk, request);
    case 'sltp':
      return reviewLevels(desk, request);
    case 'modify':
    case 'remove':
      return reviewOrderChange(desk, request);
    case 'close_by':
      return reviewCloseBy(desk, request);
  }
}

/** The position that an order naming none would change. */
export function nettedPosition(desk: Desk, instrument: Instrument): OpenPosition | undefined {
  return desk.books.netting ? desk.books.holding(instrument.name).oldest : undefined;
}

function reviewDeal(desk: Desk, request: TradeRequest): Plan | Refusal {
  const side = request.type;
  if (!isMarketType(side)) return RETCODE.INVALID_ORDER;
  const sized = reviewSize(desk, request);
  if (isRefusal(sized)) return sized;
  const { instrument, steps } = sized;

  const closes = request.position !== NO_TICKET;
  const position = closes ? reviewClose(desk, request, instrument, steps) : nettedPosition(desk, instrument);
  if (position !== undefined && isRefusal(position)) return position;

  const quote = desk.quote(instrument);
  if (desk.books.settings.execution === 'instant') {
    if (!isPlausiblePrice(request.price, instrument)) return RETCODE.INVALID_PRICE;
    const movedPoints = gainPoints(side, request.price, dealingPrice(side, quote), instrument);
    if (Math.abs(movedPoints) > request.deviation) return RETCODE.REQUOTE;
  }

  const trade = { instrument, side, steps, position };
  if (closingSteps(trade) === steps) return { action: 'deal', trade, levels: { sl: 0, tp: 0 } };

  const levels = quotableLevels(request, instrument);
  const exitPrice = dealingPrice(opposite(side), quote);
  if (!levels || !clearsStopsLevel(side, levels, exitPrice, instrument)) return RETCODE.INVALID_STOPS;
  if ((levels.sl !== 0 || levels.tp !== 0) && desk.holds('no_stops_on_entry')) return RETCODE.INVALID_STOPS;
  if (isFull(desk)) return RETCODE.LIMIT_POSITIONS;
  return canAfford(desk, trade) ? { action: 'deal', trade, levels } : RETCODE.NO_MONEY;
}

function reviewSize(desk: Desk, request: TradeRequest): { instrument: Instrument; steps: number } | Refusal {
  const instrument = desk.find(request.symbol);
  if (!instrument) return RETCODE.INVALID;
  const steps = orderSteps(request.volume, instrument);
  if (steps === undefined) return RETCODE.INVALID_VOLUME;
  const fillings = allowedFillings(request.type, fillingRules(desk.books.settings));
  return fillings.includes(request.type_filling) ? { instrument, steps } : RETCODE.INVALID_FILL;
}

function reviewClose(desk: Desk, request: TradeRequest, instrument: Instrument, steps: number): OpenPosition | Refusal {
  const position = desk.books.positions.get(request.position);
  if (!position) return RETCODE.POSITION_CLOSED;
  if (position.symbol !== request.symbol || position.type === request.type) return RETCODE.INVALID;
  if (steps > toSteps(position.volume, instrument)) return RETCODE.INVALID_CLOSE_VOLUME;
  return obstacleToClosing(desk, instrument, [position]) ?? position;
}

function reviewCloseBy(desk: Desk, request: TradeRequest): Plan | Refusal {
  if (desk.books.netting) return RETCODE.INVALID_ORDER;
  const position = desk.books.positions.get(request.position);
  const by = desk.books.positions.get(request.position_by);
  if (!position || !by) return RETCODE.POSITION_CLOSED;
  if (position.symbol !== by.symbol || position.type === by.type) return RETCODE.INVALID;
  return obstacleToClosing(desk, desk.instrumentOf(position), [position, by]) ?? { action: 'close_by', position, by };
}

function obstacleToClosing(desk: Desk, instrument: Instrument, positions: OpenPosition[]): Refusal | undefined {
  const { books } = desk;
  const hasPlacedClose = ({ identifier }: OpenPosition) =>
    books.jobs.some((job) => job.kind !== 'execute' && books.orders.get(job.order)?.position_id === identifier);

  if (positions.some(hasPlacedClose)) return RETCODE.CLOSE_ORDER_EXIST;
  if (positions.some((position) => isPositionFrozen(position, desk.quote(instrument), instrument))) {
    return RETCODE.FROZEN;
  }
  if (!books.settings.fifo_close) return undefined;
  const { oldest } = books.holding(instrument.name);
  return positions.some((position) => position === oldest) ? undefined : RETCODE.FIFO_CLOSE;
}

function reviewLevels(desk: Desk, request: TradeRequest): Plan | Refusal {
  const position = desk.books.positions.get(request.position);
  if (!position) return RETCODE.POSITION_CLOSED;
  const instrument = desk.instrumentOf(position);
  const levels = quotableLevels(request, instrument);
  if (!levels) return RETCODE.INVALID_STOPS;
  if (levels.sl === position.sl && levels.tp === position.tp) return RETCODE.NO_CHANGES;
  if (isPositionFrozen(position, desk.quote(instrument), instrument)) return RETCODE.FROZEN;
  if (!clearsStopsLevel(position.type, levels, closingPrice(desk, position), instrument)) return RETCODE.INVALID_STOPS;
  return { action: 'sltp', position, levels };
}

/** Margin is not asked for until the order fires. */
function reviewPending(desk: Desk, request: TradeRequest): Plan | Refusal {
  if (isMarketType(request.type) || request.type === 'close_by') return RETCODE.INVALID_ORDER;
  const sized = reviewSize(desk, request);
  if (isRefusal(sized)) return sized;
  const terms = readTerms(desk, request, request.type, sized.instrument);
  if (isRefusal(terms)) return terms;
  if (desk.books.orders.size >= MAX_PENDING_ORDERS) return RETCODE.LIMIT_ORDERS;
  if (isFull(desk)) return RETCODE.LIMIT_POSITIONS;
  return misplacement(desk, terms, request.type, sized.instrument) ?? { action: 'pending', ...sized, terms };
}

function reviewOrderChange(desk: Desk, request: TradeRequest): Plan | Refusal {
  const order = desk.books.orders.get(request.order);
  if (!order) return RETCODE.INVALID;
  // A market order that waits for its fill is out of the trader's hands.
  if (isMarketType(order.type)) return RETCODE.INVALID_ORDER;
  const instrument = desk.instrumentOf(order);
  if (isOrderFrozen(order, desk.quote(instrument), instrument)) return RETCODE.FROZEN;
  if (request.action === 'remove') return { action: 'remove', order };

  const terms = readTerms(desk, request, order.type, instrument);
  if (isRefusal(terms)) return terms;
  if (TERM_FIELDS.every((field) => terms[field] === order[field])) return RETCODE.NO_CHANGES;
  return misplacement(desk, terms, order.type, instrument) ?? { action: 'modify', order, terms };
}

function readTerms(desk: Desk, request: TradeRequest, type: OrderType, instrument: Instrument): PendingTerms | Refusal {
  const price_open = quotablePrice(request.price, instrument);
  const price_stoplimit = isStopLimitType(type) ? quotablePrice(request.stoplimit, instrument) : 0;
  if (price_open === undefined || price_stoplimit === undefined) return RETCODE.INVALID_PRICE;
  const levels = quotableLevels(request, instrument);
  if (!levels) return RETCODE.INVALID_STOPS;

  const { type_time } = request;
  const time_expiration = expirationS(request, desk.nowS);
  const inRange = time_expiration >= desk.nowS && time_expiration <= LAST_EXPIRATION_S;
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

function misplacement(desk: Desk, terms: PendingTerms, type: OrderType, instrument: Instrument): Refusal | undefined {
  const side = sideOf(type);
  const entryPrice = isStopLimitType(type) ? terms.price_stoplimit : terms.price_open;
  const awayPoints = pointsToActivation(type, terms.price_open, desk.quote(instrument), instrument);
  if (awayPoints < instrument.stopsLevelPoints) return RETCODE.INVALID_PRICE;
  // The limit order that a stop-limit becomes must be a valid one when the market stands at the stop.
  if (gainPoints(side, terms.price_open, entryPrice, instrument) > 0) return RETCODE.INVALID_PRICE;
  return clearsStopsLevel(side, terms, entryPrice, instrument) ? undefined : RETCODE.INVALID_STOPS;
}

function isFull({ books }: Desk): boolean {
  return books.positions.size + books.orders.size >= MAX_POSITIONS;
}
