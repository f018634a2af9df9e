import { similarNames } from '../market/spelling.js';

const NICKNAMES: Record<string, string | undefined> = {
  GOLD: 'XAUUSD',
  SILVER: 'XAGUSD',
  BITCOIN: 'BTCUSD',
  BTC: 'BTCUSD',
  SPX: 'US500',
  SPX500: 'US500',
  SP500: 'US500',
};

/** Without a chart's exchange, letter case or punctuation: FX:eur/usd is EURUSD. */
const folded = (name: string) =>
  name
    .replace(/^.*:/, '')
    .toUpperCase()
    .replace(/[^A-Z\d]/g, '');

/** `symbol` is given only where one name fits. */
export function resolveSymbol(
  name: string,
  listed: readonly string[],
): { name: string; symbol: string | null; candidates: string[] } {
  if (listed.includes(name)) return { name, symbol: name, candidates: [] };
  const spellings = [folded(name), NICKNAMES[folded(name)]].filter(
    (each) => each !== undefined && each !== '',
  ) as string[];
  const same = listed.filter((each) => spellings.includes(folded(each)));
  // A broker's suffix, as in EURUSDm or EURUSD.r.
  const fitting =
    same.length > 0
      ? same
      : listed.filter((each) => spellings.includes(folded(each.replace(/[._#+-].*$|[a-z]+$/, ''))));
  const [only, ...others] = fitting;
  if (only && others.length === 0) return { name, symbol: only, candidates: [] };
  return { name, symbol: null, candidates: only ? fitting.slice(0, 10) : similarNames(name, [...listed]) };
}
