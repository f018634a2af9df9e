/** Says in one sentence what an alert built from these choices does. */
import { distanceInWords } from '../../../../src/wording/exit-plan';
import { counted } from '../../../../src/wording/for-person';
import type { Choices } from './choices';

type Value = string | number;
type Level = NonNullable<Choices['tp']>;
type Unit = Exclude<Level['unit'], 'price'>;

const list = (parts: (string | undefined)[]) =>
  new Intl.ListFormat('en-GB').format(parts.filter((part) => part !== undefined));

/** `accounts` are the names of the targets that it is limited to. */
export function tradeSentence(choices: Choices, accounts: string[]): string {
  const where = accounts.length > 0 ? list(accounts) : 'every target';
  const trade = choices.mode === 'strategy' ? followStrategy(choices) : act(choices);
  return `On ${where}, ${trade}.`;
}

const symbolOf = ({ symbol }: Choices) => symbol ?? "the chart's symbol";
const tagOf = ({ tag }: Choices) => (tag ? ` under the tag ${tag}` : '');

function act(choices: Choices): string {
  const { action = 'open', side, portion } = choices;
  const on = `on ${symbolOf(choices)}${tagOf(choices)}`;
  const held = (what: string) => `this hook's ${side === 'buy' || side === 'sell' ? `${side} ` : ''}${what} ${on}`;
  switch (action) {
    case 'open':
      return enter(choices);
    case 'reverse':
      return `close this hook's ${side === 'sell' ? 'buys' : 'sells'} and ${enter(choices)}`;
    case 'close': {
      const part =
        portion && (portion.kind === 'lots' ? counted(portion.value ?? '', 'lot') : `${portion.value ?? ''}%`);
      return `close ${part ? `${part} of ` : ''}${held('positions')}`;
    }
    case 'modify':
      return `give ${held('positions and orders')} ${list(protections(choices))}`;
    case 'cancel':
      return `cancel ${held('pending orders')}`;
    case 'close_all':
      return `close all of this hook's positions and cancel its orders${tagOf(choices)}`;
    case 'kill_switch':
      return 'close everything, whoever opened it, and stop all trading until the kill switch is lifted';
  }
}

function enter(choices: Choices): string {
  const { side = 'buy', size, entry } = choices;
  const amount = size?.kind === 'lots' ? `${counted(size.value ?? '', 'lot')} of ` : '';
  const trade = `${side} ${amount}${symbolOf(choices)} ${entry ? pending(entry) : 'at the market'}${tagOf(choices)}`;
  return [trade, amount ? undefined : sized(choices), protectedBy(choices)].filter(Boolean).join(', ');
}

function followStrategy(choices: Choices): string {
  const trade = `follow the strategy's position on ${symbolOf(choices)}${tagOf(choices)}`;
  return [trade, sized(choices), protectedBy(choices)].filter(Boolean).join(', ');
}

function sized({ size }: Choices): string {
  if (size?.value === undefined) return "in each target's own size";
  if (size.kind === 'lots') return `opening with ${counted(size.value, 'lot')}`;
  return size.kind === 'risk_percent'
    ? `risking ${size.value}% of the account`
    : `risking ${size.value} in the account's currency`;
}

function pending({ type, at, limit, expires }: NonNullable<Choices['entry']>): string {
  const unit = at.unit === 'offset_pips' ? 'pip' : 'point';
  const place = at.unit === 'price' ? `at ${at.value}` : `${counted(at.value, unit)} from the market`;
  const terms = [limit !== undefined && `limit ${limit}`, expires !== undefined && lifetime(String(expires))];
  const more = terms.filter(Boolean).join(', ');
  return `by a ${type.replace('_', '-')} order ${place}${more && ` (${more})`}`;
}

function lifetime(expires: string): string {
  if (/^day$/i.test(expires)) return 'good for the day';
  if (/^gtc$/i.test(expires)) return 'good until cancelled';
  return Number(expires) < 1e9 ? `good for ${counted(Number(expires), 'second')}` : `good until ${expires}`;
}

function protectedBy(choices: Choices): string {
  return `with ${list([choices.sl ? undefined : 'no stop loss', ...protections(choices)])}`;
}

function protections({ sl, tp, ladder = [], trailing, breakEven, closeAt }: Choices): (string | undefined)[] {
  const rungs = ladder.map((rung) => `${rung.part}% ${placeOf(rung)}`).join(', then ');
  return [
    sl && `a stop loss ${sl.bufferPips ? `${counted(sl.bufferPips, 'pip')} beyond ${sl.value}` : placeOf(sl)}`,
    tp && `a take profit ${placeOf(tp)}`,
    ladder.length > 0 ? `partial profits (${rungs})` : undefined,
    trailing && (trailing.value ? trailingStop(trailing.value) : 'no trailing stop'),
    breakEven && (breakEven.value ? breakingEven(breakEven.value) : 'no break-even'),
    closeAt === undefined ? undefined : /^clear$/i.test(String(closeAt)) ? 'no closing time' : `a close at ${closeAt}`,
  ];
}

function trailingStop({ distance, unit, start }: { distance: Value; unit?: Unit; start?: Value }): string {
  const from = start === undefined ? '' : ` from ${distanceInWords(start, unit)} of profit`;
  return `a trailing stop of ${distanceInWords(distance, unit)}${from}`;
}

function breakingEven({ trigger, unit, offset }: { trigger?: Value; unit?: Unit; offset?: Value }): string {
  const when = trigger === undefined ? 'as soon as possible' : `at ${distanceInWords(trigger, unit)} of profit`;
  return `break-even${offset ? ` plus ${counted(offset, 'pip')}` : ''} ${when}`;
}

function placeOf({ unit, value }: Level): string {
  return unit === 'price' ? `at ${value}` : `${distanceInWords(value, unit)} away`;
}
