/**
 * A message is written once, in the API's words, which a program or a model can act on. This turns it into what a person
 * reads. It works on the text, so a message that was stored long ago reads as well as a new one.
 */
import { withSyntaxAsCode } from './alert-syntax.js';
import { hasName, ID_PATTERN, phraseFor, type Name } from './ids.js';
import { termFor } from './terms.js';

export type Part =
  | { kind: 'text'; text: string }
  /** What a person types as it is: a word of an alert, a command or a setting. */
  | { kind: 'code'; text: string }
  | { kind: 'id'; id: string; beginsSentence: boolean }
  | { kind: 'time'; time: Date };

/** A user's own words are in quotes, and what is typed is in backticks. Neither is reworded or split. */
const VERBATIM = '"[^"]*"|`[^`]*`';
const SENTENCE = new RegExp(`(?:${VERBATIM}|[^.?!]|[.?!](?!\\s|$))+[.?!]?`, 'g');

const TOOL_VERBS =
  'add|admin|align|approve|build|cancel|change|check|close|compare|confirm|connect|create|decline|delete|edit|engage|fund|get|lift|list|manage|modify|' +
  'pause|place|publish|register|release|remove|rename|resend|resolve|restart|resume|reveal|revoke|rotate|set|settle|size|' +
  'start|stop|test|update';
/** `open` cannot be among the verbs, since fields such as `open_risk` begin with it. */
const TOOL = `(?:(?:${TOOL_VERBS})_[a-z_]+|open_trade)`;
const TOOLS = new RegExp(`(?<![\\w.])${TOOL}\\b(?!=)`, 'g');
const SEE_TOOL = new RegExp(`[:;,] see ${TOOL}| \\(see ${TOOL}\\)`, 'g');
/** A route, a key that the dashboard makes by itself, or a field of the answer. */
const PROGRAM_ONLY = /\/v1\/|idempotency key|\bthe field ``/i;

/** A message that quotes an alert's own words, in which other such words are to be typed as they are too. */
const QUOTES_SYNTAX = /`[\w.]*`|\b[a-z_]+=(?!\w)/;
const API_WORD = /^[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+$/;

/** The noun that may stand before an id. The id's own phrase takes its place. */
const NOUN =
  '(?:[Tt]he )?(?:[Aa]ccount|[Aa]lert|[Cc]opier|[Hh]ook|[Rr]equest|[Dd]elivery|[Ii]nstruction|key|app|person|api_key|operator_key|connection) ';
const TOKEN = new RegExp(
  [
    '(?<quoted>"[^"]*"|https?://\\S+|[\\w.+-]+@[\\w.-]+)',
    '`(?<ticked>[^`]*)`',
    '\\bTRADE_RETCODE_(?<retcode>[A-Z_]+)',
    '(?<typed>\\b[a-z_]+=(?!\\w)|\\b[A-Z]+(?:_[A-Z]+)+\\b)',
    `(?:\\b${NOUN})?\\b(?<id>${ID_PATTERN})\\b`,
    '(?<time>\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?Z)',
    '\\((?<reason>[a-z]+(?:_[a-z]+)+)\\)',
    '(?<word>\\w+(?:\\.\\w+)*)',
  ].join('|'),
  'g',
);

function isForProgram(sentence: string): boolean {
  const own = sentence.replace(new RegExp(VERBATIM, 'g'), (text) => text.charAt(0).repeat(2));
  const namesTool = (own.match(TOOLS) ?? []).some((word) => termFor(word) === undefined);
  return PROGRAM_ONLY.test(own) || (namesTool && !QUOTES_SYNTAX.test(own));
}

export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Such as "1 lot" or "2 lots". A text, such as a placeholder, takes the plural. */
export const counted = (amount: number | string, noun: string) => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

function partOf(token: RegExpExecArray, quotesSyntax: boolean): Part {
  const { ticked, retcode, typed, id, time, reason, word } = token.groups ?? {};
  const beginsSentence = token.index === 0;
  const code = ticked ?? typed ?? (quotesSyntax && word && API_WORD.test(word) ? word : undefined);
  if (code !== undefined) return { kind: 'code', text: code };
  if (retcode) return { kind: 'text', text: `"${retcode.toLowerCase().replaceAll('_', ' ')}"` };
  if (id) return { kind: 'id', id, beginsSentence };
  if (time && !Number.isNaN(Date.parse(time))) return { kind: 'time', time: new Date(time) };
  if (reason) return { kind: 'text', text: `(${termFor(reason) ?? reason.replaceAll('_', ' ')})` };
  const term = word && termFor(word);
  return { kind: 'text', text: term ? (beginsSentence ? capitalized(term) : term) : token[0] };
}

function partsOfSentence(sentence: string, quotesSyntax: boolean): Part[] {
  const parts: Part[] = [];
  let read = 0;
  for (const token of sentence.matchAll(TOKEN)) {
    parts.push({ kind: 'text', text: sentence.slice(read, token.index) }, partOf(token, quotesSyntax));
    read = token.index + token[0].length;
  }
  return [...parts, { kind: 'text', text: sentence.slice(read) }];
}

/** Sentences that only a program can act on are left out: for a person, a cure's button takes their place. */
export function partsForPerson(message: string): Part[] {
  const sentences = (withSyntaxAsCode(message).replace(SEE_TOOL, '').match(SENTENCE) ?? [])
    .map((sentence) => sentence.trim())
    .filter((sentence) => sentence !== '' && !isForProgram(sentence));
  const quotesSyntax = sentences.some((sentence) => QUOTES_SYNTAX.test(sentence));
  const parts: Part[] = [];
  for (const [index, sentence] of sentences.entries()) {
    const space: Part = { kind: 'text', text: index === 0 ? '' : ' ' };
    for (const part of [space, ...partsOfSentence(sentence, quotesSyntax)]) {
      const last = parts.at(-1);
      if (part.kind === 'text' && last?.kind === 'text') last.text += part.text;
      else parts.push(part);
    }
  }
  return parts;
}

/** The ids whose names `textForPerson` needs. */
export function namedIn(message: string): string[] {
  return partsForPerson(message).flatMap((part) => (part.kind === 'id' && hasName(part.id) ? part.id : []));
}

export function inUtc(time: Date): string {
  return `${time.toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'medium', timeZone: 'UTC' })} UTC`;
}

export function textOfPart(part: Part, names: ReadonlyMap<string, Name>, formatTime = inUtc): string {
  if (part.kind === 'time') return formatTime(part.time);
  if (part.kind !== 'id') return part.text;
  const known = names.get(part.id);
  const phrase = phraseFor(part.id, known, formatTime);
  return part.beginsSentence && phrase !== known?.name ? capitalized(phrase) : phrase;
}

/** As plain text, for an e-mail, a Telegram message or a label. `names` is by id. */
export function textForPerson(
  message: string,
  names: ReadonlyMap<string, Name> = new Map(),
  formatTime = inUtc,
): string {
  return partsForPerson(message)
    .map((part) => textOfPart(part, names, formatTime))
    .join('');
}
