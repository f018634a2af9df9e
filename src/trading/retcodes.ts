/** MT5's trade return codes, and what each one proves. */

export const RETCODE = {
  REQUOTE: 10004,
  REJECT: 10006,
  CANCEL: 10007,
  PLACED: 10008,
  DONE: 10009,
  DONE_PARTIAL: 10010,
  ERROR: 10011,
  TIMEOUT: 10012,
  INVALID: 10013,
  INVALID_VOLUME: 10014,
  INVALID_PRICE: 10015,
  INVALID_STOPS: 10016,
  TRADE_DISABLED: 10017,
  MARKET_CLOSED: 10018,
  NO_MONEY: 10019,
  PRICE_CHANGED: 10020,
  PRICE_OFF: 10021,
  INVALID_EXPIRATION: 10022,
  ORDER_CHANGED: 10023,
  TOO_MANY_REQUESTS: 10024,
  NO_CHANGES: 10025,
  SERVER_DISABLES_AT: 10026,
  CLIENT_DISABLES_AT: 10027,
  LOCKED: 10028,
  FROZEN: 10029,
  INVALID_FILL: 10030,
  CONNECTION: 10031,
  ONLY_REAL: 10032,
  LIMIT_ORDERS: 10033,
  LIMIT_VOLUME: 10034,
  INVALID_ORDER: 10035,
  POSITION_CLOSED: 10036,
  INVALID_CLOSE_VOLUME: 10038,
  CLOSE_ORDER_EXIST: 10039,
  LIMIT_POSITIONS: 10040,
  REJECT_CANCEL: 10041,
  LONG_ONLY: 10042,
  SHORT_ONLY: 10043,
  CLOSE_ONLY: 10044,
  FIFO_CLOSE: 10045,
  HEDGE_PROHIBITED: 10046,
} as const;

/** The codes that prove a request did not execute, each with what the trader can do about it. */
const REFUSALS = new Map<number, string>([
  [RETCODE.REQUOTE, 'The broker requoted. Try again, perhaps with a larger deviation.'],
  [RETCODE.REJECT, 'The broker declined it without giving a reason.'],
  [RETCODE.CANCEL, 'It was withdrawn at the terminal.'],
  [RETCODE.INVALID, "The request is not valid. Check that the symbol has the broker's exact spelling."],
  [RETCODE.INVALID_VOLUME, "The volume is outside the symbol's volume_min and volume_max, or off its volume_step."],
  [RETCODE.INVALID_PRICE, "The price is off the symbol's tick_size, or too near or on the wrong side of the market."],
  [RETCODE.INVALID_STOPS, "sl or tp is on the wrong side of the price, or nearer than the symbol's stops_level."],
  [RETCODE.TRADE_DISABLED, 'This account or symbol may not trade. An investor password cannot.'],
  [RETCODE.MARKET_CLOSED, 'The market is closed. Try again in its trading hours.'],
  [RETCODE.NO_MONEY, 'There is not enough free margin. Use a smaller volume.'],
  [RETCODE.PRICE_CHANGED, 'The price moved. Try again at the current one.'],
  [RETCODE.PRICE_OFF, 'The broker has no quote at the moment. Try again shortly.'],
  [RETCODE.INVALID_EXPIRATION, "The expiration is past on the broker's clock, or the symbol bars this type_time."],
  [RETCODE.ORDER_CHANGED, 'The order changed in the meantime. Read it again.'],
  [RETCODE.TOO_MANY_REQUESTS, 'The broker is receiving too many requests. Slow down.'],
  [RETCODE.NO_CHANGES, 'The values were already as asked.'],
  [RETCODE.SERVER_DISABLES_AT, 'The broker forbids automated trading on this account.'],
  [RETCODE.CLIENT_DISABLES_AT, 'Algo trading or the Python API is switched off in the terminal.'],
  [RETCODE.FROZEN, "The market is within the symbol's freeze_level of this order or stop. Try again when it moves."],
  [RETCODE.INVALID_FILL, 'The symbol does not allow this type_filling. Leave it out to have it chosen.'],
  [RETCODE.ONLY_REAL, 'This is allowed on live accounts only.'],
  [RETCODE.LIMIT_ORDERS, 'The account has as many pending orders as the broker allows.'],
  [RETCODE.LIMIT_VOLUME, "It would pass the broker's volume limit for the symbol."],
  [RETCODE.INVALID_ORDER, 'The symbol or the account does not allow this kind of order.'],
  [RETCODE.POSITION_CLOSED, 'The position is already closed.'],
  [RETCODE.INVALID_CLOSE_VOLUME, 'The volume is more than the position holds.'],
  [RETCODE.CLOSE_ORDER_EXIST, 'An earlier close of this position is still under way.'],
  [RETCODE.LIMIT_POSITIONS, 'The account has as many positions as the broker allows.'],
  [RETCODE.REJECT_CANCEL, "The broker refused the pending order's activation and cancelled it."],
  [RETCODE.LONG_ONLY, 'The symbol allows long positions only.'],
  [RETCODE.SHORT_ONLY, 'The symbol allows short positions only.'],
  [RETCODE.CLOSE_ONLY, 'The symbol allows closing only.'],
  [RETCODE.FIFO_CLOSE, "This account must close a symbol's oldest position first."],
  [RETCODE.HEDGE_PROHIBITED, 'This account may not hold opposite positions.'],
]);

const NAMES = new Map<number, string>(Object.entries(RETCODE).map(([name, code]) => [code, `TRADE_RETCODE_${name}`]));

export function retcodeName(retcode: number): string {
  return retcode === 0 ? 'OK' : (NAMES.get(retcode) ?? 'UNKNOWN');
}

export function refusalAdvice(retcode: number): string | undefined {
  return REFUSALS.get(retcode);
}

type RetcodeClass = 'done' | 'placed' | 'partial' | 'refused' | 'unclear';

/**
 * What an answer of `order_send` proves. A time-out or a lost link proves nothing: such orders have filled.
 * Neither does a code that is not listed.
 */
export function classifyRetcode(retcode: number): RetcodeClass {
  if (retcode === RETCODE.DONE) return 'done';
  if (retcode === RETCODE.PLACED) return 'placed';
  if (retcode === RETCODE.DONE_PARTIAL) return 'partial';
  return REFUSALS.has(retcode) ? 'refused' : 'unclear';
}
