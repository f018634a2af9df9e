import { Stack } from '@mantine/core';
import { useOutletContext } from 'react-router';
import { at, type BodyOf, type Schemas } from '../api/client';
import type { Fields, Typed } from '../ui/fields';
import { Copyable, Hint, Warnings } from '../ui/layout';

export function useHook() {
  const hook = useOutletContext<Schemas['Hook']>();
  return { hook, path: { hook: hook.id }, here: at({ hook: hook.id }) };
}

const isPineConnector = ({ format }: Typed) => format === 'pineconnector';

export const HOOK_FIELDS: Fields<BodyOf<'update_hook'>> = [
  { name: 'name', label: 'Name', required: true },
  { name: 'format', label: 'Message format', required: true, options: ['fillgate', 'pineconnector', 'traderspost'] },
  {
    name: 'units.risk',
    label: 'risk= means',
    options: ['lots', 'risk_percent', 'risk_amount', 'margin_percent', 'lots_per_10000'],
    when: isPineConnector,
  },
  {
    name: 'units.levels',
    label: 'sl= and tp= are in',
    options: ['pips', 'price', 'percent'],
    half: true,
    when: isPineConnector,
  },
  {
    name: 'units.entry',
    label: 'price= is in',
    options: ['pips', 'price', 'percent'],
    half: true,
    when: isPineConnector,
  },
  {
    name: 'units.accfilter',
    label: 'accfilter= checks the',
    options: ['balance', 'equity', 'free_margin', 'margin_level'],
    half: true,
    when: isPineConnector,
  },
  { name: 'units.pct', label: 'Percent that closelongpct closes', kind: 'number', half: true, when: isPineConnector },
  { name: 'maxAgeS', label: 'Oldest entry, in seconds', kind: 'number', half: true },
  { name: 'quota', label: 'Entries a minute', kind: 'number', half: true },
  {
    name: 'repeatWindowS',
    label: 'Seconds in which the same text is a repeat',
    kind: 'number',
  },
  { name: 'tvIpsOnly', label: "Take alerts only from TradingView's addresses", kind: 'switch' },
  { name: 'notify', label: 'Tell me of refused and failed alerts', kind: 'switch' },
];

export function showUrl({ url, warnings }: Pick<Schemas['HookUrl'], 'url' | 'warnings'>) {
  return (
    <Stack gap="sm">
      <Copyable label="Webhook URL" text={url} />
      <Hint>Paste it into the alert's Webhook URL in TradingView. Whoever has it can trade this hook's accounts.</Hint>
      <Warnings texts={warnings} />
    </Stack>
  );
}
