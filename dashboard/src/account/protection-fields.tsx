/**
 * The fields for what Fillgate does to a position by itself: trailing, break-even, partial profits and a closing time.
 * Add `protectionFields` to a form's fields. `protectionWords` turns what they hold into the words of a call.
 */
import { MAX_RUNGS } from '../../../src/trading/levels';
import type { Field, Typed } from '../ui/fields';

type SpanUnit = 'pips' | 'r' | 'percent' | 'distance';
type Mode = 'keep' | 'set' | 'clear';
type Span = Partial<Record<SpanUnit, number>>;
type Rung = Span & { price?: number; part?: number };

/** What a form makes of these fields. */
export interface ProtectionBody {
  trailing?: { mode?: Mode; unit?: SpanUnit; distance?: number; start?: number };
  break_even?: { mode?: Mode; unit?: SpanUnit; trigger?: number; offset?: number };
  ladder?: { mode?: Mode; unit?: SpanUnit | 'price'; rungs?: Record<string, { at?: number; part?: number }> };
  close_at?: { mode?: Mode; time?: string };
}

export interface ProtectionWords {
  trailing?: { distance: Span; start?: Span };
  break_even?: { trigger?: Span; offset?: number };
  /** The ladder. It takes the place of a plain take profit. */
  tp?: Rung[];
  close_at?: string;
}

/** `open` is for a new trade. In a `change`, each can also be kept as it is, or removed. */
type Purpose = 'open' | 'change';

const SPAN_UNITS = [
  { value: 'pips', label: 'pips' },
  { value: 'r', label: 'R (times the risk)' },
  { value: 'percent', label: '% of the price' },
  { value: 'distance', label: 'price distance' },
];

const aboveZero = (value: unknown) => (Number(value) > 0 ? undefined : 'This must be above 0.');
const notNegative = (value: unknown) => (Number(value) >= 0 ? undefined : 'This cannot be below 0.');
const aPercentage = (value: unknown) => aboveZero(value) ?? (Number(value) > 100 ? 'At most 100.' : undefined);

/** A choice of what to do with one protection, and the fields that show once it is to be set. */
function section(purpose: Purpose, name: keyof ProtectionBody, label: string, fields: Field[]): Field[] {
  const options =
    purpose === 'open'
      ? [
          { value: 'keep', label: 'Off' },
          { value: 'set', label: 'On' },
        ]
      : [
          { value: 'keep', label: 'Leave as it is' },
          { value: 'set', label: 'Set' },
          { value: 'clear', label: 'Remove' },
        ];
  return [
    { name: `${name}.mode`, label, options, required: true },
    ...fields.map(({ when, ...field }) => ({
      half: true,
      ...field,
      name: `${name}.${field.name}`,
      when: (typed: Typed) => typed[`${name}.mode`] === 'set' && (when?.(typed) ?? true),
    })),
  ];
}

/** Another pair of fields shows when the one before it has been filled in. */
function rungFields(index: number): Field[] {
  const has = (typed: Typed, nth: number, name: string) => Boolean(typed[`ladder.rungs.${nth}.${name}`]);
  const isBegun = (typed: Typed) => index === 0 || has(typed, index, 'at') || has(typed, index, 'part');
  const isOffered = (typed: Typed) => !isBegun(typed) && has(typed, index - 1, 'at') && has(typed, index - 1, 'part');
  const pair: Field[] = [
    { name: `rungs.${index}.at`, label: `Profit ${index + 1} at`, kind: 'price', check: aboveZero },
    { name: `rungs.${index}.part`, label: `Profit ${index + 1} closes %`, kind: 'number', check: aPercentage },
  ];
  // Once one of a pair holds something, both are needed.
  return pair.flatMap((field) => [
    { ...field, required: true, when: isBegun },
    { ...field, when: isOffered },
  ]);
}

export function protectionFields(purpose: Purpose): Field[] {
  const unit = (label: string, options = SPAN_UNITS): Field => ({ name: 'unit', label, options, required: true });
  return [
    ...section(purpose, 'trailing', 'Trailing stop', [
      { name: 'distance', label: 'Trails by', kind: 'price', required: true, check: aboveZero },
      unit('Trailing in'),
      {
        name: 'start',
        label: 'From a profit of',
        kind: 'price',
        check: aboveZero,
        hint: 'In the same unit. Empty: at once.',
      },
    ]),
    ...section(purpose, 'break_even', 'Break-even', [
      { name: 'trigger', label: 'At a profit of', kind: 'price', check: aboveZero },
      unit('Profit in'),
      {
        name: 'offset',
        label: 'Pips to keep',
        kind: 'number',
        check: notNegative,
        half: false,
        hint: 'Beyond the entry and its costs. With no profit given, the stop moves as soon as it can.',
      },
    ]),
    ...section(purpose, 'ladder', 'Partial profits', [
      {
        ...unit('Levels in', [...SPAN_UNITS, { value: 'price', label: 'price' }]),
        half: false,
        hint: 'They take the place of the take profit. What they leave runs on.',
      },
      ...Array.from({ length: MAX_RUNGS }, (_, index) => rungFields(index)).flat(),
    ]),
    ...section(purpose, 'close_at', 'Closing time', [
      { name: 'time', label: 'Close at', kind: 'datetime-local', required: true, half: false, hint: 'Your own time.' },
    ]),
  ];
}

/** Those that are to be set. */
export function protectionWords({ trailing, break_even, ladder, close_at }: ProtectionBody): ProtectionWords {
  const span = (unit: SpanUnit = 'pips', value?: number): Span | undefined => (value ? { [unit]: value } : undefined);
  const rungs = Object.values(ladder?.rungs ?? {}).map(({ at, part }) => ({ [ladder?.unit ?? 'pips']: at, part }));
  return {
    ...(trailing?.mode === 'set' && {
      trailing: { distance: span(trailing.unit, trailing.distance) ?? {}, start: span(trailing.unit, trailing.start) },
    }),
    ...(break_even?.mode === 'set' && {
      break_even: { trigger: span(break_even.unit, break_even.trigger), offset: break_even.offset },
    }),
    ...(ladder?.mode === 'set' && { tp: rungs }),
    ...(close_at?.mode === 'set' && { close_at: close_at.time }),
  };
}

/** Those that are to be set or removed. Removing the partial profits leaves the position its `takeProfit`, if it has one. */
export function protectionChangeWords(body: ProtectionBody, takeProfit = 0) {
  const clear = { clear: true } as const;
  return {
    ...protectionWords(body),
    ...(body.trailing?.mode === 'clear' && { trailing: clear }),
    ...(body.break_even?.mode === 'clear' && { break_even: clear }),
    ...(body.ladder?.mode === 'clear' && { tp: takeProfit ? [{ price: takeProfit }] : [] }),
    ...(body.close_at?.mode === 'clear' && { close_at: 'clear' }),
  };
}
