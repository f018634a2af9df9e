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
