/** Reads an alert's JSON. Where it is broken, finds which of the usual accidents broke it. */
import { getLocation, parseTree, printParseErrorCode, visit, type Node, type ParseError } from 'jsonc-parser';
import { Field } from './field.js';
import { DECIMAL_COMMA, TYPOGRAPHIC_QUOTES, UNFILLED, quoted, refuse } from './problem.js';

const OPTIONS = { allowTrailingComma: true, disallowComments: true };
const MAX_DEPTH = 16;
const WHOLE_MESSAGE = 'The message';
const STRING_OR_NAN = /"(?:[^"\\]|\\.)*"?|\bNaN\b/g;

/** `typed` starts with an opening brace. */
export function readJsonObject(typed: string): Field {
  // Pine writes a bare NaN. In quotes it reaches its field, which knows whether the alert can do without it.
  const text = typed.replace(STRING_OR_NAN, (token) => (token === 'NaN' ? '"NaN"' : token));
  checkSyntax(text);
  const root = parseTree(text, [], OPTIONS);
  return new Field('', root && valueOf(root));
}

/** Stops at the first fault, and before nesting could exhaust the parser's stack. */
function checkSyntax(text: string): void {
  let depth = 0;
  const enter = () => {
    if (++depth > MAX_DEPTH) refuse(`The message is nested more than ${MAX_DEPTH} levels deep.`);
  };
  const leave = () => {
    depth--;
  };
  const onError = (error: ParseError['error'], offset: number, length: number) =>
    refuse(explain(text, { error, offset, length }));
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave, onError }, OPTIONS);
}

function valueOf({ type, children = [], value }: Node): unknown {
  if (type === 'array') return children.map(valueOf);
  if (type !== 'object') return value;
  const members = new Map<string, unknown>();
  for (const { children: [key, member] = [] } of children) {
    const name = String(key?.value);
    if (members.has(name)) refuse(`The field ${quoted(name)} is there twice. Keep one.`);
    members.set(name, member && valueOf(member));
  }
  return Object.fromEntries(members);
}

function explain(text: string, { error, offset, length }: ParseError): string {
  const [before, rest] = [text.slice(0, offset), text.slice(offset)];
  const token = rest.slice(0, length);
  const fault = printParseErrorCode(error);
  const subject = subjectAt(before);
  const broken = `The JSON is broken at character ${offset + 1}`;

  if (fault === 'EndOfFileExpected') return `${broken}: text follows the closing }. Send one object and nothing else.`;
  if (/\{\{[^{}]{0,80}$/.test(text.slice(Math.max(0, offset - 80), offset + 1))) return `${subject} ${UNFILLED}`;
  // A curly closing quote lets its text run on to the next straight one, so the fault shows a few characters later.
  if (TYPOGRAPHIC_QUOTES.test(before.slice(-8) + token)) {
    return `${broken}: it has typographic (curly) quotes, as word processors write. Retype them as straight ones (").`;
  }
  if (/\d,$/.test(before.slice(-2)) && /^\d/.test(rest)) return `${subjectAt(before.slice(0, -1))} ${DECIMAL_COMMA}`;
  if (rest === '') return 'The JSON ends too early: a closing } or ] is missing.';
  if (fault === 'ValueExpected') return `${subject} has no value. The placeholder that fills it may have been empty.`;
  if (fault === 'InvalidCommentToken') return `${broken}: JSON cannot hold comments.`;
  if (/^Invalid(?:Character|EscapeCharacter|Unicode)$/.test(fault)) {
    return `${subject} has a backslash or a control character in its text, which breaks the JSON. Remove it.`;
  }
  if (before.endsWith('"')) {
    return (
      `${subject} breaks the JSON at character ${offset + 1}: a double quote inside the text, or a missing quote or ` +
      'comma. TradingView does not escape what it fills in, so keep quotes out of order comments and ids, and use ' +
      '{{exchange}}:{{ticker}} rather than syminfo.tickerid.'
    );
  }
  if (fault === 'UnexpectedEndOfString') return `${broken}: a closing quote is missing, or the text has a line break.`;
  if (fault === 'CommaExpected') return `${broken}: a comma is missing, or a number has a space or a leading 0.`;
  if (fault === 'ColonExpected') return `${broken}: a colon must follow the name of a field.`;
  const place = subject === WHOLE_MESSAGE ? '' : `, at ${subject.replace('The', 'the')}`;
  return `${broken}${place}: names and text go in double quotes ("), and numbers are written like 0.5.`;
}

/** The field that was being read where `before` ends. */
function subjectAt(before: string): string {
  const names = getLocation(before, before.length).path.filter((step) => typeof step === 'string' && step !== '');
  const [outer, inner] = [names[0], names.at(-1)];
  if (outer === undefined) return WHOLE_MESSAGE;
  return `The field ${quoted(String(inner))}${names.length > 1 ? ` of ${quoted(String(outer))}` : ''}`;
}
