/** Exchange rates from an account's own currency pairs. */
import Big from 'big.js';
import { TerminalFailure } from '../protocol/failure.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';

/** Brokers list nearly every currency against this one. */
const BRIDGE = 'USD';
/** A broker can list one pair under several names, and quote only some of them. */
const MAX_NAMES_TRIED = 3;

/**
 * What one unit of `from` costs in `to`, on the dearer side of the spread, so that a loss is never understated.
 * Undefined if the broker quotes no pair that links the two, directly or through the dollar.
 */
export async function exchangeRate(terminal: RemoteTerminal, from: string, to: string): Promise<number | undefined> {
  if (from.toUpperCase() === to) return 1;
  const direct = await pairRate(terminal, from, to);
  if (direct !== undefined || from === BRIDGE || to === BRIDGE) return direct;
  const [first, second] = await Promise.all([pairRate(terminal, from, BRIDGE), pairRate(terminal, BRIDGE, to)]);
  return first && second && Big(first).times(second).toNumber();
}

async function pairRate(terminal: RemoteTerminal, from: string, to: string): Promise<number | undefined> {
  const ask = (await quoteOf(terminal, from, to))?.ask;
  if (ask) return ask;
  const bid = (await quoteOf(terminal, to, from))?.bid;
  return bid ? Big(1).div(bid).toNumber() : undefined;
}

async function quoteOf(terminal: RemoteTerminal, base: string, profit: string) {
  // An index or a share can have two currencies as well, so the name has to be the pair's too.
  const pairs = (await terminal.call('symbols', { like: base + profit })).filter(
    ({ name, currency_base, currency_profit }) =>
      currency_base === base &&
      currency_profit === profit &&
      name
        .toUpperCase()
        .replace(/\W/g, '')
        .includes(base + profit),
  );
  pairs.sort((a, b) => Number(b.in_market_watch) - Number(a.in_market_watch));
  for (const { name: symbol } of pairs.slice(0, MAX_NAMES_TRIED)) {
    try {
      return await terminal.call('tick', { symbol });
    } catch (error) {
      if (!(error instanceof TerminalFailure) || error.code !== 'no_price') throw error;
    }
  }
  return undefined;
}
