/** When a pulled order goes back, on what terms, and when it does not. Pure. */
import type { PulledOrder } from '../../orders/pulled/pulled-order.entity.js';
import { retcodeOf } from '../../orders/requests/outcome.js';
import type { NotSentReason, StoredRequest } from '../../orders/requests/request.entity.js';
import { backOffMs } from '../../platform/back-off.js';
import type { IntentOf } from '../../trading/intent.js';
import { dealingPrice, type Order, type Tick } from '../../trading/records.js';
import { RETCODE } from '../../trading/retcodes.js';
import { stripTag, tagOf } from '../../trading/tag.js';
import {
  isMarketType,
  isStopLimitType,
  needsExpiration,
  sideOf,
  WINDOW_RULES,
  type PlaceableOrderType,
} from '../../trading/vocabulary.js';
import type { ClosedWindow } from '../closed-window.js';
import { openAgainMs } from './treatment.js';

/** An order is not put back longer than this after it was due, since nobody has followed its market meanwhile. */
const LATE_MS = 300_000;
const RETRY_BACK_OFF = { firstMs: 2000, maxMs: 900_000 };
/** About three days, which outlasts a weekend. */
const MAX_ATTEMPTS = 300;
const MAX_SETBACKS = 8;
const DAY_S = 86_400;
/** A price that is typed again is seldom exact. This share of it is about five pips of EURUSD. */
const SAME_PRICE = 0.0005;

const PASSING_RETCODES: readonly number[] = [
  RETCODE.REQUOTE,
  RETCODE.PRICE_CHANGED,
  RETCODE.PRICE_OFF,
  RETCODE.TOO_MANY_REQUESTS,
  RETCODE.CLIENT_DISABLES_AT,
];
const PASSING_REFUSALS: readonly NotSentReason[] = [
  'expired',
  'host_restarted',
  'withdrawn',
  'busy',
  'account_not_connected',
  'no_price',
  'trading_disabled',
  'terminal_error',
  'symbol_busy',
];

export function isPending(order: Order): order is Order & { type: PlaceableOrderType } {
  return order.type !== null && order.type !== 'close_by' && !isMarketType(order.type);
}

/**
 * When the order is to go back: `nowMs` if that is now, and undefined if it is too late. It is worked out from the windows
 * as they are, since a limit or an event may have changed while the order was off.
 */
export function dueAtMs(
  { backAt, retryAt }: Pick<PulledOrder, 'backAt' | 'retryAt'>,
  windows: readonly ClosedWindow[],
  nowMs: number,
): number | undefined {
  const dueMs = openAgainMs(windows, Math.max(Math.min(backAt.getTime(), nowMs), retryAt?.getTime() ?? 0));
  return nowMs - dueMs > LATE_MS ? undefined : openAgainMs(windows, Math.max(dueMs, nowMs));
}

/** `nowS` is on the broker's clock, as the order's times are. */
export function hasExpired({ type_time, time_expiration, time_setup_msc }: Order, nowS: number): boolean {
  const endOfDayS = (atS: number) => (Math.floor(atS / DAY_S) + 1) * DAY_S;
  if (type_time === 'day') return nowS >= endOfDayS(time_setup_msc / 1000);
  if (type_time === 'specified_day') return nowS >= endOfDayS(time_expiration);
  return type_time === 'specified' && nowS >= time_expiration;
}

/** Some brokers fill such an order at once, which would make it a market order. */
export function isPassed({ type, price_open }: Order & { type: PlaceableOrderType }, tick: Tick): boolean {
  const side = sideOf(type);
  const waitsBelow = (side === 'buy') === (type === 'buy_limit' || type === 'sell_limit');
  return waitsBelow ? price_open >= dealingPrice(side, tick) : price_open <= dealingPrice(side, tick);
}

/** `pulled` is as the history has it, with the time of its cancel. */
export function looksLikeReplacement(pulled: Order, other: Order): boolean {
  return (
    other.ticket !== pulled.ticket &&
    !tagOf(other.comment) &&
    other.time_setup_msc >= pulled.time_done_msc &&
    other.symbol === pulled.symbol &&
    other.type === pulled.type &&
    Math.abs(other.price_open - pulled.price_open) <= pulled.price_open * SAME_PRICE
  );
}

export function intentOf(order: Order & { type: PlaceableOrderType }): IntentOf<'place'> {
  const { symbol, type, volume_current: volume, price_open: price, sl, tp, magic, type_time } = order;
  return {
    kind: 'place',
    ...{ symbol, type, volume, price, sl, tp, magic, type_time },
    ...(isStopLimitType(type) && { stoplimit: order.price_stoplimit }),
    ...(needsExpiration(type_time) && { expiration: order.time_expiration }),
    comment: stripTag(order.comment),
  };
}

/** Why a request that certainly placed nothing is worth making again. Undefined if it is not. */
export function passingCause(request: StoredRequest): 'market_closed' | 'setback' | undefined {
  const { stage, result } = request;
  const retcode = stage === 'rejected' ? retcodeOf(request) : undefined;
  if (retcode === RETCODE.MARKET_CLOSED) return 'market_closed';
  const passes =
    result?.kind === 'breach'
      ? WINDOW_RULES.some((rule) => rule === result.rule) || (result.value === null && !result.withoutStop)
      : result?.kind === 'refusal'
        ? PASSING_REFUSALS.includes(result.reason)
        : PASSING_RETCODES.includes(retcode ?? 0);
  return passes ? 'setback' : undefined;
}

/** The changes that make way for the next attempt. Undefined once there have been too many. */
export function nextAttempt(
  { attempt, setbacks }: Pick<PulledOrder, 'attempt' | 'setbacks'>,
  cause: 'market_closed' | 'setback',
  nowMs: number,
): Partial<PulledOrder> | undefined {
  const next = { attempt: attempt + 1, setbacks: setbacks + Number(cause === 'setback') };
  if (next.attempt >= MAX_ATTEMPTS || next.setbacks >= MAX_SETBACKS) return undefined;
  const retryAt = new Date(nowMs + backOffMs(RETRY_BACK_OFF, attempt));
  return { ...next, state: 'off', retryAt, backAt: retryAt };
}
