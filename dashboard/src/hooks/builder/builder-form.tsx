import { Divider, MultiSelect, SimpleGrid, Stack, Switch, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { useNames } from '../../api/names';
import { SymbolInput } from '../../ui/symbol-inputs';
import { useHook } from '../context';
import { Amount, AS_TYPED, Choice, Entry, errorOf, useEditing } from './controls';
import { actionOf, partsOf } from './draft';
import { Rungs } from './rungs';

const SHORT_UNITS = { pips: 'pips', points: 'points', percent: '%', distance: 'price', r: 'R' };

export function BuilderForm() {
  const { draft } = useEditing();
  const has = partsOf(draft);
  return (
    <Stack gap="sm">
      <SimpleGrid cols={2} spacing="sm">
        <Choice name="mode" label="Alert of" />
        {draft.mode === 'indicator' && <Choice name="action" label="Action" />}
        {has.side && <Choice name="side" label="Side" />}
        {has.heldSide && <Choice name="heldSide" label="Side" />}
        {has.symbol && <SymbolField />}
      </SimpleGrid>
      {has.size && <Amount name="size" unit="sizeUnit" label="Size" placeholder="Each target's own" />}
      {has.portion && <Amount name="portion" unit="portionUnit" label="How much" placeholder="All of it" />}
      {has.entry && <PendingEntry />}
      {has.levels && <Levels />}
      <Part title="Where it applies">
        <Accounts />
        <SimpleGrid cols={2} spacing="sm">
          {has.tag && <Entry name="tag" label="Tag" placeholder="None" hint="An exit needs the tag of its entry." />}
          <Entry name="src" label="Message code" hint="Tells this alert from your others." />
        </SimpleGrid>
      </Part>
    </Stack>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <>
      <Divider mt="xs" />
      <Title order={3}>{title}</Title>
      {children}
    </>
  );
}

function SymbolField() {
  const { draft, problems, edit } = useEditing();
  return (
    <SymbolInput
      {...AS_TYPED}
      label="Symbol"
      placeholder="The chart's"
      accounts={useHook().hook.targets.map(({ account }) => account)}
      value={draft.symbol}
      error={errorOf(problems.symbol)}
      onChange={(symbol) => edit({ symbol })}
    />
  );
}

function PendingEntry() {
  const { entryType } = useEditing().draft;
  return (
    <>
      <Choice name="entryType" label="Entry" />
      {entryType !== 'market' && (
        <>
          <Amount name="entryAt" unit="entryUnit" label="Entry at" />
          {entryType === 'stop_limit' && <Entry name="limit" label="Limit price" />}
          <Entry
            name="expires"
            label="Expires"
            placeholder="Never"
            hint="Write day, a number of seconds, or a time such as 2027-03-02T21:00Z."
          />
        </>
      )}
    </>
  );
}

function Levels() {
  const { draft } = useEditing();
  const unset = actionOf(draft) === 'modify' ? 'Leave as it is' : 'None';
  return (
    <>
      <Part title="Stop loss and profits">
        <Amount name="sl" unit="slUnit" label="Stop loss" placeholder={unset} />
        {draft.slUnit === 'price' && <Entry name="buffer" label="Beyond that price by" unit="pips" placeholder="0" />}
        {draft.rungs.length === 0 && <Amount name="tp" unit="tpUnit" label="Take profit" placeholder={unset} />}
        <Rungs />
      </Part>
      <Part title="Managed stops">
        <ManagedStop name="trailing" label="Trailing stop">
          <Amount name="distance" unit="trailingUnit" label="Distance" />
          <Entry name="step" label="Step" unit="pips" placeholder="A tenth" />
          <Entry name="start" label="Starts after" unit={SHORT_UNITS[draft.trailingUnit]} placeholder="At once" />
        </ManagedStop>
        <ManagedStop name="breakEven" label="Break-even">
          <Amount name="trigger" unit="triggerUnit" label="At a profit of" placeholder="At once" />
          <Entry name="offset" label="Locks in, after costs" unit="pips" placeholder="0" />
        </ManagedStop>
        <Entry
          name="closeAt"
          label="Close at"
          placeholder={unset}
          hint="A time with its zone, such as Friday 21:00 London."
        />
      </Part>
    </>
  );
}

function ManagedStop({
  name,
  label,
  children,
}: {
  name: 'trailing' | 'breakEven';
  label: string;
  children: ReactNode;
}) {
  const { draft, edit } = useEditing();
  const isSet = draft[name] === 'set';
  return (
    <>
      {actionOf(draft) === 'modify' ? (
        <Choice name={name} label={label} />
      ) : (
        <Switch label={label} checked={isSet} onChange={() => edit({ [name]: isSet ? 'off' : 'set' })} />
      )}
      {isSet && (
        <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="sm">
          {children}
        </SimpleGrid>
      )}
    </>
  );
}

function Accounts() {
  const { draft, problems, edit } = useEditing();
  const { targets } = useHook().hook;
  const ids = [...new Set([...targets.map(({ account }) => account), ...draft.accounts])];
  const names = useNames(ids);
  return (
    <MultiSelect
      label="Accounts"
      placeholder={draft.accounts.length === 0 ? 'Every target' : undefined}
      searchable
      hidePickedOptions
      data={ids.map((id) => ({ value: id, label: names.get(id)?.name ?? 'A removed account' }))}
      value={draft.accounts}
      error={errorOf(problems.accounts)}
      onChange={(accounts) => edit({ accounts })}
    />
  );
}
