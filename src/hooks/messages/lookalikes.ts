/** What a field that no format knows was likely meant as. Passing over such a field would change the trade. */
import type { Field } from './field.js';

export type Lookalike = 'stop' | 'target' | 'entry' | 'size';

/** Words that people join to the main one, as in `slprice` and `positionsize`. */
const JOINED =
  '(?:price|pips?|points?|percent(?:age)?|pct|level|dist(?:ance)?|amount|value|order|position|pos|trade|close|exit|risk|lots?|size|max)*';
const word = (main: string) => new RegExp(`^${JOINED}(?:${main})${JOINED}$`);

/** Levels come first, since `sl_amount` and `tp_percent` are no sizes. */
const WORDS: [Lookalike, RegExp][] = [
  ['stop', word('t?sl|stop|stoploss|loss|trail|trailing|trailingstop|breakeven|be')],
  ['target', word('tp|take|takeprofit|targets?|profit')],
  ['entry', word('limit|entry')],
  [
    'size',
    word('qty|quantity|lots?|size|contracts?|vol|volume|amount|units|shares|risk|percent(?:age)?|pct|portion|fraction'),
  ],
];
/** The patterns could take long over a name that nobody would type. */
const MAX_NAME_LENGTH = 40;
/** A larger `volume` is the bar's, from TradingView's placeholder. */
const MAX_LOTS = 100;

/** `stopLossPips`, `SLPrice`, `SLpips` and `tp1` are each taken word by word. */
export function lookalikeOfName(name: string): Lookalike | undefined {
  const words = name
    .slice(0, MAX_NAME_LENGTH)
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .split(/[^a-z]+/);
  return WORDS.find(([, pattern]) => words.some((each) => pattern.test(each)))?.[0];
}

/** By its own name or, as with `"bracket":{"sl":1.09}`, by one of its members'. */
export function lookalikeOf(parent: Field, name: string): Lookalike | undefined {
  const field = parent.member(name);
  if (!hasNumber(field)) return undefined;
  const members = field.memberNames.filter((member) => hasNumber(field.member(member)));
  return [name, ...members].map(lookalikeOfName).find(Boolean);
}

/** Whether a field of an exit may say how much to close. A risk, a bar's volume and the position that is left do not. */
export function mayBeShareToClose(exit: Field, name: string): boolean {
  const field = exit.member(name);
  const isOtherFigure =
    field.zero || /risk|position/i.test(name) || (name === 'volume' && Number(field.value) > MAX_LOTS);
  return !isOtherFigure && hasNumber(field) && lookalikeOfName(name) === 'size';
}

/** Text such as `"entry":"breakout"` is a note. A number that failed to be filled in still counts. */
function hasNumber({ value, blank }: Field): boolean {
  if (blank) return false;
  return typeof value !== 'string' ? typeof value !== 'boolean' : /\d|\{\{|^\s*nan?\s*$/i.test(value);
}
