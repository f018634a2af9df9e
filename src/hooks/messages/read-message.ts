import { Clock } from '../../clock/clock.js';
import { INSTRUCTION_ACTIONS } from '../../execution/instructions/instruction.js';
import type { Field } from './field.js';
import { readFillgate } from './fillgate.js';
import { readJsonObject } from './json.js';
import { isForeignOrder, messagesToPaste } from './message-to-paste.js';
import type { Format, LegacyUnits, Message, Reading } from './message.js';
import { readPineConnector } from './pineconnector.js';
import { Problem, UNFILLED, refuse } from './problem.js';
import { TRADERSPOST_ACTIONS, readTradersPost } from './traderspost.js';
import { isOrderFill, readOrderFill } from './tradingview.js';

/** Intake takes 8 KB. This bounds the work for every other caller. */
const MAX_BYTES = 8192;
const PINECONNECTOR_START = /^[\w*-]{1,64} *, *[\w+{}.]{1,40} *,/;
const TRADERSPOST_ONLY = ['sentiment', 'quantityType', 'signalPrice', 'limitPrice', 'stopPrice'];

interface Reader {
  format: Format;
  units: LegacyUnits;
  /** For the builder: an exit is refused for a field that a hook would pass over. */
  strict?: true;
}

/** What an alert asks for, or what its sender must change. */
export function readMessage(text: string, hook: Reader, receivedMs = Clock.nowMs()): Reading {
  try {
    return { message: read(text, hook, receivedMs) };
  } catch (error) {
    if (error instanceof Problem) return { problem: error.message };
    throw error;
  }
}

function read(typed: string, { format, units, strict }: Reader, receivedMs: number): Message {
  if (Buffer.byteLength(typed) > MAX_BYTES) refuse('The message is longer than 8 KB.');
  const text = tidy(typed);
  if (text === '') refuse("The message is empty. Put it in the Message box of TradingView's alert.");
  if (/^\{\{[^{}]*\}\}$/.test(text)) refuse(`The message ${UNFILLED}`);

  const fill = readOrderFill(text);
  if (fill) return fill;
  if (format === 'pineconnector' && !/^\{(?!\{)/.test(text)) return readPineConnector(text, units);
  if (PINECONNECTOR_START.test(text)) refuseFormat('pineconnector', format);
  if (!text.startsWith('{')) {
    refuse(
      `The message must be one JSON object, with no text around it. ${format === 'fillgate' ? messagesToPaste() : ''}`.trim(),
    );
  }

  const alert = readJsonObject(text);
  const seen = formatOf(alert) ?? (format === 'traderspost' ? format : 'fillgate');
  if (format === 'fillgate' && isForeignOrder(alert)) refuseForeign(alert, seen);
  if (seen !== format) refuseFormat(seen, format);
  return seen === 'fillgate' ? readFillgate(alert, receivedMs, strict) : readTradersPost(alert);
}

/** Text copied from a web page has no-break spaces. Trimming takes a BOM off too. */
function tidy(text: string): string {
  return text.replace(/\p{Zs}/gu, ' ').trim();
}

/** Where the action and the name of the symbol's field agree on one. */
function formatOf(alert: Field): Format | undefined {
  const action = alert.member('action');
  if (alert.member('ticker').given)
    return TRADERSPOST_ACTIONS.some((name) => action.says(name)) ? 'traderspost' : undefined;
  return INSTRUCTION_ACTIONS.some((name) => action.says(name)) ? 'fillgate' : undefined;
}

/** Many bridges take a `ticker` and a buy or sell. Only a field that is TradersPost's alone points to its format. */
function refuseForeign(alert: Field, seen: Format): never {
  const isTradersPost = seen === 'traderspost' && TRADERSPOST_ONLY.some((name) => alert.member(name).given);
  const otherwise = isTradersPost ? 'Set its `format` to traderspost, or change the message. ' : '';
  refuse(`The hook does not take this form. ${otherwise}${messagesToPaste(alert)}`);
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
  // TradingView's default message starts with a strategy's name, such as EMA20, which is no licence id.
  const licence = isOrderFill(tidy(text)) ? /\d{6}/ : /\d/;
  return text
    .replace(FIRST_WORD, (word, lead: string) => (licence.test(word) ? `${lead}***` : word))
    .replace(SECRETS, mask);
}

const FIRST_WORD = /^(\W{0,16})[\w-]+/;
/** A quoted comment, which names a lane and so must stay as it is; a secret; a licence id that is out of its place. */
const SECRETS =
  /(\bcomment\s{0,16}=\s{0,16}"[^"]*")|\b(secret\s{0,16}=)\s{0,16}(?:"[^"\r\n]*")?[^,\r\n]*|(?=\d{10})(?<=[,;\n]\s{0,16})\d+/gi;

function mask(_match: string, comment?: string, secretKey = ''): string {
  return comment ?? `${secretKey}***`;
}
