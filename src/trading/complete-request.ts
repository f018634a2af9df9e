/** From what a caller asked for to what `order_send` is given. */
import { openingPrice } from './exposure.js';
import { chooseFilling } from './filling.js';
import type { IntentOf, TradeIntent } from './intent.js';
import {
  BLANK_REQUEST,
  dealingPrice,
  type Order,
  type Position,
  type SymbolSpec,
  type Tick,
  type TradeRequest,
} from './records.js';
import { levelsOfAdd, tightensStop, type Levels } from './stops.js';
import { isMarketType, needsExpiration, opposite, sideOf, type OrderType, type Side } from './vocabulary.js';

/** What the terminal says just before the send. A symbol that the broker lacks has neither `symbol` nor `tick`. */
export interface Market {
  symbol?: SymbolSpec;
  tick?: Tick;
  /** Those on the intent's symbol. A `place` or `modify` on a hedging account needs none. */
  positions: readonly Position[];
  /** Needed by `modify` only. */
  orders: readonly Order[];
  netting: boolean;
  /** On a netting account: a position on the symbol that has just opened, and is not in `positions` yet. */
  unlisted?: Levels & { type: Side };
}

type Completion = { request: TradeRequest } | { gone: 'no_such_position' | 'no_such_order' };

/** The intent with MT5's zero values for all that it leaves open. */
export function draftRequest(intent: TradeIntent): TradeRequest {
  const stated = Object.entries<unknown>(intent).filter(
    ([field, value]) => field in BLANK_REQUEST && value !== undefined,
  );
  const request: TradeRequest = { ...BLANK_REQUEST, ...Object.fromEntries(stated) };
  switch (intent.kind) {
    case 'place':
      return { ...request, action: isMarketType(intent.type) ? 'deal' : 'pending' };
    case 'modify':
      return { ...request, action: 'modify' };
    case 'cancel':
      return { ...request, action: 'remove', symbol: '' };
    case 'levels':
      return { ...request, action: 'sltp' };
    case 'close':
      return { ...request, action: 'deal', type: opposite(intent.side) };
    case 'close_by':
      return { ...request, action: 'close_by', type: 'close_by' };
  }
}

export function completeRequest(intent: TradeIntent, market: Market): Completion {
  const draft = draftRequest(intent);
  if (intent.kind === 'place') return completePlace(draft, intent, market);
  if (intent.kind === 'modify') return completeModify(draft, intent, market);
  if (intent.kind === 'cancel') return { request: draft };

  // A netted position that has changed sides is not the one the caller meant: closing it would add to it.
  const position = market.positions.find((open) => open.identifier === intent.identifier && open.type === intent.side);
  if (!position) return { gone: 'no_such_position' };
  const request = { ...draft, position: position.ticket };

  switch (intent.kind) {
    case 'levels': {
      const sl = intent.tighten_only && !tightensStop(position, intent.sl) ? undefined : intent.sl;
      return { request: { ...request, ...keptLevels({ ...intent, sl }, position) } };
    }
    case 'close': {
      const volume = Math.min(intent.volume, position.volume);
      return { request: { ...request, volume, ...dealTerms(opposite(intent.side), intent, market) } };
    }
    case 'close_by': {
      const other = market.positions.find((open) => open.identifier === intent.identifier_by);
      return other ? { request: { ...request, position_by: other.ticket } } : { gone: 'no_such_position' };
    }
  }
}

function completePlace(draft: TradeRequest, intent: IntentOf<'place'>, market: Market): Completion {
  const { type, price, stoplimit } = intent;
  const levels = levelsOnNetting(type, intent, openingPrice(type, price, stoplimit), market);
  if (!isMarketType(type)) return { request: { ...draft, type_filling: intent.type_filling ?? 'return', ...levels } };
  const request = { ...draft, ...dealTerms(type, intent, market) };
  if (!intent.reduce_only) return { request: { ...request, ...levels } };
  const reduced = market.positions.find((open) => open.type !== type && open.volume >= intent.volume);
  return reduced ? { request: { ...request, sl: 0, tp: 0, position: reduced.ticket } } : { gone: 'no_such_position' };
}

/** The netted position that an order of this type would add to. */
export function positionAddedTo(type: OrderType, market: Market): Levels | undefined {
  if (!market.netting) return undefined;
  const position = market.unlisted ?? market.positions[0];
  return position?.type === sideOf(type) ? position : undefined;
}

function levelsOnNetting(type: OrderType, asked: Partial<Levels>, price: number, market: Market): Levels | undefined {
  const position = positionAddedTo(type, market);
  const pending = isMarketType(type) ? undefined : { price, rules: market.symbol };
  return position && levelsOfAdd(sideOf(type), asked, position, pending);
}

function completeModify(draft: TradeRequest, intent: IntentOf<'modify'>, market: Market): Completion {
  const order = market.orders.find((working) => working.ticket === intent.order);
  if (!order) return { gone: 'no_such_order' };
  const type_time = intent.type_time ?? order.type_time;
  const { price = order.price_open, stoplimit = order.price_stoplimit } = intent;
  const levels = keptLevels(intent, order);
  return {
    request: {
      ...draft,
      ...levels,
      ...(order.type && levelsOnNetting(order.type, levels, openingPrice(order.type, price, stoplimit), market)),
      price,
      stoplimit,
      type_time,
      expiration: intent.expiration ?? (needsExpiration(type_time) ? order.time_expiration : 0),
    },
  };
}

function dealTerms(side: Side, intent: IntentOf<'place' | 'close'>, { symbol, tick }: Market) {
  const quoted = tick ? dealingPrice(side, tick) : 0;
  return {
    // Clients written for MT5's zero values send 0 for "no price".
    price: intent.price === undefined || intent.price === 0 ? quoted : intent.price,
    type_filling: intent.type_filling ?? (symbol ? chooseFilling(side, symbol) : 'fok'),
  };
}

/** MT5 removes a level that a request leaves out, so the ones to keep are sent again. */
function keptLevels(asked: Partial<Levels>, current: Levels): Levels {
  return { sl: asked.sl ?? current.sl, tp: asked.tp ?? current.tp };
}
