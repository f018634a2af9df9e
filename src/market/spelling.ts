import { closest, distance } from 'fastest-levenshtein';

const MAX_SUGGESTIONS = 5;
const MIN_LETTERS = 3;

export const bareName = (name: string) => name.toUpperCase().replace(/[^\p{L}\p{N}]/gu, '');

/** What traders and brokers call one market. These are only suggested, since their contracts can differ. */
const SAME_MARKET = [
  ['XAUUSD', 'GOLD'],
  ['XAGUSD', 'SILVER'],
  ['GBPUSD', 'CABLE'],
  ['BTCUSD', 'BITCOIN'],
  ['US500', 'SPX500', 'SP500', 'SPX'],
  ['NAS100', 'US100', 'USTEC', 'NASDAQ', 'NDX'],
  ['US30', 'DJ30', 'WS30', 'DOW'],
  ['GER40', 'DE40', 'DAX'],
  ['USOIL', 'XTIUSD', 'WTI'],
  ['UKOIL', 'XBRUSD', 'BRENT'],
];

/** The names that `typed` may stand for: the same but for case, punctuation or a broker's affix, or the same market's. Shortest first. */
export function similarNames(typed: string, names: readonly string[]): string[] {
  const wanted = bareName(typed);
  const otherNames = SAME_MARKET.find((market) => market.includes(wanted)) ?? [];
  const isSimilar = (name: string) =>
    otherNames.some((other) => name.startsWith(other)) ||
    (Math.min(name.length, wanted.length) >= MIN_LETTERS && (name.includes(wanted) || wanted.includes(name)));
  return names
    .filter((name) => isSimilar(bareName(name)))
    .sort((a, b) => a.length - b.length)
    .slice(0, MAX_SUGGESTIONS);
}

/** The known name that `typed` is likely a slip for. */
export function nearest(typed: string, known: readonly string[]): string | undefined {
  const folded = typed.trim().toLowerCase();
  if (folded.length > 40) return undefined;
  const slips = known.map((name) => name.toLowerCase()).filter((name) => isSlipFor(folded, name));
  const best = slips.length > 0 ? closest(folded, slips) : undefined;
  return known.find((name) => name.toLowerCase() === best);
}

function isSlipFor(typed: string, name: string): boolean {
  const edits = distance(typed, name);
  if (name.length > 4) return edits <= Math.max(2, name.length / 3);
  // Two edits turn any short word into another, so here only swapped letters may take two.
  return edits <= 1 || (edits === 2 && Array.from(typed).sort().join() === Array.from(name).sort().join());
}
