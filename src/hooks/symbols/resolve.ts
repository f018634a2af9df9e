/** Which of a broker's symbols a TradingView ticker means, when no map says. */
import { similarNames } from '../../market/spelling.js';
import type { SymbolSpec } from '../../trading/records.js';
import { TRADING_MODES } from '../../trading/vocabulary.js';
import { verdict, type Verdict } from '../planning/reasons.js';

const MAX_CANDIDATES = 8;

/** Marks of an account type. Never a digit, which would be a future, nor a bare capital: BTCUSDT is not BTCUSD. */
const USUAL_SUFFIX = /^(?:[mcizrbesx]|micro|mini|pro|ecn|raw|std|cash|[._-][A-Za-z]{1,5}|[#!+.])?$/;

type Listing = Pick<SymbolSpec, 'name' | 'trade_mode'>;

export function isTradable({ trade_mode }: Listing): boolean {
  return TRADING_MODES[trade_mode] !== 'disabled';
}

export function matchTicker(ticker: string, catalogue: readonly Listing[]): string | Verdict {
  const isTicker = (text: string) => text.toUpperCase() === ticker.toUpperCase();
  const names = catalogue.filter(isTradable).map(({ name }) => name);
  const exact = names.filter(isTicker);
  const matches =
    exact.length > 0
      ? exact
      : names.filter((name) => isTicker(name.slice(0, ticker.length)) && USUAL_SUFFIX.test(name.slice(ticker.length)));
  const [only, another] = matches;
  if (only !== undefined && another === undefined) return only;

  const advice = 'Say which is meant with set_symbol_map.';
  if (another !== undefined) {
    return verdict(
      'ambiguous_symbol',
      `The symbol could be ${matches.slice(0, MAX_CANDIDATES).join(' or ')}. ${advice}`,
    );
  }
  const similar = similarNames(ticker, names);
  const candidates = similar.length > 0 ? `It has ${similar.join(', ')}.` : 'See list_broker_symbols.';
  return verdict('unknown_symbol', `The broker has no such symbol to trade. ${candidates} ${advice}`);
}
