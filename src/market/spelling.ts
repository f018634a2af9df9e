import { closest, distance } from 'fastest-levenshtein';

const MAX_SUGGESTIONS = 5;
const MIN_LETTERS = 3;

const bare = (name: string) => name.toUpperCase().replace(/[^\p{L}\p{N}]/gu, '');

/** The names that `typed` may stand for: the same but for case, punctuation or a broker's affix. Shortest first. */
export function similarNames(typed: string, names: readonly string[]): string[] {
  const wanted = bare(typed);
  const isSimilar = (name: string) =>
    Math.min(name.length, wanted.length) >= MIN_LETTERS && (name.includes(wanted) || wanted.includes(name));
  return names
    .filter((name) => isSimilar(bare(name)))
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
