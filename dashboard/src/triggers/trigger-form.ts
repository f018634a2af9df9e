/** The fields of a new trigger, and the call that they make. */
import {
  protectionChangeWords,
  protectionFields,
  protectionWords,
  type ProtectionBody,
} from '../account/protection-fields';
import { SIDE_TO_CHOOSE } from '../account/ticket-fields';
import type { BodyOf } from '../api/client';
import { type Field, nestedIn, type Typed } from '../ui/fields';

type NewTrigger = BodyOf<'create_trigger'>;
type Then = NewTrigger['then'];

interface TypedLevel {
  unit: 'pips' | 'price' | 'r';
  value?: number;
}

/** Fields are named as in the call, so that the gateway's refusal of one stands at it. */
export interface TriggerForm extends Omit<NewTrigger, 'then'> {
  watches: string;
  opens?: Then['side'];
  sizing?: string;
  then: Omit<Then, 'sl' | 'tp'> & { sl?: TypedLevel; tp?: TypedLevel };
  open?: ProtectionBody;
  change?: ProtectionBody;
}

const optionsOf = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

const WATCHES = optionsOf({
  above: 'The price goes above',
  below: 'The price goes below',
  at: 'A time comes',
  profit_above: 'The open profit goes above',
  profit_below: 'The open profit goes below',
});
const ACTIONS = optionsOf({
  notify: 'Notify me',
  open: 'Open a trade',
  close: 'Close the positions on a symbol',
  close_all: 'Close everything and cancel all orders',
  cancel: 'Cancel pending orders',
  modify: 'Change stops and targets',
});
const SIZINGS = optionsOf({ lots: 'lots', percent: '% at risk', amount: 'money at risk' });
const STOP_UNITS = ['pips', 'price'];
const TARGET_UNITS = [...STOP_UNITS, { value: 'r', label: 'R (times the risk)' }];

const BID = 'The bid, as on the chart.';
const LOSS = 'In money. A loss is negative.';

type Condition = (typed: Typed) => boolean;
const is =
  (name: string, ...values: string[]): Condition =>
  (typed) =>
    values.includes(String(typed[name]));
const watches = (...kinds: string[]) => is('watches', ...kinds);
const does = (...actions: Then['action'][]) => is('then.action', ...actions);
const watchesSymbol: Condition = (typed) =>
  watches('above', 'below')(typed) || (!watches('at')(typed) && Boolean(typed['when.symbol']));
const hasLadder: Condition = (typed) => typed[`${does('open')(typed) ? 'open' : 'change'}.ladder.mode`] === 'set';
const onlyIf = (condition: Condition, fields: Field[]): Field[] =>
  fields.map((field) => ({ ...field, when: (typed) => condition(typed) && (field.when?.(typed) ?? true) }));

function conditionFields(account: string): Field[] {
  const symbol = { name: 'when.symbol', label: 'Symbol', kind: 'symbol', accounts: [account] } as const;
  const level = (name: string, label: string, kind: Field['kind'], hint: string): Field => ({
    name: `when.${name}`,
    label,
    kind,
    hint,
    required: true,
    when: watches(name),
  });
  return [
    { name: 'watches', label: 'When', options: WATCHES, required: true },
    { ...symbol, required: true, when: watches('above', 'below') },
    { ...symbol, hint: 'Empty: the whole account.', when: watches('profit_above', 'profit_below') },
    level('above', 'Price', 'price', BID),
    level('below', 'Price', 'price', BID),
    level('at', 'Time', 'datetime-local', 'Your own time.'),
    level('profit_above', 'Open profit', 'number', LOSS),
    level('profit_below', 'Open profit', 'number', LOSS),
  ];
}

/** The take profit that a position will have by then is not known, so it cannot be kept as a plan's dialog keeps it. */
const withLadderHint = (field: Field): Field =>
  field.name === 'ladder.mode'
    ? { ...field, hint: 'Removing them removes the take profit too, unless you give one.' }
    : field;

function actionFields(account: string): Field[] {
  const size = (name: string, label: string, sizing: string): Field => ({
    name,
    label,
    kind: 'number',
    required: true,
    half: true,
    when: is('sizing', sizing),
  });
  const level = (name: string, label: string, options: Field['options']): Field[] => [
    { name: `then.${name}.value`, label, kind: 'price', half: true },
    { name: `then.${name}.unit`, label: `${label} in`, options, required: true, half: true },
  ];
  const symbol = { name: 'then.symbol', label: 'On the symbol', kind: 'symbol', accounts: [account] } as const;
  return [
    { name: 'then.action', label: 'Then', options: ACTIONS, required: true },
    { name: 'then.message', label: 'Message', when: does('notify') },
    ...onlyIf(watchesSymbol, [
      { ...symbol, hint: 'Empty: the one that is watched.', when: does('open', 'close', 'cancel', 'modify') },
    ]),
    ...onlyIf(
      (typed) => !watchesSymbol(typed),
      [
        { ...symbol, required: true, when: does('open', 'close', 'modify') },
        { ...symbol, hint: 'Empty: every symbol.', when: does('cancel') },
      ],
    ),
    ...onlyIf(does('close', 'cancel', 'modify'), [
      { name: 'then.side', label: 'Only this side', options: ['buy', 'sell'] },
    ]),
    {
      name: 'then.portion.percent',
      label: 'Percent to close',
      kind: 'number',
      hint: 'Empty: all.',
      when: does('close'),
    },
    ...onlyIf(does('open'), [
      { name: 'opens', label: 'Side', options: SIDE_TO_CHOOSE, required: true },
      { name: 'sizing', label: 'Size by', options: SIZINGS, required: true, half: true },
      size('then.lots', 'Lots', 'lots'),
      size('then.risk.percent', 'Risk, %', 'percent'),
      size('then.risk.amount', 'Risk', 'amount'),
    ]),
    ...onlyIf(does('open', 'modify'), [
      ...level('sl', 'Stop loss', STOP_UNITS),
      ...onlyIf((typed) => !hasLadder(typed), level('tp', 'Take profit', TARGET_UNITS)),
    ]),
    ...onlyIf(does('open'), protectionFields('open').map(nestedIn('open'))),
    ...onlyIf(does('modify'), protectionFields('change').map(withLadderHint).map(nestedIn('change'))),
  ];
}

export function triggerFields(account: string): Field[] {
  return [
    ...conditionFields(account),
    ...actionFields(account),
    { name: 'group', label: 'Group', hint: 'Any name. Of your triggers with the same one, only the first fires.' },
    { name: 'expires', label: 'Expires', kind: 'datetime-local', hint: 'Empty: after 30 days.' },
    { name: 'note', label: 'Note' },
  ];
}

export function triggerFrom({ when, then, opens, open, change, group, expires, note }: TriggerForm): NewTrigger {
  const levelOf = (level?: TypedLevel) => (level?.value === undefined ? undefined : { [level.unit]: level.value });
  const target = levelOf(then.tp);
  const protections = change ? protectionChangeWords(change) : protectionWords(open ?? {});
  const words = { ...then, side: opens ?? then.side, sl: levelOf(then.sl), tp: target && [target], ...protections };
  // Removing the partial profits must not remove a take profit that is set beside it.
  if (target && words.tp?.length === 0) words.tp = [target];
  return { when, then: words, group, expires, note };
}
