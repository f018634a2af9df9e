/** Limits, their floors and presets, as text for a person. */
import type { LimitPreset } from '../../guard/limits/presets/presets.dto.js';
import type { LimitsReport } from '../../guard/limits/setting.dto.js';
import { LOSS_RULES, type Limits } from '../../trading/limits.js';
import { facts, printable, table } from '../runtime/output.js';

export function limitsTable(limits: Limits): string {
  return table(
    Object.entries<unknown>({ ...limits }).filter(([, value]) => value !== undefined),
    { LIMIT: ([name]) => name, VALUE: ([, value]) => JSON.stringify(value) },
    'The account has no limits.',
  );
}

export function reportText({ test, accounts }: LimitsReport): string {
  const sections = accounts.map(({ name, limits, preview }) => {
    const floors = LOSS_RULES.flatMap((rule) => {
      const gauge = preview?.gauges[rule];
      return gauge ? [`${rule}: broken at ${gauge.breach_floor}, closes at ${gauge.floor}, ${gauge.left} left`] : [];
    });
    return [...(accounts.length > 1 ? [printable(name)] : []), limitsTable(limits), ...floors].join('\n');
  });
  return [...sections, ...(test ? ['This was a test. Nothing was changed.'] : [])].join('\n\n');
}

export function presetsTable(presets: LimitPreset[]): string {
  return table(
    presets,
    {
      PRESET: ({ id }) => id,
      PROGRAMME: ({ name }) => name,
      PHASES: ({ phases }) => phases.map(({ phase }) => phase).join(', '),
      'AS OF': ({ as_of }) => as_of,
    },
    'There are no presets.',
  );
}

export function presetText(preset: LimitPreset): string {
  const lists = {
    Cautions: preset.cautions,
    'Not enforced by Fillgate': preset.not_enforced,
    Unverified: preset.unverified,
    Sources: preset.sources,
  };
  return [
    facts({ Programme: preset.name, 'As of': `${preset.as_of}. Firms change their rules: compare them with yours.` }),
    ...preset.phases.map(
      ({ phase, limits }) => `phase=${phase}\n${limitsTable({ ...limits, from_preset: undefined })}`,
    ),
    ...Object.entries(lists)
      .filter(([, lines]) => lines.length > 0)
      .map(([title, lines]) => [title, ...lines.map((line) => `- ${line}`)].join('\n')),
  ].join('\n\n');
}
