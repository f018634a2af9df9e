import { Button, CloseButton, Group, Input, Stack, TextInput } from '@mantine/core';
import { MAX_RUNGS } from '../../../../src/trading/levels';
import { AS_TYPED, errorOf, useEditing, ValueAndUnit } from './controls';
import { OPTIONS, type Rung, withRungAdded } from './draft';

/** The ladder of partial profits. */
export function Rungs() {
  const { draft, problems, edit } = useEditing();
  const { rungs } = draft;
  return (
    <Stack gap="xs">
      {rungs.length > 0 && (
        <Stack component="ol" aria-label="Partial profits" gap="xs" m={0} p={0}>
          {rungs.map((rung, index) => (
            <RungRow key={index} rung={rung} index={index} />
          ))}
        </Stack>
      )}
      {problems.rungs && <Input.Error role="alert">{errorOf(problems.rungs)}</Input.Error>}
      <Group>
        <Button
          variant="default"
          disabled={rungs.length >= MAX_RUNGS}
          onClick={({ detail }) => detail <= 1 && edit(withRungAdded(draft))}
        >
          Add a partial profit
        </Button>
      </Group>
    </Stack>
  );
}

function RungRow({ rung, index }: { rung: Rung; index: number }) {
  const { draft, problems, edit } = useEditing();
  const name = `Partial profit ${index + 1}`;
  const change = (part: Partial<Rung>) => edit({ rungs: draft.rungs.with(index, { ...rung, ...part }) });
  return (
    <li className="rung">
      <ValueAndUnit
        label={name}
        value={rung.value}
        unit={rung.unit}
        units={OPTIONS.tpUnit}
        problem={problems[`rungs.${index}.value`]}
        onValue={(value) => change({ value })}
        onUnit={(unit) => change({ unit })}
      />
      <TextInput
        {...AS_TYPED}
        label="Closes %"
        aria-label={`${name} closes, in percent`}
        value={rung.part}
        error={errorOf(problems[`rungs.${index}.part`])}
        onChange={({ target }) => change({ part: target.value })}
      />
      <CloseButton
        aria-label={`Remove partial profit ${index + 1}`}
        // The second tap of a double tap would land on the next rung, which has moved up.
        onClick={({ detail }) => detail <= 1 && edit({ rungs: draft.rungs.toSpliced(index, 1) })}
      />
    </li>
  );
}
