/** TradersPost's messages, translated: docs/alert-formats.md. As there, a field that is not known is ignored. */
import type { Side } from '../../trading/vocabulary.js';
import type { Field } from './field.js';
import type { CloseMessage, Level, Message, PendingEntry, Portion, Size } from './message.js';
import { quoted, refuse } from './problem.js';
import { compact, levelIn, portionIn, readSymbol, sizeIn } from './values.js';

export const TRADERSPOST_ACTIONS = ['buy', 'sell', 'exit', 'cancel', 'add'] as const;
const OPTION_FIELDS = ['optionType', 'intrinsicValue', 'expiration', 'strikePrice', 'strikeCount', 'strikesAway'];
const TIMER_FIELDS = ['delay', 'cancelAfter', 'rejectAfter'];
// prettier-ignore
const ENTRY_FIELDS = [
  'sentiment', 'quantity', 'quantityType', 'orderType', 'limitPrice', 'stopPrice', 'takeProfit', 'stopLoss', 'test',
];
// prettier-ignore
const QUANTITY_TYPES = [
  'fixed_quantity', 'dollar_amount', 'risk_dollar_amount', 'percent_of_equity', 'percent_of_position',
] as const;
const ORDER_TYPES = ['market', 'limit', 'stop', 'stop_limit', 'trailing_stop'] as const;
const LEVEL_UNITS = { limitPrice: 'price', stopPrice: 'price', percent: 'percent', amount: 'distance' } as const;

export function readTradersPost(alert: Field): Message {
  const trade = readTrade(alert);
  refuseAny(alert, OPTION_FIELDS, 'picks an option contract, which MT5 cannot trade. Remove it.');
  return compact({ ...trade, test: alert.member('test').optional((test) => test.flag() || undefined) });
}

function readTrade(alert: Field): Message {
  const action = alert.member('action').word(TRADERSPOST_ACTIONS);
  const symbol = readSymbol(alert.member('ticker'));
  if (action === 'cancel') return { action, symbol };

  const sentiment = alert.member('sentiment');
  const stance = sentiment.optional((field) =>
    field.word(['long', 'short', 'flat'], { bullish: 'long', bearish: 'short' }),
  );
  const cancel = alert.member('cancel').optional((field) => field.flag());
  const close: CloseMessage = { action: 'close', symbol, cancelOrders: cancel === false ? undefined : true };

  if (action === 'exit') {
    if (stance && stance !== 'flat') sentiment.refuse('cannot be long or short on an exit. Remove it.');
    refuseWaitingExit(alert);
    return { ...close, portion: stance ? undefined : alert.member('quantity').optional(() => readPortion(alert)) };
  }
  const held = stance === 'long' ? 'buy' : stance === 'short' ? 'sell' : undefined;
  if (action === 'add') {
    if (stance === 'flat') sentiment.refuse('cannot be flat on an add. Remove it.');
    const first = cancel ? { close: [], cancel: ['buy', 'sell'] satisfies Side[] } : undefined;
    return { action: 'open', symbol, side: held, first, ...readOpening(alert) };
  }
  if (stance === 'flat') return close;
  // A sell that leaves the strategy long only reduces it. Read as a plain sell, it would open a short.
  if (held && held !== action) return { ...close, side: held, portion: readPortion(alert) };
  if (cancel === false) refuse('`cancel` cannot be false: a buy or sell always cancels pending orders. Remove it.');
  return { action: 'reverse', symbol, side: action, ...readOpening(alert) };
}

/** Closing at once is not what an exit that waits for a price or a time asks for. */
function refuseWaitingExit(alert: Field): void {
  const cure = 'An exit closes at once, at the market: remove it, or give the entry a takeProfit or a stopLoss.';
  if (readOrderType(alert) !== 'market') refuse(`\`orderType\` must be market. ${cure}`);
  const timeInForce = alert.member('timeInForce');
  if (timeInForce.says('opg') || timeInForce.says('cls')) timeInForce.refuse(`cannot be opg or cls. ${cure}`);
  refuseAny(alert, ['delay'], `is not supported. ${cure}`);
}

function readPortion(alert: Field): Portion {
  const type = readQuantityType(alert);
  if (type === 'fixed_quantity') return portionIn('lots', alert.member('quantity'));
  if (type === 'percent_of_position') return portionIn('percent', alert.member('quantity'));
  refuse(`\`quantityType\` ${type} is not supported on an exit. Use fixed_quantity (lots) or percent_of_position.`);
}

function readQuantityType(alert: Field) {
  return alert.member('quantityType').optional((type) => type.word(QUANTITY_TYPES)) ?? 'fixed_quantity';
}

function readOpening(alert: Field) {
  refuseMisspelt(alert);
  refuseAny(alert, TIMER_FIELDS, "is not supported. Remove it: an entry goes at once, within the hook's maxAgeS.");
  const sl = alert.member('stopLoss').optional(readStopLoss);
  const size = readSize(alert);
  if (size?.kind === 'risk_amount' && !sl) refuse('`quantityType` risk_dollar_amount needs a `stopLoss`.');
  const tp = alert.member('takeProfit').optional((level) => readLevel(level, 'limitPrice'));
  return { size, entry: readEntry(alert), sl, tp };
}

/** Ignoring `stop_loss` would open a position without the stop that its sender believes it has. */
function refuseMisspelt(alert: Field): void {
  for (const name of alert.memberNames) {
    const meant = ENTRY_FIELDS.find((known) => known.toLowerCase() === name.toLowerCase().replace(/[\s_-]/g, ''));
    if (meant && meant !== name) refuse(`Unknown field ${quoted(name)}. Write it exactly as \`${meant}\`.`);
  }
}

function readSize(alert: Field): Size | undefined {
  const [type, quantity] = [readQuantityType(alert), alert.member('quantity')];
  if (type === 'fixed_quantity') return quantity.optional((lots) => sizeIn('lots', lots));
  if (type === 'risk_dollar_amount') return sizeIn('risk_amount', quantity);
  refuse(
    `\`quantityType\` ${type} is not supported on an entry. Use fixed_quantity (lots) or risk_dollar_amount, or ` +
      "leave it and `quantity` out to trade the target's own size.",
  );
}

function readOrderType(alert: Field) {
  const type = alert.member('orderType');
  if (type.given) return type.word(ORDER_TYPES);
  refuseAny(
    alert,
    ['limitPrice', 'stopPrice', 'trailAmount', 'trailPercent'],
    'needs `orderType` to say what it is for.',
  );
  return 'market';
}

function readEntry(alert: Field): PendingEntry | undefined {
  const type = readOrderType(alert);
  const expires = alert.member('timeInForce').optional((field) => field.word(['day', 'gtc']));
  if (type === 'market') return undefined;
  if (type === 'trailing_stop')
    refuse('`orderType` trailing_stop is not supported. Use market, limit, stop or stop_limit.');
  return compact({
    type,
    at: levelIn('price', alert.member(type === 'limit' ? 'limitPrice' : 'stopPrice')),
    limit: type === 'stop_limit' ? alert.member('limitPrice').positive() : undefined,
    expires,
  });
}

function readStopLoss(stop: Field): Level {
  const cure = 'Use the type stop. The fillgate format can trail a stop, by pips.';
  const type = stop.member('type').optional((field) => field.word(['stop', 'stop_limit', 'trailing_stop']));
  if (type && type !== 'stop') refuse(`\`stopLoss.type\` ${type} is not supported. ${cure}`);
  refuseAny(stop, ['limitPrice', 'trailAmount', 'trailPercent'], `is not supported. ${cure}`);
  return readLevel(stop, 'stopPrice');
}

function readLevel(level: Field, price: 'limitPrice' | 'stopPrice'): Level {
  if (level.memberNames.length === 0) level.expected('an object such as {"percent":1}');
  const [name, value] = level.oneOf([price, 'percent', 'amount']);
  return levelIn(LEVEL_UNITS[name], value);
}

function refuseAny(object: Field, names: string[], why: string): void {
  for (const name of names) if (!object.member(name).blank) object.member(name).refuse(why);
}
