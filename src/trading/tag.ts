/**
 * MT5 has no client order id, so each order's comment starts with a tag by which history can be searched:
 * six random characters, a dash, a letter for the source, an underscore. Brokers may cut a comment to 16 characters
 * and the Python package refuses long ones, so tag and text together stay within 25.
 */

export const SOURCES = [
  'rest',
  'mcp',
  'cli',
  'dashboard',
  'kill_switch',
  'hook',
  'managed_stop',
  'guard',
  'trigger',
  'copier',
] as const;
export type Source = (typeof SOURCES)[number];

/** These letters live in brokers' histories for years: never give one a new meaning. */
const SOURCE_LETTERS: Record<Source, string> = {
  rest: 'r',
  mcp: 'm',
  cli: 'c',
  dashboard: 'd',
  kill_switch: 'k',
  hook: 'h',
  managed_stop: 's',
  guard: 'g',
  trigger: 't',
  copier: 'y',
};

export const TAG_ALPHABET = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
export const TAG_NONCE_LENGTH = 6;
const COMMENT_ROOM = 16;

const TAG = /^[0-9A-Za-z]{6}-([a-z])_/;

export function tagComment(nonce: string, source: Source, text: string): string {
  const safe = text
    .trim()
    .normalize('NFD')
    .replace(/\p{Mark}/gu, '')
    .replace(/[^\w-]/gu, '_');
  return `${nonce}-${SOURCE_LETTERS[source]}_${safe.slice(0, COMMENT_ROOM)}`;
}

export function tagOf(comment: string): string | undefined {
  return TAG.exec(comment)?.[0];
}

export function stripTag(comment: string): string {
  return comment.replace(TAG, '');
}

export function sourceOf(comment: string): Source | undefined {
  const letter = TAG.exec(comment)?.[1];
  return SOURCES.find((source) => SOURCE_LETTERS[source] === letter);
}
