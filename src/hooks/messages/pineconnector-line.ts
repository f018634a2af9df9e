/** Takes `LicenseID,command,symbol,key=value,...` apart. No refusal repeats the licence id or any value. */
import { nearest } from '../../market/spelling.js';
import { Field } from './field.js';
import { lookalikeOfName } from './lookalikes.js';
import { COMMANDS, type PineCommand } from './pineconnector-commands.js';
import { DECIMAL_COMMA, UNFILLED, didYouMean, quoted, refuse } from './problem.js';

/** The parameters that say one thing in different units. `legacy` ones leave the unit to the hook. */
export const SIZES = {
  risk: 'legacy',
  vol_lots: 'lots',
  vol_dollar: 'risk_amount',
  vol_pct_bal_loss: 'risk_percent',
  vol_pct_eq_loss: 'risk_percent',
  vol_pct_bal_margin: 'margin_percent',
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
  'betrigger',
  'beoffset',
  'trailtrig',
  'traildist',
  'trailstep',
  'spread',
  'accfilter',
  'pct',
  'comment',
  'secret',
];

const ATR_PARAMETER = /^atr(?:timeframe|period|multiplier|shift|trigger)$/;
/** More than any command has, which bounds the search for what a misspelt one meant. */
const MAX_PARTS = 48;

const SHAPE = 'Write LicenseID,command,symbol and then any key=value, with commas between them.';
/** A comma inside a quoted value does not end its part. */
const PART = /,((?:[^,=]*=\s*"[^"]*")?[^,]*)/g;

export interface PineLine {
  command: PineCommand;
  symbol: Field;
  /** Refuses if a part that cannot be read may have been meant as this parameter. */
  parameter: (name: string) => Field;
  /** Refuses if any part cannot be read. An entry needs them all, and an exit only those that it asks for. */
  requireAll: () => void;
  /** Refuses if a part that cannot be read may have been meant as a stop or a target. */
  requireLevels: () => void;
}

/** A part of the line that cannot be read. */
interface Fault {
  /** The parameters that it may have been meant as. */
  about: (string | undefined)[];
  problem: string;
  isLevel?: boolean;
}

export function readLine(text: string): PineLine {
  const parts = Array.from(`,${text}`.matchAll(PART), ([, part = '']) => part.trim());
  if (parts.some((part) => /[\r\n]/.test(part)))
    refuse('The message has more than one line. Send one command an alert.');
  if (parts.length > MAX_PARTS) refuse(`The message has more than ${MAX_PARTS} parts. ${SHAPE}`);
  const [licence = '', name = '', ...rest] = parts;
  if (COMMANDS.has(licence.toLowerCase())) refuse(`The licence id is missing, though any number will do. ${SHAPE}`);
  if (name === '' || licence.includes('=')) refuse(`The message has no command in second place. ${SHAPE}`);

  const command = readCommand(name);
  const symbol = rest[0]?.includes('=') ? undefined : rest.shift();
  const { values, faults } = readParameters(rest.filter((part) => part !== ''));
  const refuseFor = (fault: Fault | undefined) => {
    if (fault) refuse(fault.problem);
  };
  return {
    command,
    symbol: new Field('symbol', symbol),
    parameter: (key) => {
      refuseFor(faults.find(({ about }) => about.includes(key)));
      return new Field(`${key}=`, values.get(key));
    },
    requireAll: () => refuseFor(faults[0]),
    requireLevels: () => refuseFor(faults.find(({ isLevel }) => isLevel)),
  };
}

function readCommand(typed: string): PineCommand {
  const name = typed.toLowerCase().replaceAll(' ', '');
  const command = COMMANDS.get(name);
  if (command) return structuredClone(command);
  if (name.includes('{{')) refuse(`The command ${UNFILLED}`);
  refuse(`Unknown command ${quoted(typed)}.${didYouMean(nearest(name, [...COMMANDS.keys()])) || ` ${SHAPE}`}`);
}

function readParameters(parts: string[]): { values: Map<string, string>; faults: Fault[] } {
  const values = new Map<string, string>();
  const faults: Fault[] = [];
  let previous = '';
  for (const part of parts) {
    const equals = part.indexOf('=');
    if (equals < 0) {
      const isDecimal = /^\d+$/.test(values.get(previous) ?? '') && /^\d/.test(part);
      faults.push(
        isDecimal
          ? { about: [previous], problem: `\`${previous}=\` ${DECIMAL_COMMA}` }
          : { about: parametersIn(part), problem: `A part after the symbol has no = sign. ${SHAPE}` },
      );
      continue;
    }
    const [typed, value] = [part.slice(0, equals), part.slice(equals + 1).trim()];
    const name = typed.trim().toLowerCase();
    const problem = faultOfName(name, values) ?? faultOfValue(name, value);
    if (problem) faults.push({ about: parametersIn(part), problem, isLevel: isLevel(name) });
    else values.set(name, QUOTED.exec(value)?.[1] ?? value);
    previous = name;
  }
  return { values, faults };
}

const QUOTED = /^["'\u2018\u201c]([^"]*)["'\u2019\u201d]$/;

/** What the part's first word, and each word before an = sign, is or is a slip for. */
function parametersIn(part: string): (string | undefined)[] {
  const words = part.match(/^\w+|\b\w{1,40}(?= ?=)/g) ?? [];
  return words.slice(0, MAX_PARTS).map((word) => nearest(word, PARAMETERS));
}

function isLevel(name: string): boolean {
  const kind = lookalikeOfName(name);
  return kind === 'stop' || kind === 'target' || ATR_PARAMETER.test(name);
}

function faultOfName(name: string, earlier: ReadonlyMap<string, string>): string | undefined {
  if (earlier.has(name)) return `The parameter \`${name}=\` is there twice. Keep one.`;
  if (PARAMETERS.includes(name)) return undefined;
  if (ATR_PARAMETER.test(name))
    return `The parameter \`${name}=\` is not supported. Trail by pips with traildist=, trailtrig= and trailstep=.`;
  return `Unknown parameter ${quoted(name)}.${didYouMean(nearest(name, PARAMETERS)) || ` ${SHAPE}`}`;
}

/** Either fault would hide the next parameter, perhaps the stop, inside this one. */
function faultOfValue(name: string, value: string): string | undefined {
  if (QUOTED.test(value)) return undefined;
  if (value.startsWith('"')) return `\`${name}=\` has a quote that is not closed, or text after the closing one.`;
  return /[\s;]\w+ ?=/.test(value) ? `\`${name}=\` runs into the next parameter: a comma is missing.` : undefined;
}
