import { Badge, Stack, Text } from '@mantine/core';
import { api, at, http, type BodyOf, type Schemas } from '../api/client';
import { useSession } from '../api/session';
import { zonesWith, type Field, type Typed } from '../ui/fields';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Copyable, Hint, Loaded, Section, Warnings } from '../ui/layout';
import { Rows } from '../ui/rows';
import { Sentence } from '../ui/sentence';

type Channel = Schemas['Channel'];

const KINDS: Record<Channel['kind'], string> = { telegram: 'Telegram', email: 'E-mail', webhook: 'Webhook' };

const TOPICS: Record<Channel['topics'][number], string> = {
  fill: 'Fills',
  alert: 'Triggers, failed alerts and stops',
  request: 'Unknown outcomes',
  terminal: 'Terminals down and back',
  limit: 'Loss limits',
  kill_switch: 'Kill switch',
  approval: 'Approvals',
};

const optionsOf = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

const NAME: Field<'name'> = { name: 'name', label: 'Name', required: true };
const SENDS: Field<'topics'> = { name: 'topics', label: 'Send me', kind: 'checks', options: optionsOf(TOPICS) };

const VIEWER_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;
const USUAL_SUMMARY = { time: '22:00', time_zone: VIEWER_ZONE };

/** The form has a switch where the call has null. */
type WithSwitch<Body> = Body & { summarize?: boolean };

const OF_SUMMARY = { required: true, half: true, group: 'summary', when: ({ summarize }: Typed) => summarize === true };

const summaryFields = (zone: string): Field<'summarize' | 'daily_summary.time' | 'daily_summary.time_zone'>[] => [
  {
    name: 'summarize',
    label: 'Daily summary',
    kind: 'switch',
    group: 'summary',
    hint: "The day's result by account and strategy, and what is still open.",
  },
  { name: 'daily_summary.time', label: 'At', hint: 'When your day ends, such as 22:00.', ...OF_SUMMARY },
  {
    name: 'daily_summary.time_zone',
    label: 'Time zone',
    hint: 'Summer time is followed.',
    options: zonesWith(zone),
    ...OF_SUMMARY,
  },
];

function describeSends({ topics, daily_summary: summary }: Channel): string {
  if (!summary) return describeTopics(topics);
  const daily = `summary each day at ${summary.time} (${summary.time_zone.replaceAll('_', ' ')})`;
  return topics.length === 0 ? `A ${daily}` : `${describeTopics(topics)}, and a ${daily}`;
}

function describeTopics(topics: Channel['topics']): string {
  const missing = Object.keys(TOPICS).filter((topic) => !topics.some((chosen) => chosen === topic));
  if (topics.length === 0) return 'Nothing';
  if (missing.length === 0) return 'Everything';
  return missing.join() === 'fill' ? 'Everything but fills' : topics.map((topic) => TOPICS[topic]).join(', ');
}

function Status({ channel: { last_sent_at, last_error } }: { channel: Channel }) {
  if (!last_error && !last_sent_at) return <Badge color="gray">Not tried yet</Badge>;
  return (
    <div>
      <Badge color={last_error ? 'red' : 'teal'}>{last_error ? 'Failing' : 'Working'}</Badge>
      <Text size="xs" c="dimmed" mt={2}>
        {last_error ? <Sentence text={last_error} /> : `Last sent ${moment(last_sent_at)}`}
      </Text>
    </div>
  );
}

const onlyFor = (wanted: string) => ({ required: true, when: ({ kind }: Typed) => kind === wanted });

export function Channels() {
  const path = { workspace: useSession().workspace.id };
  const channels = api.useQuery('get', '/v1/workspaces/{workspace}/channels', at(path));
  const add = (
    <Action<WithSwitch<BodyOf<'create_channel'>>, { secret?: string }>
      label="Add channel"
      needs="manage"
      button={{ variant: 'filled' }}
      fields={[
        { ...NAME, half: true },
        { name: 'kind', label: 'Send by', required: true, half: true, options: optionsOf(KINDS) },
        {
          name: 'bot_token',
          label: 'Bot token',
          kind: 'password',
          hint: 'From BotFather. Write to the bot once, so that it may answer.',
          ...onlyFor('telegram'),
        },
        {
          name: 'chat_id',
          label: 'Chat id',
          hint: 'A number, or a channel such as @mysignals.',
          ...onlyFor('telegram'),
        },
        { name: 'to', label: 'E-mail address', kind: 'email', ...onlyFor('email') },
        { name: 'url', label: 'URL', ...onlyFor('webhook') },
        { ...SENDS, empty: [] },
        ...summaryFields(VIEWER_ZONE),
      ]}
      initial={{
        topics: ['alert', 'request', 'terminal', 'limit', 'kill_switch', 'approval'],
        daily_summary: USUAL_SUMMARY,
      }}
      send={({ summarize, ...body }) =>
        http.POST('/v1/workspaces/{workspace}/channels', {
          ...at(path),
          body: { ...body, daily_summary: summarize ? body.daily_summary : undefined },
        })
      }
      result={({ secret }) => (
        <Stack gap="sm">
          {secret && <Copyable label="Signing secret, shown this once" text={secret} />}
          <Hint>The channel is added. Send it a test.</Hint>
        </Stack>
      )}
    />
  );
  return (
    <Section
      title="Notifications"
      hint="Where Fillgate tells you what happened while you were not looking."
      actions={add}
    >
      <Loaded query={channels}>
        {(rows) => (
          <Rows
            rows={rows}
            id={({ id }) => id}
            empty="Nobody is told of anything yet. Add Telegram, e-mail or a webhook."
            columns={{
              Channel: ({ name }) => name,
              To: ({ kind, to }) => `${KINDS[kind]}: ${to}`,
              Sends: describeSends,
              Status: (channel) => <Status channel={channel} />,
            }}
            actions={(channel) => {
              const here = at({ ...path, channel: channel.id });
              const summary = channel.daily_summary ?? USUAL_SUMMARY;
              return (
                <>
                  <Action
                    label="Send a test"
                    title={`Test ${channel.name}`}
                    needs="manage"
                    send={() => http.POST('/v1/workspaces/{workspace}/channels/{channel}/test', here)}
                    result={({ sent, message }) => <Warnings texts={[message]} color={sent ? 'teal' : 'red'} />}
                  >
                    One message is sent now.
                  </Action>
                  <Action<WithSwitch<BodyOf<'update_channel'>>, unknown>
                    label="Edit"
                    title={`Edit ${channel.name}`}
                    verb="Save"
                    needs="manage"
                    onlyChanges
                    fields={[
                      NAME,
                      { ...SENDS, empty: [], hint: 'With none ticked, the channel is told no notices.' },
                      ...summaryFields(summary.time_zone),
                    ]}
                    initial={{ ...channel, summarize: channel.daily_summary !== null, daily_summary: summary }}
                    send={({ summarize, ...body }) =>
                      http.PATCH('/v1/workspaces/{workspace}/channels/{channel}', {
                        ...here,
                        body: summarize === false ? { ...body, daily_summary: null } : body,
                      })
                    }
                  />
                  <Action
                    label="Delete"
                    title={`Delete ${channel.name}`}
                    needs="manage"
                    color="red"
                    send={() => http.DELETE('/v1/workspaces/{workspace}/channels/{channel}', here)}
                  >
                    Messages that it has yet to get are dropped.
                  </Action>
                </>
              );
            }}
          />
        )}
      </Loaded>
    </Section>
  );
}
