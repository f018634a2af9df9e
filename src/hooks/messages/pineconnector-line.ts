/** Takes `LicenseID,command,symbol,key=value,...` apart. No refusal repeats the licence id or any value. */
import { Field } from './field.js';
import { COMMANDS, UNSUPPORTED_COMMANDS, type Command } from './pineconnector-commands.js';
import { DECIMAL_COMMA, UNFILLED, didYouMean, nearest, quoted, refuse } from './problem.js';

/** The parameters that say one thing in different units. `legacy` ones leave the unit to the hook. */
export const SIZES = {
  risk: 'legacy',
  vol_lots: 'lots',
  vol_dollar: 'risk_amount',
  vol_pct_bal_loss: 'risk_percent',
  vol_pct_eq_loss: 'risk_percent',
} as const;
export const STOPS = { sl: 'legacy', sl_pips: 'pips', sl_price: 'price', sl_pct: 'percent' } as const;
export const TARGETS = { tp: 'legacy', tp_pips: 'pips', tp_price: 'price', tp_pct: 'percent' } as const;
export const ENTRIES = {
  price: 'legacy',
  pending: 'legacy',
  entry_pips: 'pips',
  entry_price: 'price',
  entry_pct: 'percent',
} as const;

const PARAMETERS = [
  ...[SIZES, STOPS, TARGETS, ENTRIES].flatMap((group) => Object.keys(group)),
  ...['betrigger', 'beoffset', 'trailtrig', 'traildist', 'trailstep', 'pct', 'comment', 'secret'],
];

const UNSUPPORTED_PARAMETERS = new Map([
  ['vol_pct_bal_margin', 'Size by vol_lots=, or by the loss at the stop with vol_pct_bal_loss= or vol_dollar=.'],
  ['spread', 'Remove it: entries are not filtered by spread.'],
  ['accfilter', "Remove it. An entry beyond the free margin or the target's maxLots is refused anyway."],
  ...['timeframe', 'period', 'multiplier', 'shift', 'trigger'].map(
    (name) => [`atr${name}`, 'Trail by pips with traildist=, trailtrig= and trailstep=.'] as const,
  ),
]);

const SHAPE = 'Write LicenseID,command,symbol and then any key=value, with commas between them.';
/** A comma inside a quoted value does not end its part. */
const PART = /,((?:[^,=]*=\s*"[^"]*")?[^,]*)/g;

export interface Line {
  command: Command;
  symbol: Field;
  parameter: (name: string) => Field;
}

export function readLine(text: string): Line {
  const parts = Array.from(`,${text}`.matchAll(PART), ([, part = '']) => part.trim());
  if (parts.some((part) => /[\r\n]/.test(part)))
    refuse('The message has more than one line. Send one command an alert.');
  const [licence = '', name = '', ...rest] = parts;
  if (COMMANDS.has(licence.toLowerCase())) refuse(`The licence id is missing, though any number will do. ${SHAPE}`);
  if (name === '' || licence.includes('=')) refuse(`The message has no command in second place. ${SHAPE}`);

  const command = readCommand(name);
  const symbol = rest[0]?.includes('=') ? undefined : rest.shift();
  const values = readParameters(rest.filter((part) => part !== ''));
  return { command, symbol: new Field('symbol', symbol), parameter: (key) => new Field(`${key}=`, values.get(key)) };
}

function readCommand(typed: string): Command {
  const name = typed.toLowerCase().replaceAll(' ', '');
  const command = COMMANDS.get(name);
  if (command) return structuredClone(command);
  if (name.includes('{{')) refuse(`The command ${UNFILLED}`);
  const instead = UNSUPPORTED_COMMANDS.get(name);
  if (instead) refuse(`The command \`${name}\` is not supported. ${instead}`);
  refuse(`Unknown command ${quoted(typed)}.${didYouMean(nearest(name, [...COMMANDS.keys()])) || ` ${SHAPE}`}`);
}

function readParameters(parts: string[]): Map<string, string> {
  const values = new Map<string, string>();
  for (const part of parts) {
    const equals = part.indexOf('=');
    if (equals < 0) {
      const [previous, value = ''] = [...values].at(-1) ?? [];
      if (previous && /^\d+$/.test(value) && /^\d/.test(part)) refuse(`\`${previous}=\` ${DECIMAL_COMMA}`);
      refuse(`A part after the symbol has no = sign. ${SHAPE}`);
    }
    const name = part.slice(0, equals).trim().toLowerCase();
    const instead = UNSUPPORTED_PARAMETERS.get(name);
    if (instead) refuse(`The parameter \`${name}=\` is not supported. ${instead}`);
    if (!PARAMETERS.includes(name)) {
      refuse(`Unknown parameter ${quoted(name)}.${didYouMean(nearest(name, PARAMETERS)) || ` ${SHAPE}`}`);
    }
    if (values.has(name)) refuse(`The parameter \`${name}=\` is there twice. Keep one.`);
    values.set(name, unquote(name, part.slice(equals + 1).trim()));
  }
  return values;
}

function unquote(name: string, value: string): string {
  const inner = /^["'\u2018\u201c]([^"]*)["'\u2019\u201d]$/.exec(value)?.[1];
  if (inner !== undefined) return inner;
  // Either would hide the next parameter, perhaps the stop, inside this one.
  if (value.startsWith('"')) refuse(`\`${name}=\` has a quote that is not closed, or text after the closing one.`);
  if (/[\s;]\w+ ?=/.test(value)) refuse(`\`${name}=\` runs into the next parameter: a comma is missing.`);
  return value;
}
