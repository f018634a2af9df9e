import { Stack, Text } from '@mantine/core';
import { api, at, type BodyOf, http, type Schemas } from '../api/client';
import { State } from '../ui/badges';
import type { Field } from '../ui/fields';
import { Action } from '../ui/form';
import { Loaded, Section } from '../ui/layout';
import { Rows } from '../ui/rows';

const PLACE: Field<'location' | 'capacity'>[] = [
  { name: 'location', label: 'Location', half: true },
  { name: 'capacity', label: 'Most terminals', kind: 'number', half: true },
];

export function Hosts() {
  const hosts = api.useQuery('get', '/v1/hosts');
  const add = (
    <Action<BodyOf<'add_host'>, unknown>
      label="Add host"
      needs={undefined}
      button={{ variant: 'filled' }}
      fields={[
        { name: 'name', label: 'Name', required: true },
        {
          name: 'pairing',
          label: 'Pairing string',
          kind: 'password',
          required: true,
          hint: 'Printed by fillgate host, on the machine with the terminals.',
        },
        ...PLACE,
      ]}
      send={(body) => http.POST('/v1/hosts', { body })}
    />
  );
  return (
    <Section title="Hosts" hint="The machines that run terminals. All workspaces share them." actions={add}>
      <Loaded query={hosts}>
        {(rows) => (
          <Rows
            rows={rows}
            id={({ id }) => id}
            empty="None. Run fillgate host where the terminals are, and add it here."
            columns={{
              Host: ({ name }) => name,
              Status: ({ reachable, draining }) => (
                <State of={!reachable ? 'unreachable' : draining ? 'draining' : 'reachable'} />
              ),
              Runs: ({ drivers, problem }) => problem ?? drivers.join(', '),
              Location: ({ location }) => location,
              Connected: ({ accounts }) => `${accounts.connected} of ${accounts.mt5 + accounts.paper}`,
              Version: ({ version }) => version,
            }}
            actions={(host) => <Controls host={host} />}
          />
        )}
      </Loaded>
    </Section>
  );
}

function Controls({ host }: { host: Schemas['Host'] }) {
  const here = at({ host: host.id });
  return (
    <>
      <Action
        label="Check"
        title={`Check ${host.name}`}
        needs={undefined}
        send={() => http.GET('/v1/hosts/{host}/checkup', here)}
        result={({ checks }) => (
          <Stack gap="xs">
            {checks.map(({ name, outcome, detail, fix }) => (
              <Text key={name} component="div" size="sm">
                <State of={outcome} /> {name}: {detail} {fix}
              </Text>
            ))}
          </Stack>
        )}
      />
      <Action<BodyOf<'change_host'>, unknown>
        label="Edit"
        title={`Edit ${host.name}`}
        verb="Save"
        needs={undefined}
        fields={[...PLACE, { name: 'draining', label: 'Draining: it takes no new accounts', kind: 'switch' }]}
        initial={host}
        send={(body) => http.PATCH('/v1/hosts/{host}', { ...here, body: { capacity: 'unlimited', ...body } })}
      />
      <Action
        label="Remove"
        title={`Remove ${host.name}`}
        needs={undefined}
        color="red"
        send={() => http.DELETE('/v1/hosts/{host}', here)}
      >
        Only a host without accounts can be removed.
      </Action>
    </>
  );
}
