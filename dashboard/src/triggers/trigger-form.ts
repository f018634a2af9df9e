/** The fields of a new trigger, and the call that they make. */
import {
  protectionChangeWords,
  protectionFields,
  protectionWords,
  type ProtectionBody,
} from '../account/protection-fields';
import type { BodyOf } from '../api/client';
import { type Field, nestedIn, type Typed } from '../ui/fields';

type NewTrigger = BodyOf<'create_trigger'>;
type Then = NewTrigger['then'];

interface TypedLevel {
  unit: 'pips' | 'price';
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
const SIDES = optionsOf({ buy: 'Buy', sell: 'Sell' });
const SIZINGS = optionsOf({ lots: 'Lots', percent: 'Risk in percent', amount: 'Risk in money' });
const UNITS = optionsOf({ pips: 'Pips', price: 'Price' });

const BID = 'The bid, as on the chart.';
const LOSS = 'In money. A loss is negative.';

type Condition = (typed: Typed) => boolean;
const is =
  (name: string, ...values: string[]): Condition =>
  (typed) =>
    values.includes(String(typed[name]));
const watches = (...kinds: string[]) => is('watches', ...kinds);
const does = (...actions: Then['action'][]) => is('then.action', ...actions);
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

function actionFields(account: string): Field[] {
  const size = (name: string, label: string, sizing: string): Field => ({
    name,
    label,
    kind: 'number',
    required: true,
    half: true,
    when: is('sizing', sizing),
  });
  const level = (name: string, label: string): Field[] => [
    { name: `then.${name}.value`, label, kind: 'price', half: true },
    { name: `then.${name}.unit`, label: `${label} in`, options: UNITS, required: true, half: true },
  ];
  return [
    { name: 'then.action', label: 'Then', options: ACTIONS, required: true },
    { name: 'then.message', label: 'Message', when: does('notify') },
    {
      name: 'then.symbol',
      label: 'On the symbol',
      kind: 'symbol',
      accounts: [account],
      hint: 'Empty: the one that is watched.',
      when: does('open', 'close', 'cancel', 'modify'),
    },
    ...onlyIf(does('close', 'cancel', 'modify'), [{ name: 'then.side', label: 'Only this side', options: SIDES }]),
    {
      name: 'then.portion.percent',
      label: 'Percent to close',
      kind: 'number',
      hint: 'Empty: all.',
      when: does('close'),
    },
    ...onlyIf(does('open'), [
      { name: 'opens', label: 'Side', options: SIDES, required: true },
      { name: 'sizing', label: 'Size by', options: SIZINGS, required: true, half: true },
      size('then.lots', 'Lots', 'lots'),
      size('then.risk.percent', 'Risk, %', 'percent'),
      size('then.risk.amount', 'Risk', 'amount'),
    ]),
    ...onlyIf(does('open', 'modify'), [...level('sl', 'Stop loss'), ...level('tp', 'Take profit')]),
    ...onlyIf(does('open'), protectionFields('open').map(nestedIn('open'))),
    ...onlyIf(does('modify'), protectionFields('change').map(nestedIn('change'))),
  ];
}

export function triggerFields(account: string): Field[] {
  return [
    ...conditionFields(account),
    ...actionFields(account),
    { name: 'group', label: 'Group', hint: 'Of your triggers with the same group, only the first fires.' },
    { name: 'expires', label: 'Expires', kind: 'datetime-local', hint: 'Empty: in 30 days.' },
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
