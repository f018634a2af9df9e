/**
 * TradersPost passes over a field that it does not know, and so does Fillgate, unless the field looks like a size or a
 * level. Passing over `sl` would open a position without the stop that its sender believes it has.
 */
import type { Field } from './field.js';
import { quoted, refuse } from './problem.js';

const OPTION_FIELDS = ['optionType', 'intrinsicValue', 'expiration', 'strikePrice', 'strikeCount', 'strikesAway'];
// prettier-ignore
const TRADE_FIELDS = [
  'sentiment', 'quantity', 'quantityType', 'orderType', 'limitPrice', 'stopPrice', 'trailAmount', 'trailPercent',
  'takeProfit', 'stopLoss', 'timeInForce', 'cancel', 'cancelOrderType', 'cancelAfter', 'rejectAfter', 'test',
];

const SIZE = {
  word: /^(?:qty|quantity|lots?|lotsize|size|contracts?|vol|volume|amount|units|shares|risk|percent|pct|portion)$/,
  cure: 'Give a size as `quantity`, in lots',
};
const STOP = {
  word: /^(?:t?sl|stop|stoploss|stopprice|loss|trail|trailing|trailingstop|breakeven|be)$/,
  cure: 'Give a stop as "stopLoss":{"stopPrice":1.094}, or with percent, amount or trailAmount',
};
const TARGET = {
  word: /^(?:tp|take|takeprofit|target|targets|profit)$/,
  cure: 'Give a target as "takeProfit":{"limitPrice":1.12}, or with percent or amount',
};
const ENTRY = {
  word: /^(?:limit|entry)$/,
  cure: 'Give a pending order as `orderType` with `limitPrice` or `stopPrice`',
};

export function refuseNamesOfEntry(alert: Field): void {
  refuseGiven(alert, OPTION_FIELDS, 'picks an option contract, which MT5 cannot trade. Remove it.');
  refuseMisspelt(alert, TRADE_FIELDS);
  // A level comes first, since `sl_amount` and `tp_percent` are no sizes.
  refuseLookalikes(alert, [STOP, TARGET, ENTRY, SIZE]);
}

/** `needed` are the fields that say how much this exit closes or cancels. Any other is passed over. */
export function refuseNamesOfExit(alert: Field, needed: string[]): void {
  refuseMisspelt(alert, [...needed, 'test']);
  if (!needed.includes('quantity') || alert.member('quantity').given) return;
  const isLevel = (name: string) => [STOP, TARGET].some((kind) => looksLike(kind, name));
  refuseLookalikes(alert, [SIZE], isLevel);
}

export function refuseGiven(object: Field, names: readonly string[], why: string): void {
  for (const name of names) if (!object.member(name).blank) object.member(name).refuse(why);
}

function refuseMisspelt(alert: Field, fields: string[]): void {
  for (const name of alert.memberNames) {
    const folded = name.toLowerCase().replace(/[\s_-]/g, '');
    const meant = fields.find((known) => known.toLowerCase() === folded);
    if (meant && meant !== name) refuse(`Unknown field ${quoted(name)}. Write it exactly as \`${meant}\`.`);
  }
}

function refuseLookalikes(alert: Field, kinds: (typeof SIZE)[], isHarmless?: (name: string) => boolean): void {
  for (const name of alert.memberNames) {
    if (TRADE_FIELDS.includes(name) || !hasNumber(alert.member(name)) || isHarmless?.(name)) continue;
    const kind = kinds.find((each) => looksLike(each, name));
    if (kind)
      refuse(`TradersPost has no field ${quoted(name)}. ${kind.cure}. If it is only a note, put it in \`extras\`.`);
  }
}

/** `stopLossPips`, `SL_PRICE` and `tp1` are each taken word by word. */
function looksLike({ word }: typeof SIZE, name: string): boolean {
  const words = name
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .split(/[^a-z]+/);
  return words.some((each) => word.test(each));
}

/** Text such as `"entry":"breakout"` is a note. A number that failed to be filled in still counts. */
function hasNumber({ value, blank }: Field): boolean {
  if (blank) return false;
  return typeof value !== 'string' ? typeof value !== 'boolean' : /\d|\{\{|^\s*nan?\s*$/i.test(value);
}
