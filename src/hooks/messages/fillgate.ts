/** The `fillgate` format: docs/alert-messages.md. */
import type { Side } from '../../trading/vocabulary.js';
import type { Field } from './field.js';
import * as parts from './fillgate-parts.js';
import {
  ALERT_ACTIONS,
  MAX_AGE_LIMIT_S,
  mayEnter,
  type AlertAction,
  type Message,
  type ModifyMessage,
  type StrategyMessage,
} from './message.js';
import { didYouMean, ifReadable, listed, nearest, quoted, refuse } from './problem.js';
import { MAX_ACCOUNTS, MAX_EVENT_ID_LENGTH, TAG, compact, readComment, readSymbol, sizeIn } from './values.js';

const COMMON = ['action', 'event_id', 'sent_at', 'source_seq', 'src', 'accounts', 'comment', 'test'];
const PROTECTION = ['sl', 'tp', 'trailing', 'break_even'];
const OPENING = ['lots', 'risk', ...PROTECTION, 'tag', 'max_age', 'slippage'];

/** What each action takes beside the common fields. */
export const FIELDS_OF: Record<AlertAction, readonly string[]> = {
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
    lots: ['volume', 'quantity', 'qty', 'size', 'contracts'],
    sl: ['stop', 'stoploss'],
    tp: ['target', 'takeprofit', 'ladder'],
    entry: ['price'],
    trailing: ['trail', 'trailingstop'],
    slippage: ['deviation'],
    sent_at: ['time', 'timenow', 'timestamp'],
    event_id: ['id'],
  }).flatMap(([ours, theirs]) => theirs.map((name) => [name, ours] as const)),
);

const MAX_SLIPPAGE_POINTS = 100_000;

export function readFillgate(alert: Field): Message {
  const action = readAction(alert);
  return compact({ ...readTrade(action, alert), ...readEnvelope(alert) });
}

function readAction(alert: Field): AlertAction {
  const field = alert.member('action');
  const size = field.says('close') ? alert.memberNames.find(isSizeField) : undefined;
  if (size !== undefined) {
    const cure = 'To close a part, write "portion":{"lots":0.1} or "portion":{"percent":50}. To close all, remove it.';
    refuse(`The action close does not take ${quoted(size)}. ${cure}`);
  }

  const unknown = alert.memberNames.find((name) => !KNOWN.includes(name));
  if (unknown !== undefined) {
    const meant = ourNameFor(unknown) ?? nearest(unknown, KNOWN);
    refuse(`Unknown field ${quoted(unknown)}.${didYouMean(meant) || ` The fields are: ${listed(KNOWN)}.`}`);
  }

  if (['buy', 'sell', 'long', 'short'].some((side) => field.says(side))) {
    field.refuse('cannot be a side. Write "action":"open", and buy or sell in `side`.');
  }
  const action = field.word(ALERT_ACTIONS);
  const taken = [...FIELDS_OF[action], ...COMMON];
  const stray = alert.memberNames.find((name) => !taken.includes(name));
  if (stray !== undefined) refuse(`The action ${action} does not take \`${stray}\`. It takes: ${listed(taken)}.`);
  return action;
}

function ourNameFor(theirs: string): string | undefined {
  return OTHER_NAMES.get(theirs.toLowerCase().replaceAll('_', ''));
}

function isSizeField(name: string): boolean {
  return ['lots', 'percent', 'part'].includes(ourNameFor(name) ?? name.toLowerCase());
}

function readEnvelope(alert: Field) {
  const eventId = alert.member('event_id');
  return {
    eventId: eventId.blank ? undefined : eventId.text(MAX_EVENT_ID_LENGTH),
    sentAtMs: alert.member('sent_at').optional(readSentAtMs),
    sourceSeq: alert.member('source_seq').optional((seq) => seq.whole(0, Number.MAX_SAFE_INTEGER)),
    src: alert.member('src').optional(readSource),
    accounts: alert.member('accounts').optional(readAccounts),
    comment: readComment(alert.member('comment')),
    test: alert.member('test').optional((test) => test.flag() || undefined),
    tag: alert.member('tag').optional(readTag),
    slippage: alert.member('slippage').optional((points) => points.whole(0, MAX_SLIPPAGE_POINTS)),
  };
}

function readSentAtMs(sentAt: Field): number {
  const dateOnly = typeof sentAt.value === 'string' && /^\d{4}-\d\d-\d\d$/.test(sentAt.value.trim());
  return dateOnly ? sentAt.refuse('needs the time of day too. Use {{timenow}}.') : sentAt.timeMs();
}

function readSource(src: Field): string {
  const id = src.text(Infinity).toLowerCase();
  return /^[a-z\d]{1,8}$/.test(id) ? id : src.expected('1 to 8 lowercase letters and digits');
}

function readTag(tag: Field): string {
  const name = tag.text(Infinity);
  return TAG.test(name) ? name : tag.expected('1 to 16 of the characters A-Z, a-z, 0-9, _ and -');
}

function readAccounts(accounts: Field): string[] {
  const names = typeof accounts.value === 'string' ? [accounts] : accounts.items(MAX_ACCOUNTS);
  return names.map((name) => name.text(64));
}

function readTrade(action: AlertAction, alert: Field): Message {
  const [symbol, side] = [alert.member('symbol'), alert.member('side')];
  switch (action) {
    case 'open':
    case 'reverse':
      return {
        action,
        symbol: readSymbol(symbol),
        side: readSide(side),
        entry: alert.member('entry').optional(parts.readEntry),
        ...readOpening(alert),
      };
    case 'strategy':
      return readStrategy(alert);
    case 'close': {
      const portion = alert.member('portion').optional(parts.readPortion);
      return { action, symbol: readSymbol(symbol), side: readSideOrAll(side), portion };
    }
    case 'cancel':
      return { action, symbol: symbol.optional(readSymbol), side: readSideOrAll(side) };
    case 'modify':
      return readModify(alert);
    case 'close_all':
    case 'kill_switch':
      return { action };
  }
}

function readSide(side: Field): Side {
  return side.word(['buy', 'sell'], { long: 'buy', short: 'sell' });
}

function readSideOrAll(side: Field): Side | undefined {
  return side.says('all') ? undefined : side.optional(readSide);
}

function readOpening(alert: Field, attempt = <Value>(read: () => Value): Value | undefined => read()) {
  const member = <Value>(name: string, read: (field: Field) => Value) =>
    attempt(() => alert.member(name).optional(read));
  const sl = member('sl', parts.readLevel);
  const riskSize = member('risk', (risk) => {
    if (alert.member('lots').given) refuse('Give `lots` or `risk`, not both.');
    const size = parts.readRisk(risk);
    return sl ? size : risk.refuse('needs `sl`: the size is worked out from the loss at the stop.');
  });
  return {
    size: riskSize ?? member('lots', (lots) => sizeIn('lots', lots)),
    sl,
    tp: member('tp', parts.readTakeProfit),
    trailing: member('trailing', parts.readTrailing),
    breakEven: member('break_even', parts.readBreakEven),
    maxAgeS: member('max_age', (seconds) => seconds.whole(1, MAX_AGE_LIMIT_S)),
  };
}

function readStrategy(alert: Field): StrategyMessage {
  const message: StrategyMessage = {
    action: 'strategy',
    symbol: readSymbol(alert.member('symbol')),
    position: parts.readPosition(alert.member('position')),
  };
  // One template serves every fill, and the plots behind its size and stop often have no value on the way out.
  const opening = mayEnter(message) ? readOpening(alert) : readOpening(alert, ifReadable);
  return { ...message, ...opening };
}

function readModify(alert: Field): ModifyMessage {
  const change = <Value>(name: string, read: (field: Field) => Value) =>
    alert.member(name).optional((field) => (field.says('clear') ? ('clear' as const) : read(field)));
  const subject = { symbol: readSymbol(alert.member('symbol')), side: readSideOrAll(alert.member('side')) };
  const changes = compact({
    entry: alert.member('entry').optional(parts.readEntryChange),
    sl: change('sl', parts.readLevel),
    tp: change('tp', parts.readTakeProfit),
    trailing: change('trailing', parts.readTrailing),
    breakEven: change('break_even', parts.readBreakEven),
  });
  if (Object.keys(changes).length === 0) {
    refuse(`The action modify needs something to change: ${listed(['entry', ...PROTECTION])}.`);
  }
  return { action: 'modify', ...subject, ...changes };
}
