/** Which of a broker's symbols a TradingView ticker means, when no map says. */
import { nearest, similarNames } from '../../market/spelling.js';
import type { SymbolSpec } from '../../trading/records.js';
import { isPlainName, isTradable, plainName } from '../../trading/vocabulary.js';
import { mapName } from '../instructions/chart-name.js';
import { withAdvice, type Wording } from '../instructions/owner.js';
import { verdict, type Verdict } from '../instructions/reasons.js';

const MAX_CANDIDATES = 8;
const PLAIN_TICKER = /^[\w.!#+&/-]{1,32}$/;

/** Marks of an account type. Never a digit, which would be a future, nor a bare capital: BTCUSDT is not BTCUSD. */
const USUAL_SUFFIX = /^(?:[mcizrbesx]|micro|mini|pro|ecn|raw|std|cash|[._-][A-Za-z]{1,5}|[#!+.])?$/;

/** The same marks at the end of a broker's name. One that is only letters must follow a capital or a digit. */
const SUFFIXED = /^(.*[A-Z\d])(?:[mcizrbesx]|micro|mini|pro|ecn|raw|std|cash)$|^(.{3,}?)(?:[._-][A-Za-z]{1,5}|[#!+.])$/;

/** EURUSD for EURUSD.vip. Undefined for a name that has no such mark. */
export function withoutSuffix(brokerName: string): string | undefined {
  const [, beforeLetters, beforeSign] = SUFFIXED.exec(brokerName) ?? [];
  return beforeLetters ?? beforeSign;
}

type Listing = Pick<SymbolSpec, 'name' | 'trade_mode'>;

/** The names that fit the ticker best. */
export function fitting(ticker: string, names: readonly string[]): string[] {
  const spellings = [ticker.toUpperCase(), mapName(ticker)];
  const hasSuffix = (name: string, stem: string) =>
    name.slice(0, stem.length).toUpperCase() === stem && USUAL_SUFFIX.test(name.slice(stem.length));
  const fits: ((name: string) => boolean)[] = [
    (name) => name.toUpperCase() === ticker.toUpperCase(),
    (name) => mapName(name) === mapName(ticker),
    (name) => spellings.some((stem) => hasSuffix(name, stem)),
  ];
  return fits.map((fit) => names.filter(fit)).find(({ length }) => length > 0) ?? [];
}

export function matchTicker(ticker: string, catalogue: readonly Listing[]): string | Verdict {
  const names = catalogue.filter(isTradable).map(({ name }) => name);
  const matches = fitting(ticker, names);
  const [only, another] = matches;
  if (only !== undefined && another === undefined) return only;

  // The ticker is a stranger's text and models read this, so only one short word is repeated.
  const named = PLAIN_TICKER.test(ticker) ? ticker : 'of that name';
  const advice = 'Say which is meant with set_symbol_map.';
  if (another !== undefined) {
    const candidates = matches.slice(0, MAX_CANDIDATES).map(plainName).join(' or ');
    return verdict('ambiguous_symbol', `The symbol ${named} could be ${candidates}. ${advice}`);
  }
  const plain = names.filter(isPlainName);
  const similar = similarNames(ticker, plain).join(', ') || nearest(ticker, plain);
  const candidates = similar ? `It has ${similar}.` : 'See list_broker_symbols.';
  return verdict('unknown_symbol', `The broker has no symbol ${named} to trade. ${candidates} ${advice}`);
}

export function refuseUnfilled(ticker: string, { advice }: Wording): Verdict | undefined {
  if (!ticker.includes('{{')) return undefined;
  return verdict(
    'unknown_symbol',
    withAdvice('The symbol holds a {{placeholder}} that was not filled in.', advice.placeholder),
  );
}
