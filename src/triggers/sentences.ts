/** Triggers in plain words. Times are ISO, which a person's page or channel rewrites. Pure. */
import type { Instruction } from '../execution/instructions/instruction.js';
import { plainName } from '../trading/vocabulary.js';
import { capitalized, counted } from '../wording/for-person.js';
import type { CancelReason, Trigger } from './trigger.entity.js';
import type { Then } from './words.js';

type Described = Pick<Trigger, 'words' | 'symbol' | 'firesAt' | 'instruction'>;
type EntryWords = NonNullable<Then['entry']>;
type LevelWords = NonNullable<Then['sl']> & { r?: number };

const LIST = new Intl.ListFormat('en-GB');

const CANCELLED: Record<CancelReason, string> = {
  by_request: 'It was cancelled.',
  group: 'Another trigger of its group came first.',
  positions_closed: 'The positions whose profit it watched have been closed.',
  kill_switch: 'The kill switch was engaged, which cancels every trigger that opens a trade.',
  credential_ended: 'Whoever made it has lost the right to trade this account.',
  restored: 'The database was restored from a backup, after which it may have fired already.',
};

const iso = (time: Date | number) => new Date(time).toISOString().replace('.000Z', 'Z');
/** In double quotes, a user's text is never reworded. */
const quoted = (text: string) => `"${text.replaceAll('"', "'")}"`;

/** Such as "When the bid of XAUUSD rises to 2450, notify you." */
export function sentenceOf(trigger: Described): string {
  return `${capitalized(conditionOf(trigger))}, ${deedOf(trigger)}.`;
}

function conditionOf({ words: { when }, symbol, firesAt }: Described): string {
  if (firesAt) return `at ${iso(firesAt)}`;
  const [up, down] = [when.above ?? when.profit_above, when.below ?? when.profit_below];
  return `when ${gaugeOf(when, symbol)} ${up === undefined ? `falls to ${down ?? 0}` : `rises to ${up}`}`;
}

function gaugeOf({ above, below }: Described['words']['when'], symbol: string | null): string {
  if (symbol === null) return "the account's open profit";
  return `${(above ?? below) === undefined ? 'the open profit on' : 'the bid of'} ${plainName(symbol)}`;
}

function deedOf({ words: { then }, instruction }: Described): string {
  if (!instruction) return `send a notice${then.message ? `: ${quoted(then.message)}` : ''}`;
  const symbol = 'symbol' in instruction && instruction.symbol ? plainName(instruction.symbol) : undefined;
  const tagged = then.tag ? ` tagged ${quoted(then.tag)}` : '';
  const held = (things: string) =>
    `${then.side ? `${then.side} ` : ''}${things}${symbol ? ` on ${symbol}` : ''}${tagged}`;
  const levels = LIST.format(protectionsOf(then, instruction));
  const { entry } = then;
  switch (then.action) {
    case 'open':
      return `${then.side ?? ''} ${sizeOf(then, symbol ?? '')}${entry ? ` by a ${typeOf(entry)} order ${placeOfOrder(entry)}` : ''}${tagged}${levels && `, with ${levels}`}`;
    case 'close': {
      const { percent, lots } = then.portion ?? {};
      return `close ${percent ? `${percent}% of ` : lots ? `${counted(lots, 'lot')} of ` : ''}the ${held('positions')}`;
    }
    case 'cancel':
      return `cancel the pending ${held('orders')}`;
    case 'modify': {
      const move = entry && `put the ${held(`${typeOf(entry)} orders`)} ${placeOfOrder(entry)}`;
      return LIST.format([move ?? '', levels && `give the ${held('positions')} ${levels}`].filter(Boolean));
    }
    default:
      return `close every position and cancel every order${tagged}`;
  }
}

function sizeOf({ lots = 0, risk }: Then, symbol: string): string {
  if (!risk) return `${counted(lots, 'lot')} of ${symbol}`;
  return `${symbol} risking ${risk.percent ? `${risk.percent}%` : (risk.amount ?? 0)}`;
}

const typeOf = ({ type }: EntryWords) => type.replace('_', ' ');

function placeOfOrder({ price, offset_pips: pips, offset_points: points }: EntryWords): string {
  return placeOf({ price, pips, points });
}

function distanceOf({ pips, points, percent, distance = 0, r }: LevelWords): string {
  if (pips) return counted(pips, 'pip');
  if (points) return counted(points, 'point');
  return percent ? `${percent}%` : r ? `${r}R` : `${distance} in price`;
}

function placeOf(level: LevelWords): string {
  if (!level.price) return `${distanceOf(level)} away`;
  return level.buffer_pips ? `${counted(level.buffer_pips, 'pip')} beyond ${level.price}` : `at ${level.price}`;
}

function protectionsOf({ sl, tp, trailing, break_even }: Then, instruction: Instruction): string[] {
  const closeAt = 'closeAtMs' in instruction ? instruction.closeAtMs : undefined;
  const after = (profit: LevelWords | undefined) => (profit ? ` after ${distanceOf(profit)}` : '');
  const targets = tp?.map(({ part, ...level }) => `${part ? `${part}% off` : 'a take profit'} ${placeOf(level)}`);
  return [
    sl && (sl.clear ? 'no stop loss' : `a stop loss ${placeOf(sl)}`),
    ...(targets?.length === 0 ? ['no take profit'] : (targets ?? [])),
    trailing &&
      (trailing.distance
        ? `a trailing stop of ${distanceOf(trailing.distance)}${after(trailing.start)}`
        : 'no trailing stop'),
    break_even && (break_even.clear ? 'no break-even' : `break-even${after(break_even.trigger)}`),
    closeAt && (closeAt === 'clear' ? 'no closing time' : `a close at ${iso(closeAt)}`),
  ].filter((phrase) => typeof phrase === 'string');
}

/** What has become of it. Null while it waits. */
export function fateOf(trigger: Trigger): string | null {
  const { state, reason, words, symbol, metAt, metValue, expiresAt, outcome } = trigger;
  const value = metValue === null ? '' : `, when ${gaugeOf(words.when, symbol)} was ${metValue}`;
  const moment = `at ${iso(metAt ?? 0)}${value}`;
  switch (state) {
    case 'waiting':
      return null;
    case 'firing':
    case 'fired':
      return `It fired ${moment}. ${outcome?.message ?? ''}`.trim();
    case 'missed':
      return `Its moment passed during an outage, and an entry is never sent late, so nothing was opened. It was found met ${moment}.`;
    case 'expired':
      return `It expired at ${iso(expiresAt)} without firing.`;
    case 'cancelled':
      return CANCELLED[reason ?? 'by_request'];
  }
}

/** For a notice. A price alert begins with what its maker wanted to be told. */
export function reportOf(trigger: Trigger): string {
  const { words, action, state } = trigger;
  const note = words.note ? ` Its note: ${quoted(words.note)}.` : '';
  if (action !== 'notify' || state !== 'fired')
    return `Trigger: ${sentenceOf(trigger)} ${fateOf(trigger) ?? ''}${note}`;
  const message = words.then.message ? `${quoted(words.then.message)}. ` : '';
  return `${message}You asked to be told ${conditionOf(trigger)}. ${fateOf(trigger) ?? ''}${note}`;
}
