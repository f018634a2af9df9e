/** How a reader gives up on an alert, and how much of the alert it may repeat when it says why. */
import { closest, distance } from 'fastest-levenshtein';

export class Problem extends Error {}

export function refuse(problem: string): never {
  throw new Problem(problem);
}

/** What `read` gives, or nothing where it refuses. For the parts of an exit that it can do without. */
export function ifReadable<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Problem) return undefined;
    throw error;
  }
}

const PLAIN_NAME = /^[a-z_][\w+-]{0,31}$/i;

/** Models read problems, and whoever has the URL writes alerts: so only one short word is ever repeated. */
export function quoted(name: string): string {
  return PLAIN_NAME.test(name) ? `\`${name}\`` : '(its name is not a plain word)';
}

/** The known name that `typed` is likely a slip for. */
export function nearest(typed: string, known: readonly string[]): string | undefined {
  const folded = typed.trim().toLowerCase();
  if (known.length === 0 || folded.length > 40) return undefined;
  const candidates = known.map((name) => name.toLowerCase());
  const best = closest(folded, candidates);
  return distance(folded, best) <= Math.max(2, best.length / 3) ? known[candidates.indexOf(best)] : undefined;
}

export function didYouMean(name: string | undefined): string {
  return name ? ` Did you mean \`${name}\`?` : '';
}

export function listed(names: readonly string[]): string {
  return names.join(', ');
}

export const UNFILLED =
  'holds a {{placeholder}} that was not filled in. TradingView fills only the ones it knows, and none in the text of ' +
  "a script's alert() call. In a test, put a real value in its place.";
export const DECIMAL_COMMA = 'has a comma in its number. Write decimals with a dot and no separators, such as 1234.5.';
export const TYPOGRAPHIC_QUOTES = /[\u2018-\u201f\u00ab\u00bb\u2033\uff02]/;
