import { Checkbox, Grid, Group, NativeSelect, Switch, Textarea, TextInput } from '@mantine/core';
import type { ChangeEvent } from 'react';
import { type Field, isNumeric, shown, type Typed } from './fields';
import { words } from './format';

interface InputsProps {
  fields: Field[];
  typed: Typed;
  problems?: Record<string, string>;
  onChange: (change: Typed) => void;
}

export function Inputs({ fields, typed, problems, onChange }: InputsProps) {
  return (
    <Grid gap="sm">
      {shown(fields, typed).map((field) => (
        <Grid.Col key={field.name} span={field.half ? 6 : 12}>
          <Input
            field={field}
            value={typed[field.name]}
            error={problems?.[field.name]}
            set={(value) => onChange({ [field.name]: value })}
          />
        </Grid.Col>
      ))}
    </Grid>
  );
}

interface InputProps {
  field: Field;
  value: Typed[string];
  error: string | undefined;
  set: (value: Typed[string]) => void;
}

function Input({ field, value, error, set }: InputProps) {
  const { name, kind, label, hint, options, required, autoComplete, orText } = field;
  const common = { label, description: hint, error };
  const choices = options?.map((option) =>
    typeof option === 'string' ? { value: option, label: words(option) } : option,
  );
  if (kind === 'switch')
    return <Switch {...common} checked={value === true} onChange={({ target }) => set(target.checked)} />;
  if (kind === 'checks') {
    return (
      <Checkbox.Group {...common} value={Array.isArray(value) ? value : []} onChange={set}>
        <Group mt={6}>
          {choices?.map((choice) => (
            <Checkbox key={choice.value} {...choice} className="wrap" />
          ))}
        </Group>
      </Checkbox.Group>
    );
  }
  const text = {
    ...common,
    name,
    value: typeof value === 'string' ? value : '',
    'aria-required': required,
    inputWrapperOrder: ['label', 'input', 'description', 'error'] satisfies (
      'label' | 'input' | 'description' | 'error'
    )[],
    onChange: ({ target }: ChangeEvent<{ value: string }>) => set(target.value),
  };
  if (choices) return <NativeSelect {...text} data={required ? choices : [{ value: '', label: '–' }, ...choices]} />;
  if (kind === 'lines') return <Textarea {...text} rows={4} spellCheck={false} />;
  return (
    <TextInput
      {...text}
      type={isNumeric(kind) || kind === 'list' ? 'text' : kind}
      inputMode={isNumeric(kind) && !orText ? 'decimal' : undefined}
      autoComplete={autoComplete ?? 'off'}
      autoCapitalize="none"
    />
  );
}
