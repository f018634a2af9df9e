import { HOOK_DEFAULTS } from '../../../src/hooks/setup/hook-defaults';
import type { BodyOf } from '../api/client';
import type { Fields, Typed } from '../ui/fields';
import { limitOf, moveFields, type TypedMove } from './move-fields';
import { FORMATS, optionsOf } from './words';

type Settings = BodyOf<'update_hook'>;
export type TypedSettings = Omit<Settings, 'maxMove'> & TypedMove;

const DISTANCES = optionsOf({ pips: 'Pips', price: 'A price', percent: 'Percent' });
/** The gateway replaces the units whole, so they are sent together. */
const unit = { when: ({ format }: Typed) => format === 'pineconnector', group: 'units' };

export const NAME_FIELD = { name: 'name', label: 'Name', required: true } as const;

export const FORMAT_FIELDS: Fields<Pick<Settings, 'format' | 'units'>> = [
  { name: 'format', label: 'Message format', required: true, options: optionsOf(FORMATS), group: 'units' },
  {
    name: 'units.risk',
    label: "An alert's risk is in",
    section: "As set in PineConnector's EA",
    options: optionsOf({
      lots: 'Lots',
      risk_percent: 'Percent of the account lost at the stop',
      risk_amount: 'Money lost at the stop',
      margin_percent: 'Percent of the account as margin',
      lots_per_10000: 'Lots for each 10,000 of balance',
    }),
    ...unit,
  },
  { name: 'units.levels', label: 'Stops and targets are in', options: DISTANCES, half: true, ...unit },
  { name: 'units.entry', label: 'A pending entry is in', options: DISTANCES, half: true, ...unit },
  {
    name: 'units.accfilter',
    label: 'The account filter checks',
    options: optionsOf({
      balance: 'Balance',
      equity: 'Equity',
      free_margin: 'Free margin',
      margin_level: 'Margin level',
    }),
    half: true,
    ...unit,
  },
  { name: 'units.pct', label: 'A partial close takes, in %', kind: 'number', half: true, ...unit },
];

const orDefault = (name: keyof typeof HOOK_DEFAULTS, label: string, hint: string) =>
  ({ name, label, kind: 'number', empty: null, hint: `${hint} Empty is ${HOOK_DEFAULTS[name]}.` }) as const;

export const HOOK_FIELDS: Fields<TypedSettings> = [
  NAME_FIELD,
  ...FORMAT_FIELDS,
  { ...orDefault('maxAgeS', 'Age limit, in seconds', 'An older entry is refused.'), section: 'Which alerts count' },
  ...moveFields(
    "From the alert's price, either way. Every entry must then send its price, as the builder's messages do.",
  ),
  orDefault('quota', 'Entries a minute', 'More are refused. Exits do not count.'),
  orDefault('repeatWindowS', 'Repeat window, in seconds', 'The same text within it trades once, and 0 turns that off.'),
  { name: 'tvIpsOnly', label: "Take alerts only from TradingView's addresses", kind: 'switch' },
  { name: 'notify', label: 'Tell me of refused and failed alerts', kind: 'switch' },
];

export function settingsBody({ move, ...changes }: TypedSettings): Settings {
  return { ...withEmptied(changes), maxMove: limitOf(move) };
}

/** The gateway keeps a setting that is left out or null, so what was emptied is sent as its default. */
function withEmptied(changes: Settings): Settings {
  const emptied = Object.entries(HOOK_DEFAULTS).filter(([name]) => (changes as Record<string, unknown>)[name] === null);
  return { ...(changes.format === 'pineconnector' && { units: {} }), ...changes, ...Object.fromEntries(emptied) };
}
