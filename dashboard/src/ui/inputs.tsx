import { Checkbox, Grid, Group, NativeSelect, Switch, Textarea, TextInput, Title } from '@mantine/core';
import { type ChangeEvent, Fragment } from 'react';
import { type Field, isNumeric, shown, type Typed } from './fields';
import { words } from './format';
import { Sentence } from './sentence';
import { SymbolInput, SymbolsInput } from './symbol-inputs';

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
        <Fragment key={field.name}>
          {field.section && (
            <Grid.Col mt="xs">
              <Title order={3}>{field.section}</Title>
            </Grid.Col>
          )}
          <Grid.Col span={field.half ? 6 : 12}>
            <Input
              field={field}
              typed={typed}
              problem={problems?.[field.name]}
              set={(value) => onChange({ [field.name]: value })}
            />
          </Grid.Col>
        </Fragment>
      ))}
    </Grid>
  );
}

interface InputProps {
  field: Field;
  typed: Typed;
  problem: string | undefined;
  set: (value: Typed[string]) => void;
}

function Input({ field, typed, problem, set }: InputProps) {
  const { name, kind, label, hint, options, required, autoComplete, orText, accounts = [] } = field;
  const value = typed[name];
  const error = problem && <Sentence text={problem} />;
  const common = { label, description: hint, error };
  const choices = options?.map((option) =>
    typeof option === 'string' ? { value: option, label: words(option) } : option,
  );
  if (kind === 'switch')
    return <Switch {...common} checked={value === true} onChange={({ target }) => set(target.checked)} />;
  if (kind === 'checks') {
    return (
      <Checkbox.Group {...common} value={Array.isArray(value) ? value : []} onChange={set}>
        <Group my={6}>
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
    onChange: ({ target }: ChangeEvent<{ value: string }>) => set(target.value),
  };
  if (kind === 'symbol' || kind === 'symbols') {
    const picker = { ...text, accounts: typeof accounts === 'function' ? accounts(typed) : accounts, onChange: set };
    return kind === 'symbol' ? (
      <SymbolInput {...picker} />
    ) : (
      <SymbolsInput {...picker} value={Array.isArray(value) ? value : []} />
    );
  }
  if (choices) {
    const lacksEmpty = !required && !choices.some((choice) => choice.value === '');
    return <NativeSelect {...text} data={lacksEmpty ? [{ value: '', label: '–' }, ...choices] : choices} />;
  }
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
