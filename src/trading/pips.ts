import Big from 'big.js';
import type { SymbolSpec } from './records.js';

const FOREX_CALC_MODES = [0, 5];
const INDEX_CALC_MODE = 3;
const INDEX_NAME = /^(US|NAS|USTEC|SPX|SP|DJ|WS|GER|DE|DAX|UK|FTSE|FRA|FR|EU|STOXX|JPN|JP|AUS|HK|ESP)_?\d{2,4}|^USTEC/;

type PipFacts = Pick<SymbolSpec, 'name' | 'path' | 'currency_base' | 'digits' | 'point' | 'calc_mode'>;

/** MT5 has no pip. This is the size that traders commonly mean for each kind of symbol. */
export function defaultPipSize(symbol: PipFacts): number {
  const name = symbol.name.toUpperCase().replace(/^[^A-Z]+/, '');
  const is = (...prefixes: string[]) =>
    prefixes.some((prefix) => name.startsWith(prefix) || symbol.currency_base === prefix);

  if (is('XAU', 'GOLD')) return 0.1;
  if (is('XAG', 'SILVER')) return 0.01;
  if (is('BTC', 'ETH')) return 1;
  if (symbol.calc_mode === INDEX_CALC_MODE || /\bind(ex|ices|exes)\b/i.test(symbol.path) || INDEX_NAME.test(name)) {
    return 1;
  }
  if (FOREX_CALC_MODES.includes(symbol.calc_mode)) return symbol.digits === 2 || symbol.digits === 3 ? 0.01 : 0.0001;
  return Big(symbol.point).times(10).toNumber();
}
