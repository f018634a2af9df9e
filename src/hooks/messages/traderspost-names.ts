/**
 * TradersPost passes over a field that it does not know, and so does Fillgate, unless the field looks like a size or a
 * level. Passing over `sl` would open a position without the stop that its sender believes it has.
 */
import type { Field } from './field.js';
import { lookalikeOf, mayBeShareToClose, type Lookalike } from './lookalikes.js';
import { quoted, refuse } from './problem.js';

const OPTION_FIELDS = ['optionType', 'intrinsicValue', 'expiration', 'strikePrice', 'strikeCount', 'strikesAway'];
// prettier-ignore
const TRADE_FIELDS = [
  'sentiment', 'quantity', 'quantityType', 'orderType', 'limitPrice', 'stopPrice', 'trailAmount', 'trailPercent',
  'takeProfit', 'stopLoss', 'timeInForce', 'cancel', 'cancelOrderType', 'cancelAfter', 'rejectAfter', 'test',
];

const CURES: Record<Lookalike, string> = {
  size: 'Give a size as `quantity`, in lots',
  stop: 'Give a stop as "stopLoss":{"stopPrice":1.094}, or with percent, amount or trailAmount',
  target: 'Give a target as "takeProfit":{"limitPrice":1.12}, or with percent or amount',
  entry: 'Give a pending order as `orderType` with `limitPrice` or `stopPrice`',
};

export function refuseNamesOfEntry(alert: Field): void {
  refuseGiven(alert, OPTION_FIELDS, 'picks an option contract, which MT5 cannot trade. Remove it.');
  refuseMisspelt(alert, TRADE_FIELDS);
  for (const name of otherNames(alert)) {
    const kind = lookalikeOf(alert, name);
    if (kind) refuseLookalike(name, kind);
  }
}

/** `needed` are the fields that say how much this exit closes or cancels. Any other is passed over. */
export function refuseNamesOfExit(alert: Field, needed: string[]): void {
  refuseMisspelt(alert, [...needed, 'test']);
  if (!needed.includes('quantity') || alert.member('quantity').given) return;
  const share = otherNames(alert).find((name) => mayBeShareToClose(alert, name));
  if (share !== undefined) refuseLookalike(share, 'size');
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

function otherNames(alert: Field): string[] {
  return alert.memberNames.filter((name) => !TRADE_FIELDS.includes(name) && name !== 'extras');
}

function refuseLookalike(name: string, kind: Lookalike): never {
  refuse(`TradersPost has no field ${quoted(name)}. ${CURES[kind]}. If it is only a note, put it in \`extras\`.`);
}
