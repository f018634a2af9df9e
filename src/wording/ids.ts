/** How a person is told which thing an id stands for. */

export const ID_PATTERN = '[a-z]{2,4}_[0-9a-hjkmnp-tv-z]{26}';

export interface Name {
  name: string;
  /** It was deleted, removed or revoked. */
  gone: boolean;
}

const NOUNS: Readonly<Record<string, string>> = {
  acc: 'account',
  alr: 'alert',
  chn: 'channel',
  cmp: 'competition',
  con: 'app',
  cpr: 'copier',
  cpy: 'copy',
  dlv: 'delivery',
  ent: 'entrant',
  hk: 'hook',
  host: 'host',
  ins: 'instruction',
  key: 'key',
  lnk: 'invitation',
  nte: 'note',
  opk: 'operator key',
  req: 'request',
  swp: 'request',
  trd: 'trade',
  trg: 'trigger',
  usr: 'person',
  ws: 'workspace',
};

/** These have no name, and a person knows them by when they happened. */
const KNOWN_BY_TIME = ['alr', 'cpy', 'dlv', 'ins', 'lnk', 'nte', 'req', 'swp', 'trd', 'trg'];
const BASE_32 = '0123456789abcdefghjkmnpqrstvwxyz';
const TIME_DIGITS = 10;

export const prefixOf = (id: string) => id.slice(0, id.indexOf('_'));
export const nounFor = (id: string) => NOUNS[prefixOf(id)] ?? 'record';
export const hasName = (id: string) => prefixOf(id) in NOUNS && !KNOWN_BY_TIME.includes(prefixOf(id));

/** An id is a ULID, which begins with the millisecond in which it was made. */
function madeAt(id: string): Date {
  const digits = id.slice(id.indexOf('_') + 1).slice(0, TIME_DIGITS);
  return new Date(digits.split('').reduce((timeMs, digit) => timeMs * 32 + BASE_32.indexOf(digit), 0));
}

/** What stands for an id in a sentence: `the hook "Breakout"`, `the alert of 3 May, 14:02:11`, or a person's address. */
export function phraseFor(id: string, known: Name | undefined, formatTime: (time: Date) => string): string {
  const noun = nounFor(id);
  if (!hasName(id)) return `the ${noun} of ${formatTime(madeAt(id))}`;
  if (!known) return noun === 'person' ? 'someone outside this workspace' : `an unknown ${noun}`;
  return noun === 'person' ? known.name : `the ${noun} "${known.name}"`;
}
