import { Grid } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData } from '@tanstack/react-query';
import { useState } from 'react';
import { ulid } from 'ulid';
import { fillWithSamples } from '../../../src/hooks/builder/placeholders';
import { api, http, type Schemas } from '../api/client';
import { bodyFrom, typedFrom } from '../ui/fields';
import { Action } from '../ui/form';
import { Inputs } from '../ui/inputs';
import { Copyable, Loaded, Section, Warnings } from '../ui/layout';
import { AlertOutcome } from './alert-page';
import { BUILDER_FIELDS, draftOf } from './builder-fields';
import { useHook } from './settings';

const start = () => ({ side: 'buy', size: { kind: 'lots', value: 0.1 }, src: ulid().slice(-6).toLowerCase() });

export function Builder() {
  const { hook, here } = useHook();
  const [typed, setTyped] = useState(() => typedFrom(BUILDER_FIELDS, start()));
  const [settled] = useDebouncedValue(typed, 250);
  const body = draftOf(bodyFrom(BUILDER_FIELDS, settled).body);
  const built = api.useQuery(
    'post',
    '/v1/alert-messages',
    { body },
    { refetchInterval: false, placeholderData: keepPreviousData },
  );

  const dryRun = (
    <Action<{ message: string }, Schemas['Alert']>
      label="Dry run"
      needs="manage"
      button={{ variant: 'filled' }}
      fields={[{ name: 'message', label: 'Message', kind: 'lines', required: true }]}
      initial={{ message: hook.format === 'fillgate' ? built.data?.message : '' }}
      send={({ message }) => {
        const now = message.replace(/\{\{time(now)?\}\}/g, new Date().toISOString());
        return http.POST('/v1/hooks/{hook}/test', {
          ...here,
          body: { message: fillWithSamples(now, typed.mode === 'strategy') },
        });
      }}
      result={(alert) => <AlertOutcome alert={alert} />}
    >
      Shows what each account would do now, and trades nothing. Placeholders get samples: EURUSD for the ticker, 1 for a
      number.
    </Action>
  );
  return (
    <Grid>
      <Grid.Col span={{ base: 12, md: 6 }}>
        <Section
          title="What the alert does"
          hint="Any value can be a placeholder, such as {{plot_0}}. With no symbol, it trades the chart's."
        >
          <Inputs fields={BUILDER_FIELDS} typed={typed} onChange={(change) => setTyped({ ...typed, ...change })} />
        </Section>
      </Grid.Col>
      <Grid.Col span={{ base: 12, md: 6 }}>
        <Section title="Message" actions={dryRun}>
          {hook.format !== 'fillgate' && (
            <Warnings
              texts={[
                `This hook reads the ${hook.format} format, and the builder writes Fillgate's own. Paste your message into the dry run.`,
              ]}
            />
          )}
          <Loaded query={built}>
            {({ message, problems, warnings }) => (
              <>
                <Warnings texts={problems} color="red" />
                <Warnings texts={warnings} />
                {problems.length === 0 && <Copyable label="Paste into the alert's Message box" text={message} />}
              </>
            )}
          </Loaded>
        </Section>
      </Grid.Col>
    </Grid>
  );
}
