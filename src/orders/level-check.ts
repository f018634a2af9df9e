import { Injectable } from '@nestjs/common';
import { BoundedCache } from '../clock/bounded-cache.js';
import { invalid, type ApiError } from '../platform/errors.js';
import { TerminalFailure } from '../protocol/failure.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import { openingPrice } from '../trading/exposure.js';
import type { IntentOf } from '../trading/intent.js';
import { describeGap, isOutOfReach } from '../trading/plausible-levels.js';
import { isMarketType } from '../trading/vocabulary.js';

interface LevelPrices {
  sl?: number;
  tp?: number;
}

const LEVEL_NAMES = { sl: 'stop loss', tp: 'take profit' } as const;

/** Refuses a stop loss or a take-profit that is so far from the price that it must be in another unit. */
@Injectable()
export class LevelCheck {
  /** Telling a price from a count of pips needs no fresh quote, so most orders are spared the read. */
  private readonly lastPrices = new BoundedCache<string, number>({ max: 100_000, ttl: 600_000 });

  async ofOrder(account: string, terminal: RemoteTerminal, order: IntentOf<'place'>): Promise<void> {
    if (!isMarketType(order.type)) requireInReach(order, openingPrice(order.type, order.price, order.stoplimit));
    if (!this.needsQuote(account, order)) return;
    const price = await priceOf(terminal, order.symbol);
    if (price > 0) this.lastPrices.set(`${account} ${order.symbol}`, price);
    requireInReach(order, price);
  }

  needsQuote(account: string, order: LevelPrices & Pick<IntentOf<'place'>, 'symbol' | 'type'>): boolean {
    if (!isMarketType(order.type) || (!order.sl && !order.tp)) return false;
    const last = this.lastPrices.get(`${account} ${order.symbol}`);
    return !last || refusalOf(order, last) !== undefined;
  }
}

/** `held` is the position or order whose levels are being changed. A level that it has already is not judged. */
export function requireInReach(asked: LevelPrices, price: number, held?: LevelPrices & { price_open: number }): void {
  const refusal = refusalOf(asked, price, held);
  if (refusal) throw refusal;
}

function refusalOf(
  asked: LevelPrices,
  price: number,
  held?: LevelPrices & { price_open: number },
): ApiError | undefined {
  const opened = held?.price_open ?? 0;
  for (const kind of ['sl', 'tp'] as const) {
    const level = asked[kind] ?? 0;
    if (level === held?.[kind] || !isOutOfReach(kind, level, [price, opened])) continue;
    const from = price || opened;
    return invalid(
      `${kind} is a price, and a ${LEVEL_NAMES[kind]} at ${level} would lie ${describeGap(level, from)} ${from}. ` +
        'Is it in another unit, such as pips or points? Give the price at which to close. Nothing was sent.',
    );
  }
  return undefined;
}

/** 0 for a symbol that is unknown or has no quote. The send then gives the answer that fits. */
async function priceOf(terminal: RemoteTerminal, symbol: string): Promise<number> {
  try {
    return (await terminal.call('tick', { symbol })).bid;
  } catch (error) {
    if (error instanceof TerminalFailure && (error.code === 'no_such_symbol' || error.code === 'no_price')) return 0;
    throw error;
  }
}
