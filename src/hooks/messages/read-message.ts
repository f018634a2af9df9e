import type { Field } from './field.js';
import { readFillgate } from './fillgate.js';
import { readJsonObject } from './json.js';
import type { Format, LegacyUnits, Message, Reading } from './message.js';
import { Problem, UNFILLED, refuse } from './problem.js';

/** Intake takes 8 KB. This bounds the work for every other caller. */
const MAX_LENGTH = 8192;
const PINECONNECTOR_START = /^[\w*-]{1,64} *, *[\w+{}.]{1,40} *,/;

/** What an alert asks for, or what its sender must change. */
export function readMessage(text: string, hook: { format: Format; units: LegacyUnits }): Reading {
  try {
    return { message: read(text, hook.format) };
  } catch (error) {
    if (error instanceof Problem) return { problem: error.message };
    throw error;
  }
}

function read(typed: string, format: Format): Message {
  if (typed.length > MAX_LENGTH) refuse('The message is longer than 8 KB.');
  const text = tidy(typed);
  if (text === '') refuse("The message is empty. Put it in the Message box of TradingView's alert.");
  if (/^\{\{[^{}]*\}\}$/.test(text)) refuse(`The message ${UNFILLED}`);

  if (format !== 'fillgate') refuse(`The format ${format} cannot be read yet.`);
  if (PINECONNECTOR_START.test(text)) refuseFormat('pineconnector', format);
  const alert = readJsonObject(text);
  if (formatOf(alert) === 'traderspost') refuseFormat('traderspost', format);
  return readFillgate(alert);
}

/** Text copied from a web page has no-break spaces. Trimming takes a BOM off too. */
function tidy(text: string): string {
  return text.replace(/\p{Zs}/gu, ' ').trim();
}

function formatOf(alert: Field): Format | undefined {
  const says = (...actions: string[]) => actions.some((action) => alert.member('action').says(action));
  if (alert.member('ticker').given && says('buy', 'sell', 'exit', 'add')) return 'traderspost';
  return says('open', 'reverse', 'close_all', 'modify', 'strategy', 'kill_switch') ? 'fillgate' : undefined;
}

function refuseFormat(seen: Format, format: Format): never {
  refuse(
    `This looks like a ${seen} message, but the hook's format is ${format}. ` +
      `Set the hook's \`format\` to ${seen}, or rewrite the message.`,
  );
}

/** The text to store: without PineConnector's licence id and `secret=`, even on a hook of another format. */
export function redactSecrets(text: string, format: Format): string {
  if (format !== 'pineconnector' && !PINECONNECTOR_START.test(tidy(text))) return text;
  return text
    .replace(/^(\W{0,16})[\w-]{1,64}(?=\s{0,16}(?:[,;]|$))/, (field, lead: string) =>
      /\d/.test(field) ? `${lead}***` : field,
    )
    .replace(/(?<=[,;\n]\s{0,16})\d{10,64}(?=\s{0,16}(?:[,;\n]|$))/g, '***')
    .replace(/\b(secret\s{0,16}=)\s{0,16}(?:"[^"\r\n]*"|'[^'\r\n]*')?[^,\r\n]*/gi, '$1***');
}
