/** For an alert that is written for some other bridge, or for none: the `fillgate` messages to paste in its place. */
import { INSTRUCTION_ACTIONS } from '../../execution/instructions/instruction.js';
import { nearest } from '../../market/spelling.js';
import type { Side } from '../../trading/vocabulary.js';
import { Field } from './field.js';
import { meantBy } from './fillgate-names.js';
import { readFillgate } from './fillgate.js';
import { lookalikeOf } from './lookalikes.js';
import { ifReadable, isPlainWord, listed, quoted } from './problem.js';

export const STRATEGY_POSITION = {
  from: '{{strategy.prev_market_position}}',
  from_size: '{{strategy.prev_market_position_size}}',
  to: '{{strategy.market_position}}',
  size: '{{strategy.market_position_size}}',
};

/** Where other bridges say what to do. */
const COMMAND_FIELDS = ['action', 'side', 'direction', 'signal', 'type', 'order', 'order_action', 'command', 'cmd'];
const COMMAND =
  /^(?=.)(?:(close|exit|flat|flatten)|open|enter|entry|go|market)?[ _-]?(?:(buy|long|bull|bullish)|(sell|short|bear|bearish))?$/i;
const PENDING_TYPE = /^(?:buy|sell)?[ _-]?(?:limit|stop|stop[ _-]?limit)$/i;
const PLAIN_SYMBOL = /^[\w.:!/#-]{1,32}$/;
/** They are copied into both messages, if they are sound and short. */
const COPIED = ['lots', 'sl', 'tp', 'tag', 'test'];
const MAX_COPIED_LENGTH = 20;
/** A larger quantity is a strategy's contracts. */
const MAX_COPIED_LOTS = 100;
const WORTH_NAMING = [...COPIED, 'risk', 'trailing', 'break_even', 'close_at', 'portion', 'entry', 'accounts'];
const MAX_NAMED = 3;

interface PastedCommand {
  closes: boolean;
  side?: Side;
}

/** Whether it reads as an order to buy, sell or exit, and its action is neither one of ours nor a slip for one. */
export function isForeignOrder(alert: Field): boolean {
  const { value } = alert.member('action');
  return !(typeof value === 'string' && nearest(value, INSTRUCTION_ACTIONS)) && commandIn(alert) !== undefined;
}

/** With no `alert`, the messages are for a buy. */
export function messagesToPaste(alert = new Field('', {})): string {
  const { closes, side } = commandIn(alert) ?? { closes: false, side: 'buy' };
  const symbol = alert.memberNames
    .filter((name) => meantBy(name) === 'symbol')
    .map((name) => alert.member(name).value)
    .find((value) => typeof value === 'string' && PLAIN_SYMBOL.test(value));
  const { copied, leftOut } = sortFields(alert, closes ? ['tag', 'test'] : COPIED);

  const indicator = { action: closes ? 'close' : 'open', symbol: symbol ?? '{{ticker}}', side, ...copied };
  const strategy = {
    action: 'strategy',
    symbol: indicator.symbol,
    sent_at: '{{timenow}}',
    position: STRATEGY_POSITION,
    ...copied,
  };
  const cure = closes
    ? 'To close a part, add "portion":{"lots":0.1}.'
    : alert.memberNames.some((name) => isPendingType(alert.member(name).value))
      ? 'They trade at the market: add "entry":{"type":"limit","price":1.1} to the first.'
      : 'Add a size as "lots":0.1, and a level with its unit: "sl":{"pips":25} or "tp":{"price":1.1}.';
  const lacking =
    leftOut.length > 0 ? ` These leave out ${listed(leftOut.slice(0, MAX_NAMED).map(quoted))}. ${cure}` : '';
  return `For an indicator, paste ${JSON.stringify(indicator)} For a strategy, paste ${JSON.stringify(strategy)}${lacking}`;
}

function commandIn(alert: Field): PastedCommand | undefined {
  const matches = COMMAND_FIELDS.map((name) => alert.member(name).value).map((value) =>
    typeof value === 'string' ? COMMAND.exec(value.trim()) : null,
  );
  const closes = matches.some((match) => match?.[1]);
  const sided = matches.find((match) => match?.[2] ?? match?.[3]);
  if (!closes && !sided) return undefined;
  return { closes, side: sided ? (sided[2] ? 'buy' : 'sell') : undefined };
}

function sortFields(alert: Field, wanted: string[]): { copied: Record<string, unknown>; leftOut: string[] } {
  const copied: Record<string, unknown> = {};
  const leftOut: string[] = [];
  for (const name of alert.memberNames.filter(isPlainWord)) {
    const [ours = '', { value }] = [meantBy(name), alert.member(name)];
    if (wanted.includes(ours) && !(ours in copied) && canCopy(name, ours, value)) copied[ours] = value;
    else if (WORTH_NAMING.includes(ours) || lookalikeOf(alert, name) || isPendingType(value)) leftOut.push(name);
  }
  return { copied, leftOut };
}

function isPendingType(value: unknown): boolean {
  return typeof value === 'string' && PENDING_TYPE.test(value);
}

function canCopy(name: string, ours: string, value: unknown): boolean {
  const isContracts = ours === 'lots' && (name === 'contracts' || Number(value) > MAX_COPIED_LOTS);
  if (isContracts || (ours !== 'lots' && ours !== name) || JSON.stringify(value).length > MAX_COPIED_LENGTH)
    return false;
  const probe = new Field('', { action: 'open', symbol: 'EURUSD', side: 'buy', [ours]: value });
  // None of the copied fields depends on when the alert arrives.
  return ifReadable(() => readFillgate(probe, 0)) !== undefined;
}
