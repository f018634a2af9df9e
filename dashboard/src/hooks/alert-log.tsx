import { Group, NativeSelect } from '@mantine/core';
import { useState } from 'react';
import { api, type Schemas } from '../api/client';
import { State } from '../ui/badges';
import { moment, words } from '../ui/format';
import { Hint, Loaded, Section, To } from '../ui/layout';
import { Rows, useCursor } from '../ui/rows';
import { useHook } from './settings';

const STATES = ['accepted', 'refused', 'paused', 'test'] as const;

export function AlertLog() {
  const [state, setState] = useState<Schemas['Alert']['state']>();
  const filter = (
    <NativeSelect
      aria-label="State"
      size="xs"
      data={['all', ...STATES]}
      onChange={({ target }) => setState(STATES[target.selectedIndex - 1])}
    />
  );
  return (
    <Section title="Alerts" actions={filter}>
      <Alerts key={state} state={state} />
    </Section>
  );
}

function Alerts({ state }: { state: Schemas['Alert']['state'] | undefined }) {
  const { path } = useHook();
  const { query, pager } = useCursor();
  const log = api.useQuery(
    'get',
    '/v1/hooks/{hook}/alerts',
    { params: { path, query: { ...query, state } } },
    { refetchInterval: 2000 },
  );
  return (
    <Loaded query={log}>
      {({ items, next, dropped }) => (
        <>
          {dropped.last_at && (
            <Hint>
              Alerts that traded nothing and were not kept, because too many came: {dropped.count}, the last at{' '}
              {moment(dropped.last_at)}.
            </Hint>
          )}
          <Rows
            rows={items}
            id={({ id }) => id}
            empty="None yet. Give the hook's URL and a message from the builder to a TradingView alert."
            columns={{
              Received: ({ id, received_at }) => <To path={id}>{moment(received_at)}</To>,
              Alert: ({ action, symbol, tag }) =>
                [action && words(action), symbol, tag && `(${tag})`].filter(Boolean).join(' '),
              State: (alert) => <State of={alert.state} />,
              Outcome: ({ message, outcomes }) =>
                message ?? (
                  <div>
                    {outcomes.map((outcome) => (
                      <Group key={`${outcome.state} ${outcome.reason ?? ''}`} gap={6}>
                        <State of={outcome.state} /> {words(outcome.reason ?? '')}{' '}
                        {outcome.count > 1 && `× ${outcome.count}`}
                      </Group>
                    ))}
                  </div>
                ),
            }}
          />
          {pager(next)}
        </>
      )}
    </Loaded>
  );
}
