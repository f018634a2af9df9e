import { Code, Group, List, Stack, Text, Title } from '@mantine/core';
import { useNavigate, useParams } from 'react-router';
import { api, at, type BodyOf, http, type Schemas } from '../api/client';
import { once } from '../api/doubts';
import { useAccountName } from '../api/session';
import { State } from '../ui/badges';
import { Action } from '../ui/form';
import { moment, words } from '../ui/format';
import { Hint, Loaded, Section, To } from '../ui/layout';
import { useHook } from './settings';

export function AlertPage() {
  const { hook } = useHook();
  const path = { hook: hook.id, alert: useParams().alert ?? '' };
  const query = api.useQuery('get', '/v1/hooks/{hook}/alerts/{alert}', at(path), { refetchInterval: 2000 });
  return (
    <Loaded query={query}>
      {(alert) => (
        <Section title={`Alert of ${moment(alert.received_at)}`} actions={<Resend alert={alert} />}>
          <Code block className="wrap">
            {alert.raw}
          </Code>
          <AlertOutcome alert={alert} />
        </Section>
      )}
    </Loaded>
  );
}

/** The outcomes in which nothing was traded. */
const RESENDABLE = ['refused', 'failed', 'nothing_to_do'];

function Resend({ alert }: { alert: Schemas['Alert'] }) {
  const nameOf = useAccountName();
  const navigate = useNavigate();
  const path = { hook: alert.hook, alert: alert.id };
  const options = alert.deliveries
    .filter(({ state }) => RESENDABLE.includes(state))
    .map(({ account }) => ({ value: account, label: nameOf(account) }));
  if (alert.state !== 'accepted' || options.length === 0) return null;
  const withNames = (error: unknown): never => {
    if (error instanceof Error) error.message = error.message.replace(/\bacc_\w+/g, nameOf);
    throw error;
  };
  return (
    <Action<BodyOf<'resend_alert'>, Schemas['ResentAlert']>
      label="Resend"
      needs="trade"
      fields={[{ name: 'accounts', label: 'To', kind: 'checks', options, required: true }]}
      send={(body) =>
        once(`resend ${alert.id}`, (header) =>
          http.POST('/v1/hooks/{hook}/alerts/{alert}/resend', { params: { path, header }, body }),
        ).catch(withNames)
      }
      onDone={({ id }) => navigate(`/hooks/${alert.hook}/alerts/${id}`)}
    >
      The alert trades now, at the present price, on the accounts that you tick. Those on which it traded are not
      offered, and one on which an earlier resend traded is refused.
    </Action>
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
