/** How a reader gives up on an alert, and how much of the alert it may repeat when it says why. */

export class Problem extends Error {}

/** The message is well written, but the plot or variable behind one of its numbers had no value this time. */
export class NoValue extends Problem {}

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

/**
 * For a message that closes before it opens: a fault in what it would open must not keep the old position. Give
 * `NoValue` where the message may have nothing to close, so that a badly written one is still refused whole.
 */
export function orUnreadable<Value>(read: () => Value, forgiven: typeof Problem): Value | { unreadable: string } {
  try {
    return read();
  } catch (error) {
    if (error instanceof forgiven) return { unreadable: error.message };
    throw error;
  }
}

const PLAIN_NAME = /^[a-z_][\w+-]{0,31}$/i;

export function isPlainWord(name: string): boolean {
  return PLAIN_NAME.test(name);
}

/** Anyone with the URL can write an alert and models read its problems, so only one short word of it is ever repeated. */
export function quoted(name: string): string {
  return isPlainWord(name) ? `\`${name}\`` : '(its name is not a plain word)';
}

export function didYouMean(name: string | undefined): string {
  return name ? ` Did you mean \`${name}\`?` : '';
}

export function listed(names: readonly string[]): string {
  return names.join(', ');
}

export const PLACEHOLDER_ADVICE =
  "TradingView fills only the ones it knows, and none in the text of a script's alert() call. In a test, put a real " +
  'value in its place.';
export const UNFILLED = `holds a {{placeholder}} that was not filled in. ${PLACEHOLDER_ADVICE}`;
export const DECIMAL_COMMA = 'has a comma in its number. Write decimals with a dot and no separators, such as 1234.5.';
export const TYPOGRAPHIC_QUOTES = /[\u2018-\u201f\u00ab\u00bb\u2033\uff02]/;
