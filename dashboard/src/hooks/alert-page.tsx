import { Alert, Code, Group, Text } from '@mantine/core';
import { Fragment } from 'react';
import { useLocation, useNavigate, useParams } from 'react-router';
import { api, at, type BodyOf, http, type Schemas } from '../api/client';
import { once } from '../api/doubts';
import { useAccountName } from '../api/session';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Loaded, Section, To } from '../ui/layout';
import { Sentence } from '../ui/sentence';
import { AlertOutcome } from './alert-outcome';
import { useHook } from './context';
import { Asked } from './labels';

export function AlertPage() {
  const { hook } = useHook();
  const path = { hook: hook.id, alert: useParams().alert ?? '' };
  const query = api.useQuery('get', '/v1/hooks/{hook}/alerts/{alert}', at(path), { refetchInterval: 2000 });
  // The filter and the page of the log that led here.
  const { search = '' } = (useLocation().state ?? {}) as { search?: string };
  return (
    <>
      <Group fz="sm">
        <To path={`/hooks/${hook.id}/alerts${search}`}>Back to the log</To>
      </Group>
      <Loaded query={query}>
        {(alert) => (
          <Fragment key={alert.id}>
            <Section title={`Alert of ${moment(alert.received_at)}`} actions={<Resend alert={alert} />}>
              <Text size="lg">
                <Asked alert={alert} />
              </Text>
              <ResendMarks alert={alert} />
              <AlertOutcome alert={alert} />
            </Section>
            <Section title="The message as it came">
              <Code block className="wrap">
                {alert.raw}
              </Code>
            </Section>
          </Fragment>
        )}
      </Loaded>
    </>
  );
}

function ResendMarks({ alert: { source, original, resends } }: { alert: Schemas['Alert'] }) {
  const again = new Intl.ListFormat('en-GB').format(resends.map(({ id }) => id).toReversed());
  const marks = [
    source === 'resend' && original && `This is a resend of ${original}.`,
    again && `It was sent again as ${again}.`,
  ];
  if (!marks.some(Boolean)) return null;
  return (
    <Alert color="blue" role="note">
      <Sentence text={marks.filter(Boolean).join(' ')} />
    </Alert>
  );
}

/** The outcomes in which nothing was traded. */
const RESENDABLE = ['refused', 'failed', 'nothing_to_do'];

function Resend({ alert }: { alert: Schemas['Alert'] }) {
  const { hook } = useHook();
  const nameOf = useAccountName();
  const navigate = useNavigate();
  const path = { hook: alert.hook, alert: alert.id };
  const options = alert.deliveries
    .filter(({ state, account }) => RESENDABLE.includes(state) && hook.targets.some((each) => each.account === account))
    .map(({ account }) => ({ value: account, label: nameOf(account) }));
  if (alert.state !== 'accepted' || hook.status === 'deleted' || options.length === 0) return null;
  return (
    <Action<BodyOf<'resend_alert'>, Schemas['ResentAlert']>
      label="Resend"
      needs="trade"
      fields={[{ name: 'accounts', label: 'To', kind: 'checks', options, required: true }]}
      send={(body) =>
        once(`resend ${alert.id}`, (header) =>
          http.POST('/v1/hooks/{hook}/alerts/{alert}/resend', { params: { path, header }, body }),
        )
      }
      onDone={({ id }) => navigate(`/hooks/${alert.hook}/alerts/${id}`)}
    >
      The alert trades now, at the present price however far that has moved, on the accounts that you tick. Those on
      which it traded are not offered, and one on which an earlier resend traded is refused.
    </Action>
  );
}
