import { Checkbox, Grid, Group, NativeSelect, Radio, Stack, Switch, Textarea, TextInput, Title } from '@mantine/core';
import { type ChangeEvent, Fragment, useState } from 'react';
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

export function Inputs({ fields, ...props }: InputsProps) {
  const folded = fields.filter((field) => field.folded);
  return (
    <>
      <InputGrid fields={fields.filter((field) => !field.folded)} {...props} />
      {folded.length > 0 && <FoldedInputs fields={folded} {...props} />}
    </>
  );
}

function FoldedInputs(props: InputsProps) {
  const [isOpen, setOpen] = useState(false);
  // A problem must never be out of sight.
  if (!isOpen && props.fields.some(({ name }) => props.problems?.[name])) setOpen(true);
  return (
    <details className="fold" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>More settings</summary>
      <InputGrid {...props} />
    </details>
  );
}

function InputGrid({ fields, typed, problems, onChange }: InputsProps) {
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
          {field.note && <Grid.Col className="hidden-if-empty">{field.note(typed)}</Grid.Col>}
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
  const { name, kind, label, hint, options, required, autoComplete, orText, except, accounts = [] } = field;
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
        <Group my={6} style={{ rowGap: 0 }}>
          {choices
            ?.filter((choice) => !except || choice.value !== typed[except])
            .map((choice) => (
              <Checkbox key={choice.value} {...choice} className="wrap" />
            ))}
        </Group>
      </Checkbox.Group>
    );
  }
  if (kind === 'radios') {
    return (
      <Radio.Group {...common} value={String(value)} onChange={set}>
        <Stack gap={4}>
          {choices?.map((choice) => (
            <Radio key={choice.value} {...choice} />
          ))}
        </Stack>
      </Radio.Group>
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
