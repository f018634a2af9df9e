/** The size, the order and the levels of a TradersPost message. */
import {
  MAX_AGE_LIMIT_S,
  MAX_EXPIRY_S,
  type PendingEntry,
  type Protection,
} from '../../execution/instructions/instruction.js';
import { compact } from '../../trading/compact.js';
import type { Trailing } from '../../trading/exit-rules.js';
import type { Level } from '../../trading/levels.js';
import { isRisk, type Size } from '../../trading/sizing.js';
import type { Field } from './field.js';
import { refuse } from './problem.js';
import { refuseGiven, refuseNamesOfEntry } from './traderspost-names.js';
import { levelIn, sizeIn } from './values.js';

export const ORDER_TYPES = ['market', 'limit', 'stop', 'stop_limit', 'trailing_stop'] as const;
const SIZE_KINDS = {
  fixed_quantity: 'lots',
  risk_dollar_amount: 'risk_amount',
  risk_percent: 'risk_percent',
  dollar_amount: 'worth_amount',
  percent_of_equity: 'worth_percent',
  percent_of_position: 'position_percent',
} as const;
const QUANTITY_TYPES = Object.keys(SIZE_KINDS) as (keyof typeof SIZE_KINDS)[];

const TRAIL_FIELDS = ['trailAmount', 'trailPercent'] as const;
const ORDER_FIELDS = ['limitPrice', 'stopPrice', ...TRAIL_FIELDS];
const FIELDS_OF_TYPE = {
  market: [],
  limit: ['limitPrice'],
  stop: ['stopPrice'],
  stop_limit: ['limitPrice', 'stopPrice'],
};
const LEVEL_UNITS = {
  limitPrice: 'price',
  stopPrice: 'price',
  price: 'price',
  percent: 'percent',
  amount: 'distance',
} as const;

export function readOpening(alert: Field, action: 'buy' | 'sell' | 'add') {
  refuseNamesOfEntry(alert);
  if (!alert.member('delay').zero) refuseGiven(alert, ['delay'], 'is not supported. Remove it: an entry goes at once.');
  const stop = alert.member('stopLoss').optional(readStopLoss);
  const size = readSize(alert);
  if (size && isRisk(size) && !stop) refuse(`\`quantityType\` ${readQuantityType(alert)} needs a \`stopLoss\`.`);
  if (size?.kind === 'position_percent' && action !== 'add')
    refuse('`quantityType` percent_of_position is for an add or an exit. Use fixed_quantity (lots).');
  return {
    size,
    entry: readEntry(alert),
    ...stop,
    tp: alert.member('takeProfit').optional((level) => readLevel(level, 'limitPrice')),
    maxAgeS: alert.member('rejectAfter').optional((seconds) => seconds.whole(1, MAX_AGE_LIMIT_S)),
  };
}

export function readQuantityType(alert: Field): keyof typeof SIZE_KINDS {
  return alert.member('quantityType').optional((type) => type.word(QUANTITY_TYPES)) ?? 'fixed_quantity';
}

export function readSize(alert: Field): Size | undefined {
  const [kind, quantity] = [SIZE_KINDS[readQuantityType(alert)], alert.member('quantity')];
  return kind === 'lots' && !quantity.given ? undefined : sizeIn(kind, quantity);
}

export function readOrderType(alert: Field): (typeof ORDER_TYPES)[number] {
  const type = alert.member('orderType');
  if (type.given) return type.word(ORDER_TYPES);
  refuseGiven(alert, ORDER_FIELDS, 'needs `orderType` to say what it is for.');
  return 'market';
}

/** An order without a price of its own stands at the signal's. */
export function readOrderPrice(alert: Field, type: PendingEntry['type']): Level {
  const own = alert.member(type === 'limit' ? 'limitPrice' : 'stopPrice');
  const fields = [own, alert.member('signalPrice'), alert.member('price')];
  return levelIn('price', fields.find(({ given }) => given) ?? own);
}

function readEntry(alert: Field): PendingEntry | undefined {
  const type = readOrderType(alert);
  if (type === 'trailing_stop')
    refuse('`orderType` trailing_stop is not supported on an entry. To trail its stop, put that type in `stopLoss`.');
  const taken: string[] = FIELDS_OF_TYPE[type];
  const stray = ORDER_FIELDS.filter((name) => !taken.includes(name));
  refuseGiven(
    alert,
    stray,
    `has no use on a ${type} order. Remove it, or move it into \`stopLoss\` or \`takeProfit\`.`,
  );

  const timeInForce = alert.member('timeInForce');
  if (type === 'market') {
    timeInForce.optional((field) => field.word(['day', 'gtc', 'ioc', 'fok']));
    return undefined;
  }
  const afterS = alert.member('cancelAfter').optional((seconds) => seconds.whole(1, MAX_EXPIRY_S));
  const lifetime = timeInForce.optional((field) => field.word(['day', 'gtc']));
  return compact({
    type,
    at: readOrderPrice(alert, type),
    limit: type === 'stop_limit' ? alert.member('limitPrice').positive() : undefined,
    expires: afterS === undefined ? lifetime : { afterS },
  });
}

/** A trailing stop starts as a stop loss at the broker, at its own distance. */
function readStopLoss(stop: Field): Pick<Protection, 'sl' | 'trailing'> {
  const type = stop.member('type').optional((field) => field.word(['stop', 'stop_limit', 'trailing_stop']));
  if (type === 'stop_limit' || stop.member('limitPrice').given)
    refuse('`stopLoss` cannot be a stop_limit or have a limitPrice: in MT5 a stop loss closes at the market.');
  if (type !== 'trailing_stop' && !TRAIL_FIELDS.some((name) => stop.member(name).given))
    return { sl: readLevel(stop, 'stopPrice', ['type']) };
  if (type === 'stop') refuse('`stopLoss.type` must be trailing_stop to go with trailAmount or trailPercent.');

  const firstStops = ['stopPrice', 'percent', 'amount'];
  stop.object(['type', ...TRAIL_FIELDS, ...firstStops], '{"type":"trailing_stop","trailPercent":1}');
  const trailing = readTrail(stop);
  const hasFirstStop = firstStops.some((name) => stop.member(name).given);
  const atDistance = { unit: trailing.unit, value: trailing.distance };
  return { sl: hasFirstStop ? readLevel(stop, 'stopPrice', ['type', ...TRAIL_FIELDS]) : atDistance, trailing };
}

export function readTrail(order: Field): Required<Pick<Trailing, 'distance' | 'unit'>> {
  const [amount, percent] = [order.member('trailAmount'), order.member('trailPercent')];
  if (amount.given === percent.given) refuse('A trailing_stop needs exactly one of `trailAmount` and `trailPercent`.');
  return amount.given
    ? { distance: amount.positive(), unit: 'distance' }
    : { distance: percent.positive(100), unit: 'percent' };
}

function readLevel(level: Field, price: 'limitPrice' | 'stopPrice', others: string[] = []): Level {
  const names = [price, 'price', 'percent', 'amount'] as const;
  level.object([...names, ...others], '{"percent":1}');
  const [name, value] = level.oneOf(names);
  return levelIn(LEVEL_UNITS[name], value);
}
