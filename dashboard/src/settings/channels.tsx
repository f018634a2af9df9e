import { Stack } from '@mantine/core';
import { api, at, http, type BodyOf, type Schemas } from '../api/client';
import { useSession } from '../api/session';
import { State } from '../ui/badges';
import type { Field, Typed } from '../ui/fields';
import { Action } from '../ui/form';
import { moment, words } from '../ui/format';
import { Copyable, Hint, Loaded, Section, Warnings } from '../ui/layout';
import { Rows } from '../ui/rows';

const TOPICS: Field<'topics'> = {
  name: 'topics',
  label: 'Tell of',
  kind: 'checks',
  required: true,
  options: Object.entries({
    fill: 'Fills',
    alert: 'Refused and failed alerts',
    request: 'Unknown outcomes',
    terminal: 'Terminals down and back',
    limit: 'Loss limits',
    kill_switch: 'The kill switch',
    approval: 'Approvals wanted',
  } satisfies Record<Schemas['Channel']['topics'][number], string>).map(([value, label]) => ({ value, label })),
};

const onlyFor = (wanted: string) => ({ required: true, when: ({ kind }: Typed) => kind === wanted });

export function Channels() {
  const path = { workspace: useSession().workspace.id };
  const channels = api.useQuery('get', '/v1/workspaces/{workspace}/channels', at(path));
  const add = (
    <Action<BodyOf<'create_channel'>, { secret?: string }>
      label="Add channel"
      needs="manage"
      button={{ variant: 'filled' }}
      fields={[
        { name: 'name', label: 'Name', required: true, half: true },
        { name: 'kind', label: 'Kind', required: true, half: true, options: ['telegram', 'email', 'webhook'] },
        {
          name: 'bot_token',
          label: 'Bot token',
          kind: 'password',
          hint: 'From BotFather. Write to the bot once, so that it may answer.',
          ...onlyFor('telegram'),
        },
        { name: 'chat_id', label: 'Chat id', ...onlyFor('telegram') },
        { name: 'to', label: 'E-mail address', kind: 'email', ...onlyFor('email') },
        { name: 'url', label: 'URL', ...onlyFor('webhook') },
        TOPICS,
      ]}
      initial={{ topics: ['alert', 'request', 'terminal', 'limit', 'kill_switch', 'approval'] }}
      send={(body) => http.POST('/v1/workspaces/{workspace}/channels', { ...at(path), body })}
      result={({ secret }) => (
        <Stack gap="sm">
          {secret && <Copyable label="Signing secret, shown this once" text={secret} />}
          <Hint>The channel is added. Send it a test.</Hint>
        </Stack>
      )}
    />
  );
  return (
    <Section title="Notifications" actions={add}>
      <Loaded query={channels}>
        {(rows) => (
          <Rows
            rows={rows}
            id={({ id }) => id}
            empty="Nobody is told of anything yet. Add Telegram, e-mail or a webhook."
            columns={{
              Channel: ({ name }) => name,
              To: ({ kind, to }) => `${kind}: ${to}`,
              'Tells of': ({ topics }) => topics.map(words).join(', '),
              'Last sent': ({ last_sent_at, last_error }) =>
                last_error ? (
                  <span>
                    <State of="failed" /> {last_error}
                  </span>
                ) : (
                  moment(last_sent_at)
                ),
            }}
            actions={(channel) => {
              const here = at({ ...path, channel: channel.id });
              return (
                <>
                  <Action
                    label="Send a test"
                    title={`Test ${channel.name}`}
                    needs="manage"
                    send={() => http.POST('/v1/workspaces/{workspace}/channels/{channel}/test', here)}
                    result={({ sent, message }) => <Warnings texts={[message]} color={sent ? 'teal' : 'red'} />}
                  />
                  <Action<BodyOf<'update_channel'>, unknown>
                    label="Edit"
                    title={`Edit ${channel.name}`}
                    verb="Save"
                    needs="manage"
                    fields={[TOPICS]}
                    initial={channel}
                    send={(body) => http.PATCH('/v1/workspaces/{workspace}/channels/{channel}', { ...here, body })}
                  />
                  <Action
                    label="Delete"
                    title={`Delete ${channel.name}`}
                    needs="manage"
                    color="red"
                    send={() => http.DELETE('/v1/workspaces/{workspace}/channels/{channel}', here)}
                  />
                </>
              );
            }}
          />
        )}
      </Loaded>
    </Section>
  );
}
