/** From a trade call's fields to the trade that it asks for. */
import { toBrokerS } from '../market/moment.js';
import { ApiError, invalid } from '../platform/errors.js';
import type { BrokerClock } from '../trading/broker-time.js';
import { closableShare, withoutBinaryTail, type VolumeRules } from '../trading/grid.js';
import type { IntentOf } from '../trading/intent.js';
import type { Order, Position, Ticket } from '../trading/records.js';
import { describeVolumeRules } from '../trading/rejection-facts.js';
import { needsExpiration } from '../trading/vocabulary.js';
import type { CheckOrder, ClosePosition, ModifyOrder, SetPositionLevels } from './orders.dto.js';

/**
 * A program that calculates with floats sends numbers such as 1.1000000000000001, which the broker then shows rounded.
 * The request's fingerprint is taken before this rounding, from the numbers as they were sent.
 */
function withoutTails<Terms extends object>(terms: Terms): Terms {
  const numbers = Object.entries(terms).flatMap(([name, value]) =>
    typeof value === 'number' ? [[name, withoutBinaryTail(value)] as const] : [],
  );
  return { ...terms, ...Object.fromEntries(numbers) };
}

export function placeIntent(order: CheckOrder, clock: BrokerClock | null): IntentOf<'place'> {
  const { symbol, type, volume, price, stoplimit, sl, tp, deviation, type_filling, magic, comment = '' } = order;
  const terms = { symbol, type, volume, price, stoplimit, sl, tp, deviation, type_filling, magic, comment };
  return { kind: 'place', ...withoutTails(terms), ...lifetimeOf(order, clock) };
}

export function modifyIntent(change: ModifyOrder, order: Order, clock: BrokerClock | null): IntentOf<'modify'> {
  const lifetime = lifetimeOf(change, clock);
  if (
    lifetime.type_time &&
    needsExpiration(lifetime.type_time) &&
    !change.expiration &&
    !needsExpiration(order.type_time)
  ) {
    throw invalid(`expiration is required for type_time ${lifetime.type_time}.`);
  }
  const { price, stoplimit, sl, tp } = change;
  return {
    kind: 'modify',
    order: order.ticket,
    symbol: order.symbol,
    ...withoutTails({ price, stoplimit, sl, tp }),
    ...lifetime,
  };
}

/** MT5 ignores an expiration under its default lifetime, and the order would stay for ever. */
function lifetimeOf(
  { type_time, expiration }: Pick<ModifyOrder, 'type_time' | 'expiration'>,
  clock: BrokerClock | null,
) {
  const expirationS = expiration && toBrokerS(expiration, clock);
  return { type_time: type_time ?? (expirationS ? ('specified' as const) : undefined), expiration: expirationS };
}

export function levelsIntent({ sl, tp }: SetPositionLevels, position: Position): IntentOf<'levels'> {
  return { kind: 'levels', ...targetOf(position), ...withoutTails({ sl, tp }) };
}

export function targetOf({ ticket, identifier, symbol, type }: Position) {
  return { position: ticket, identifier, symbol, side: type };
}

/**
 * After a partial close, MT5 gives the rest of the position the close's magic number. So the default is the position's
 * own.
 */
export function closeIntent(close: ClosePosition, position: Position, volume: number): IntentOf<'close'> {
  const { price, deviation, type_filling, magic = position.magic, comment = '' } = close;
  return {
    kind: 'close',
    ...targetOf(position),
    ...withoutTails({ volume, price }),
    deviation,
    type_filling,
    magic,
    comment,
  };
}

export function closeByIntent(position: Position, by: Position): IntentOf<'close_by'> {
  // The larger of the two is the one that stays open.
  const { magic } = by.volume > position.volume ? by : position;
  const other = { position_by: by.ticket, identifier_by: by.identifier };
  return { kind: 'close_by', ...targetOf(position), ...other, magic, comment: '' };
}

export function lotsForPercent(position: Position, percent: number, rules: VolumeRules): number {
  const lots = closableShare(position.volume, percent, rules);
  if (lots !== undefined) return lots;
  throw invalid(
    `percent cannot be met: both the closed part and the rest of ${position.volume} lots must be at least ` +
      `${rules.volume_min}. ${describeVolumeRules(rules)} Leave it out to close the whole position.`,
  );
}

export function findPosition(positions: Position[], ticket: Ticket): Position {
  const position = positions.find((open) => open.ticket === ticket);
  if (position) return position;
  throw new ApiError(
    'no_such_position',
    `No open position has the ticket ${ticket}. It may be closed: see list_positions.`,
  );
}

export function findOrder(orders: Order[], ticket: Ticket): Order {
  const order = orders.find((working) => working.ticket === ticket);
  if (order) return order;
  throw new ApiError(
    'no_such_order',
    `No pending order has the ticket ${ticket}. It may have filled: see list_pending_orders.`,
  );
}
