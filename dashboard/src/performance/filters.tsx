import { MultiSelect, NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import { SOURCE_NAMES } from '../../../src/wording/sources';
import { api } from '../api/client';
import { useAccountName, useAccounts } from '../api/session';
import { useSetFilters } from '../ui/rows';
import { between, SLOWLY, useChoices } from './choices';
import { PERIODS } from './periods';

const OWN_DATES = 'own';
const PERIOD_OPTIONS = [
  ...Object.entries(PERIODS).map(([value, { label }]) => ({ value, label })),
  { value: OWN_DATES, label: 'Other dates' },
];

export function Filters({ withSource }: { withSource: boolean }) {
  const { period, dates, scope, filters } = useChoices();
  const set = useSetFilters();
  // Without the filters, or choosing a symbol would leave no other to choose.
  const { data } = api.useQuery(
    'get',
    '/v1/performance',
    { params: { query: { ...scope, curves: true } } },
    { ...SLOWLY, placeholderData: keepPreviousData },
  );
  const reports = data ? [data, ...data.others] : [];
  const strategies = reports.flatMap((each) => each.by_strategy).map(({ strategy, name }): Option => [strategy, name]);
  const symbols = reports.flatMap((each) => each.by_symbol).map(({ symbol }): Option => [symbol.toUpperCase(), symbol]);
  const sources = reports.flatMap((each) => each.by_source).map(({ source }): Option => [source, SOURCE_NAMES[source]]);
  return (
    <SimpleGrid cols={{ base: 2, lg: withSource ? 5 : 4 }} spacing="xs" role="group" aria-label="Filters">
      <AccountsFilter chosen={scope.accounts ?? []} onChange={(account) => set({ account, money: '' })} />
      <NativeSelect
        label="Period"
        value={period ?? OWN_DATES}
        data={PERIOD_OPTIONS}
        onChange={({ target: { value } }) =>
          set(value === OWN_DATES ? between(dates.from, dates.to) : { period: value, from: '', to: '' })
        }
      />
      {!period && (
        <>
          <DateFilter label="From" value={dates.from} onChange={(from) => set({ from })} />
          <DateFilter label="To" value={dates.to} onChange={(to) => set({ to })} />
        </>
      )}
      <Choice
        label="Strategy"
        options={strategies}
        chosen={filters.strategy ? [filters.strategy, 'The one chosen before'] : undefined}
        onChange={(strategy) => set({ strategy })}
      />
      <Choice
        label="Symbol"
        options={symbols}
        chosen={filters.symbol ? [filters.symbol, filters.symbol] : undefined}
        onChange={(symbol) => set({ symbol })}
      />
      {withSource && (
        <Choice
          label="Source"
          options={sources}
          chosen={filters.source && [filters.source, SOURCE_NAMES[filters.source]]}
          onChange={(source) => set({ source })}
        />
      )}
    </SimpleGrid>
  );
}

function AccountsFilter({ chosen, onChange }: { chosen: string[]; onChange: (accounts: string[]) => void }) {
  const { data: accounts = [] } = useAccounts();
  const nameOf = useAccountName();
  const ids = new Set([...accounts.map(({ id }) => id), ...chosen]);
  return (
    <MultiSelect
      label="Accounts"
      className="accounts-filter"
      placeholder={chosen.length === 0 ? 'All' : undefined}
      value={chosen}
      data={[...ids].map((value) => ({ value, label: nameOf(value) }))}
      onChange={onChange}
    />
  );
}

/** A date that is half typed, such as one in the year 20, is not asked about. */
function DateFilter({ label, value, onChange }: { label: string; value: string; onChange: (date: string) => void }) {
  return (
    <TextInput
      type="date"
      label={label}
      min="1971-01-01"
      max="2999-12-31"
      required
      withAsterisk={false}
      defaultValue={value}
      onChange={({ target }) => target.validity.valid && onChange(target.value)}
      onBlur={({ target }) => {
        if (!target.validity.valid) target.value = value;
      }}
    />
  );
}

type Option = [value: string, label: string];

interface ChoiceProps {
  label: string;
  options: Option[];
  /** It stays on offer in a period in which it has no trades. */
  chosen: Option | undefined;
  onChange: (value: string) => void;
}

function Choice({ label, options, chosen, onChange }: ChoiceProps) {
  const offered = [...new Map(chosen ? [chosen, ...options] : options)].sort(([, a], [, b]) => a.localeCompare(b));
  return (
    <NativeSelect
      label={label}
      value={chosen?.[0] ?? ''}
      data={[{ value: '', label: 'All' }, ...offered.map(([value, name]) => ({ value, label: name }))]}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
