import { Code, Group, List, Stack, Text, Title } from '@mantine/core';
import { useNavigate, useParams } from 'react-router';
import { api, at, type BodyOf, http, type Schemas } from '../api/client';
import { once } from '../api/doubts';
import { useAccountName } from '../api/seat';
import { State } from '../ui/badges';
import { Action } from '../ui/form';
import { moment, words } from '../ui/format';
import { Hint, Loaded, Section, To } from '../ui/layout';
import { useHook } from './settings';

export function AlertPage() {
  const { hook } = useHook();
  const path = { hook: hook.id, alert: useParams().alert ?? '' };
  const query = api.useQuery('get', '/v1/hooks/{hook}/alerts/{alert}', at(path), { refetchInterval: 2000 });
  const nameOf = useAccountName();
  const navigate = useNavigate();
  const options = hook.targets.map(({ account }) => ({ value: account, label: nameOf(account) }));
  const resend = (
    <Action<BodyOf<'resend_alert'>, Schemas['ResentAlert']>
      label="Resend"
      needs="trade"
      fields={[{ name: 'accounts', label: 'To', kind: 'checks', options, required: true }]}
      send={(body) =>
        once(`resend ${path.alert}`, (header) =>
          http.POST('/v1/hooks/{hook}/alerts/{alert}/resend', { params: { path, header }, body }),
        )
      }
      onDone={({ id }) => navigate(`/hooks/${hook.id}/alerts/${id}`)}
    >
      The alert trades now, at the present price, on accounts where it did not go through.
    </Action>
  );
  return (
    <Loaded query={query}>
      {(alert) => (
        <Section title={`Alert of ${moment(alert.received_at)}`} actions={resend}>
          <Code block className="wrap">
            {alert.raw}
          </Code>
          <AlertOutcome alert={alert} />
        </Section>
      )}
    </Loaded>
  );
}

export function AlertOutcome({ alert }: { alert: Schemas['Alert'] }) {
  const nameOf = useAccountName();
  return (
    <Stack>
      <Group gap="xs">
        <State of={alert.state} />
        <Text size="sm" className="wrap">
          {alert.message}
        </Text>
      </Group>
      {alert.deliveries.map(({ id, account, state, reason, message, trace, requests }) => (
        <Stack key={id} gap={4}>
          <Group gap="xs">
            <Title order={3} className="wrap">
              {nameOf(account)}
            </Title>
            <State of={state} />
            {reason && <Hint>{words(reason)}</Hint>}
          </Group>
          <Text size="sm">{message}</Text>
          <List type="ordered" size="sm">
            {trace.map(({ text }, index) => (
              <List.Item key={index} className="wrap">
                {text}
              </List.Item>
            ))}
          </List>
          <Group fz="sm">
            {requests.map((request, index) => (
              <To key={request} path={`/requests/${account}/${request}`}>
                Request {index + 1}
              </To>
            ))}
          </Group>
        </Stack>
      ))}
    </Stack>
  );
}
