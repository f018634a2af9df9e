import { Badge, Group, NativeSelect, SimpleGrid, Stack, Text } from '@mantine/core';
import { api, at, type Schemas } from '../api/client';
import { useNames } from '../api/names';
import type { operations } from '../api/schema';
import { useSession, useWorkspaceQuery } from '../api/session';
import { moment } from '../ui/format';
import { Hint, Loaded, Section, To } from '../ui/layout';
import { useCursor, useFilter } from '../ui/rows';
import './settings.css';

type Entry = Schemas['AuditEntry'];
type Topic = NonNullable<NonNullable<operations['list_audit_entries']['parameters']['query']>['topic']>;

const TOPICS: Record<Topic, string> = {
  trades: 'Trades',
  accounts: 'Accounts and limits',
  hooks: 'Hooks',
  access: 'Members, keys and apps',
  copiers: 'Copiers',
  sign_ins: 'Sign-ins and passwords',
  notifications: 'Notifications',
  gateway: 'Hosts and operators',
  competitions: 'Competitions',
};

/** The topics that each log has no entries of. */
const LACKS: Record<'workspace' | 'gateway', Topic[]> = { workspace: ['gateway', 'competitions'], gateway: ['trades'] };

const OUTCOMES: Record<Entry['outcome'], { label: string; color: string }> = {
  done: { label: 'Done', color: 'teal' },
  partial: { label: 'In part', color: 'yellow' },
  pending: { label: 'Waiting', color: 'yellow' },
  unknown: { label: 'Unknown', color: 'yellow' },
  refused: { label: 'Refused', color: 'red' },
  failed: { label: 'Failed', color: 'red' },
};

export function AuditLog() {
  const { me, workspace } = useSession();
  const { query: page, pager } = useCursor();
  const [asked, setLog] = useFilter('log');
  const [askedTopic, setTopic] = useFilter('topic');
  const [actor, setActor] = useFilter('actor');
  const log = asked === 'gateway' && me.operator ? 'gateway' : 'workspace';
  const topics = (Object.keys(TOPICS) as Topic[]).filter((each) => !LACKS[log].includes(each));
  const topic = topics.find((each) => each === askedTopic);
  const query = { ...page, topic, actor: actor || undefined };
  const ofWorkspace = api.useQuery(
    'get',
    '/v1/audit',
    { params: { query: { ...query, workspace: workspace.id } } },
    { enabled: log === 'workspace' },
  );
  const ofGateway = api.useQuery('get', '/v1/admin/audit', { params: { query } }, { enabled: log === 'gateway' });

  return (
    <Section title="Audit log">
      <SimpleGrid cols={{ base: 1, sm: 3 }} spacing="sm">
        <NativeSelect
          label="About"
          value={topic ?? ''}
          data={[{ value: '', label: 'Everything' }, ...topics.map((value) => ({ value, label: TOPICS[value] }))]}
          onChange={({ target }) => setTopic(target.value)}
        />
        <ActorChoice actor={actor} onChange={setActor} />
        {me.operator && (
          <NativeSelect
            label="In"
            value={log}
            data={[
              { value: 'workspace', label: 'This workspace' },
              { value: 'gateway', label: 'The whole gateway, without trades' },
            ]}
            onChange={({ target }) => setLog(target.value)}
          />
        )}
      </SimpleGrid>
      <Loaded<{ items: Entry[]; next: string | null }> query={log === 'gateway' ? ofGateway : ofWorkspace}>
        {({ items, next }) => (
          <>
            {items.length === 0 ? (
              <Hint>{topic || actor ? 'Nothing on record matches.' : 'Nothing is on record yet.'}</Hint>
            ) : (
              <ol className="audit-log">
                {items.map((entry) => (
                  <Line key={entry.id} entry={entry} />
                ))}
              </ol>
            )}
            {pager(next)}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function ActorChoice({ actor, onChange }: { actor: string; onChange: (id: string) => void }) {
  const here = at({ workspace: useSession().workspace.id });
  const once = { refetchInterval: false } as const;
  const { data: members = [] } = api.useQuery('get', '/v1/workspaces/{workspace}/members', here, once);
  const { data: apps = [] } = api.useQuery('get', '/v1/workspaces/{workspace}/connections', here, once);
  const { data: keys = [] } = api.useQuery('get', '/v1/keys', useWorkspaceQuery(), once);
  const { data: hooks = [] } = api.useQuery('get', '/v1/hooks', useWorkspaceQuery(), once);
  const name = useNames([actor]).get(actor)?.name;
  const groups = [
    { group: 'People', items: members.map(({ user, email }) => ({ value: user, label: email })) },
    { group: 'Apps', items: apps.map(({ id, app }) => ({ value: id, label: app })) },
    { group: 'Keys', items: keys.map(({ id, name: label }) => ({ value: id, label })) },
    { group: 'Hooks', items: hooks.map(({ id, name: label }) => ({ value: id, label })) },
  ].filter(({ items }) => items.length > 0);
  // A link can name someone who is no longer listed.
  const isListed = actor === '' || groups.some(({ items }) => items.some(({ value }) => value === actor));
  const unlisted = isListed ? [] : [{ value: actor, label: name ?? 'Someone else' }];
  return (
    <NativeSelect
      label="By"
      value={actor}
      data={[{ value: '', label: 'Anyone' }, ...unlisted, ...groups]}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}

function Line({ entry }: { entry: Entry }) {
  const { label, color } = OUTCOMES[entry.outcome];
  return (
    <li>
      <Text component="time" dateTime={entry.created_at} size="sm" c="dimmed">
        {moment(entry.created_at)}
      </Text>
      {/* Not a Sentence: the gateway has worded these for a person, and they hold users' own names and reasons. */}
      <Stack gap={2} className="wrap">
        <Text size="sm">
          {entry.summary} <RecordLink entry={entry} />
        </Text>
        {entry.note && <Hint>{entry.note}</Hint>}
      </Stack>
      <Group justify="flex-end" align="flex-start">
        <Badge color={color}>{label}</Badge>
      </Group>
    </li>
  );
}

function RecordLink({ entry: { subject, details } }: { entry: Entry }) {
  const { request, alert } = details;
  if (!subject) return null;
  if (typeof request === 'string') return <To path={`/requests/${subject}/${request}`}>See the request</To>;
  return typeof alert === 'string' && <To path={`/hooks/${subject}/alerts/${alert}`}>See the alert</To>;
}
