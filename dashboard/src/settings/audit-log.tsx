import { Text } from '@mantine/core';
import { api, type Schemas } from '../api/client';
import { useAccountName, useSession } from '../api/session';
import { summary } from '../requests/summary';
import { moment, words } from '../ui/format';
import { Loaded, Section, To } from '../ui/layout';
import { Rows, useCursor } from '../ui/rows';

export function AuditLog() {
  const { me, workspace } = useSession();
  const { query, pager } = useCursor();
  const log = api.useQuery('get', '/v1/audit', { params: { query: { ...query, workspace: workspace.id } } });
  const { data: members } = api.useQuery('get', '/v1/workspaces/{workspace}/members', {
    params: { path: { workspace: workspace.id } },
  });
  const { data: keys } = api.useQuery('get', '/v1/keys', { params: { query: { workspace: workspace.id } } });
  const nameOf = useAccountName();
  const who = ({ kind, id }: Schemas['Actor']) =>
    id === me.id
      ? 'you'
      : (members?.find(({ user }) => user === id)?.email ??
        `${words(kind)} ${keys?.find((key) => key.id === id)?.name ?? id}`);
  return (
    <Section title="Audit log">
      <Loaded query={log}>
        {({ items, next }) => (
          <>
            <Rows
              rows={items}
              id={({ id }) => id}
              empty="Nothing has been changed yet."
              columns={{
                Time: ({ created_at }) => moment(created_at),
                Who: ({ actor }) => who(actor),
                Did: ({ action }) => action,
                To: ({ subject }) => subject && <span className="wrap">{nameOf(subject)}</span>,
                Details: (entry) => <Details entry={entry} />,
              }}
            />
            {pager(next)}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Details({ entry: { subject, details } }: { entry: Schemas['AuditEntry'] }) {
  const { request, sent } = details as Partial<Schemas['RequestView']>;
  if (request && sent && subject) return <To path={`/requests/${subject}/${request}`}>{summary(sent)}</To>;
  const parts = Object.entries(details).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return (
    <Text size="xs" c="dimmed" className="wrap">
      {parts.join(', ')}
    </Text>
  );
}
