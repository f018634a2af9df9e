import { Grid, Stack } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData } from '@tanstack/react-query';
import { useState } from 'react';
import { ulid } from 'ulid';
import { fillWithSamples } from '../../../src/hooks/builder/placeholders';
import { api, http, type Schemas } from '../api/client';
import { bodyFrom } from '../ui/fields';
import { Action } from '../ui/form';
import { Inputs } from '../ui/inputs';
import { Copyable, Loaded, Section, Warnings } from '../ui/layout';
import { AlertOutcome } from './alert-page';
import { afterEdit, BUILDER_FIELDS, draftOf, firstTyped } from './builder-fields';
import { useHook } from './settings';

export function Builder() {
  const { hook, here } = useHook();
  const [typed, setTyped] = useState(() => firstTyped(ulid().slice(-6).toLowerCase()));
  const [settled] = useDebouncedValue(typed, 250);
  const { body, problems: unreadable } = bodyFrom(BUILDER_FIELDS, settled);
  const isReadable = Object.keys(unreadable).length === 0;
  const built = api.useQuery(
    'post',
    '/v1/alert-messages',
    { body: draftOf(body) },
    { enabled: isReadable, refetchInterval: false, placeholderData: keepPreviousData },
  );
  // The message for earlier choices stays in view while the new one is built, but cannot be copied or tried.
  const isCurrent = typed === settled && isReadable && !built.isPlaceholderData;

  const dryRun = (
    <Action<{ message: string }, Schemas['Alert']>
      label="Dry run"
      needs="manage"
      button={{ variant: 'filled' }}
      fields={[{ name: 'message', label: 'Message', kind: 'lines', required: true }]}
      initial={{ message: hook.format === 'fillgate' && isCurrent ? built.data?.message : '' }}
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
          <Inputs
            fields={BUILDER_FIELDS}
            typed={typed}
            problems={unreadable}
            onChange={(change) => setTyped(afterEdit(typed, change))}
          />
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
          {!isReadable && (
            <Warnings texts={['There is no message until the marked fields are corrected.']} color="red" />
          )}
          {isReadable && (
            <Loaded query={built}>
              {({ message, problems, warnings }) => (
                <Stack gap="sm" inert={!isCurrent} opacity={isCurrent ? 1 : 0.4}>
                  <Warnings texts={problems} color="red" />
                  <Warnings texts={warnings} />
                  {problems.length === 0 && <Copyable label="Paste into the alert's Message box" text={message} />}
                </Stack>
              )}
            </Loaded>
          )}
        </Section>
      </Grid.Col>
    </Grid>
  );
}
