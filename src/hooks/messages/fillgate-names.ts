/** Which fields each action of the `fillgate` format takes, and what to say of one that it does not. */
import type { InstructionAction } from '../../execution/instructions/instruction.js';
import { nearest } from '../../market/spelling.js';
import type { Field } from './field.js';
import { mayBeShareToClose } from './lookalikes.js';
import { didYouMean, ifReadable, listed, quoted, refuse } from './problem.js';

const COMMON = ['action', 'event_id', 'sent_at', 'source_seq', 'src', 'accounts', 'comment', 'test', 'price'];
export const PROTECTION = ['sl', 'tp', 'trailing', 'break_even', 'close_at'];
const OPENING = ['lots', 'risk', ...PROTECTION, 'tag', 'max_age', 'slippage'];

/** What each action takes beside the common fields. */
export const FIELDS_OF: Record<InstructionAction, readonly string[]> = {
  open: ['symbol', 'side', 'entry', ...OPENING],
  reverse: ['symbol', 'side', ...OPENING],
  close: ['symbol', 'side', 'portion', 'tag', 'slippage'],
  close_all: ['tag', 'slippage'],
  cancel: ['symbol', 'side', 'tag'],
  modify: ['symbol', 'side', 'entry', ...PROTECTION, 'tag'],
  strategy: ['symbol', 'position', ...OPENING],
  kill_switch: [],
};
const KNOWN = [...new Set([...COMMON, ...Object.values(FIELDS_OF).flat()])];

/** What other bridges call our fields, without case or underscores. No spelling distance would find these. */
const OTHER_NAMES = new Map(
  Object.entries({
    symbol: ['ticker', 'instrument', 'pair'],
    side: ['direction'],
    lots: ['lot', 'lotsize', 'volume', 'quantity', 'qty', 'size', 'contracts'],
    portion: ['percent', 'pct', 'part', 'partial', 'amount', 'closepercent', 'qtypercent'],
    sl: ['stop', 'stoploss'],
    tp: ['target', 'takeprofit', 'ladder'],
    trailing: ['trail', 'trailingstop'],
    slippage: ['deviation'],
    sent_at: ['time', 'timenow', 'timestamp'],
    event_id: ['id'],
    price: ['close', 'signalprice'],
    test: ['dryrun'],
  }).flatMap(([ours, theirs]) => theirs.map((name) => [name, ours] as const)),
);

/** Fields that say what an exit is about. Without one that its sender meant, it would close more than was asked. */
const NARROWING = ['symbol', 'side', 'tag', 'accounts', 'test', 'portion', 'position'];
const SIDE_WORDS = ['buy', 'sell', 'long', 'short'];
/** Other bridges pick one trade with these. Fillgate has no field for that. */
const SELECTOR = /^(?:ticket|order|magic|position|trade)(?:_?(?:id|number))?$/i;

/** The `fillgate` field that a name is, or likely stands for. */
export function meantBy(name: string): string | undefined {
  return OTHER_NAMES.get(name.toLowerCase().replaceAll('_', '')) ?? nearest(name, KNOWN);
}

export function refuseUnknownNames(alert: Field): void {
  const unknown = alert.memberNames.find((name) => !KNOWN.includes(name));
  if (unknown !== undefined) refuseUnknown(unknown, meantBy(unknown));
}

export function refuseStrayNames(alert: Field, action: InstructionAction): void {
  refuseUnknownNames(alert);
  const [stray] = strayNames(alert, action);
  if (stray !== undefined) refuseStray(stray, action);
}

/** Templates often give every alert the same fields, so an exit passes over those that cannot change what it closes. */
export function refuseNamesOfExit(alert: Field, action: InstructionAction): void {
  for (const name of strayNames(alert, action)) {
    const meant = meantOnExit(alert, name, action);
    // The message has the proper field too, so this one is an extra and not a slip.
    if (meant !== name && alert.member(meant).given) continue;
    if (action === 'close' && (meant === 'lots' || meant === 'portion') && !alert.member('portion').given) {
      const cure =
        'To close a part, write "portion":{"lots":0.1} or "portion":{"percent":50}. To close all, remove it.';
      refuse(`The action close does not take ${quoted(name)}. ${cure}`);
    }
    // A strategy's position says what is left, whatever the side and size of its order were.
    if (action === 'strategy' && (meant === 'side' || meant === 'portion')) continue;
    const narrows = NARROWING.includes(meant) || SELECTOR.test(name) || (action === 'cancel' && meant === 'entry');
    if (narrows && KNOWN.includes(name)) refuseStray(name, action);
    if (narrows) refuseUnknown(name, meant);
  }
}

/** Goes by the value too: `"text":"Exit"` is no slip for `test`, and `"type":"buy"` names a side. */
function meantOnExit(alert: Field, name: string, action: InstructionAction): string {
  const field = alert.member(name);
  const namesSide = /side|type|position/i.test(name) && SIDE_WORDS.some((side) => field.says(side));
  if (namesSide && FIELDS_OF[action].includes('side')) return 'side';
  if (action === 'close' && mayBeShareToClose(alert, name)) return 'portion';
  const meant = meantBy(name) ?? '';
  return meant === 'test' && ifReadable(() => field.flag()) === undefined ? '' : meant;
}

function strayNames(alert: Field, action: InstructionAction): string[] {
  return alert.memberNames.filter((name) => !FIELDS_OF[action].includes(name) && !COMMON.includes(name));
}

function refuseUnknown(name: string, meant: string | undefined): never {
  refuse(`Unknown field ${quoted(name)}.${didYouMean(meant) || ` The fields are: ${listed(KNOWN)}.`}`);
}

function refuseStray(name: string, action: InstructionAction): never {
  refuse(`The action ${action} does not take \`${name}\`. It takes: ${listed([...FIELDS_OF[action], ...COMMON])}.`);
}
