/** The builder's inputs, each bound to a field of the draft. */
import { Input, NativeSelect, Text, TextInput } from '@mantine/core';
import { createContext, type ReactNode, use, useId } from 'react';
import { Sentence } from '../../ui/sentence';
import type { Problems } from './choices';
import { type ChoiceName, type Draft, OPTIONS, type TextName } from './draft';

export interface Editing {
  draft: Draft;
  problems: Problems;
  edit: (change: Partial<Draft>) => void;
}

export const EditingContext = createContext<Editing | undefined>(undefined);

export function useEditing(): Editing {
  const editing = use(EditingContext);
  if (!editing) throw new Error('This input belongs in the builder.');
  return editing;
}

export const AS_TYPED = { autoComplete: 'off', autoCapitalize: 'none', spellCheck: false, maxLength: 128 } as const;

export const errorOf = (problem: string | undefined): ReactNode => problem && <Sentence text={problem} />;
const dataOf = (labels: Record<string, string>) => Object.entries(labels).map(([value, label]) => ({ value, label }));

export function Choice({ name, label }: { name: ChoiceName; label: string }) {
  const { draft, edit } = useEditing();
  return (
    <NativeSelect
      label={label}
      data={dataOf(OPTIONS[name])}
      value={draft[name]}
      onChange={({ target }) => edit({ [name]: target.value })}
    />
  );
}

interface EntryProps {
  name: TextName;
  label: string;
  /** What holds while it is empty. */
  placeholder?: string;
  hint?: string;
}

export function Entry({ name, label, placeholder, hint, unit }: EntryProps & { unit?: string }) {
  const { draft, problems, edit } = useEditing();
  return (
    <TextInput
      {...AS_TYPED}
      label={label}
      placeholder={placeholder}
      description={hint}
      rightSection={
        unit && (
          <Text size="xs" c="dimmed">
            {unit}
          </Text>
        )
      }
      rightSectionWidth={unit && 48}
      rightSectionPointerEvents="none"
      value={draft[name]}
      error={errorOf(problems[name])}
      onChange={({ target }) => edit({ [name]: target.value })}
    />
  );
}

export function Amount({ name, unit, ...shown }: EntryProps & { unit: ChoiceName }) {
  const { draft, problems, edit } = useEditing();
  return (
    <ValueAndUnit
      {...shown}
      value={draft[name]}
      unit={draft[unit]}
      units={OPTIONS[unit]}
      problem={problems[name]}
      onValue={(value) => edit({ [name]: value })}
      onUnit={(chosen) => edit({ [unit]: chosen })}
    />
  );
}

interface ValueAndUnitProps<Unit extends string> {
  label: string;
  placeholder?: string;
  value: string;
  unit: Unit;
  units: Partial<Record<Unit, string>>;
  problem: string | undefined;
  onValue: (value: string) => void;
  onUnit: (unit: Unit) => void;
}

export function ValueAndUnit<Unit extends string>(props: ValueAndUnitProps<Unit>) {
  const { label, placeholder, value, unit, units, problem, onValue, onUnit } = props;
  const id = useId();
  return (
    <Input.Wrapper id={id} label={label} error={errorOf(problem)}>
      <div className="amount">
        <Input
          {...AS_TYPED}
          id={id}
          placeholder={placeholder}
          value={value}
          error={problem !== undefined}
          onChange={({ target }) => onValue(target.value)}
        />
        <NativeSelect
          aria-label={`${label} in`}
          data={dataOf(units as Record<Unit, string>)}
          value={unit}
          onChange={({ target }) => onUnit(target.value as Unit)}
        />
      </div>
    </Input.Wrapper>
  );
}
