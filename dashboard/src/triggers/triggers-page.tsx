import { Badge, Stack } from '@mantine/core';
import { useAccount } from '../account/context';
import { api, at, http, type Schemas } from '../api/client';
import { once } from '../api/doubts';
import { StateBadge } from '../instructions/account-outcomes';
import { toneOf } from '../ui/badges';
import type { Fields } from '../ui/fields';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Hint, Loaded, Section, To } from '../ui/layout';
import { Rows, useCursor } from '../ui/rows';
import { Named, Sentence } from '../ui/sentence';
import { type TriggerForm, triggerFields, triggerFrom } from './trigger-form';

type Trigger = Schemas['Trigger'];

/** As many as can wait on an account. */
const ALL_WAITING = 500;

/** The state whose colour it takes, for a trigger that has given no instruction. */
const TONES: Partial<Record<Trigger['state'], string>> = { firing: 'running', fired: 'done', missed: 'failed' };

export function TriggersPage() {
  return (
    <>
      <Waiting />
      <Ended />
    </>
  );
}

function Waiting() {
  const { path, named } = useAccount();
  const query = { state: 'waiting', limit: ALL_WAITING } as const;
  const waiting = api.useQuery('get', '/v1/accounts/{account}/triggers', { params: { path, query } });
  const create = (form: TriggerForm) =>
    once(`${path.account} trigger`, (header) =>
      http.POST('/v1/accounts/{account}/triggers', { params: { path, header }, body: triggerFrom(form) }),
    );
  return (
    <Section
      title="Waiting triggers"
      hint="A trigger acts once, at a price, a time or an open profit. It works while Fillgate runs, and is not at the broker."
      actions={
        <Action<TriggerForm, Trigger>
          label="Add trigger"
          title={`Add a trigger on ${named}`}
          needs="trade"
          fields={triggerFields(path.account) as Fields<TriggerForm>}
          send={create}
          footer={({ then }) =>
            then?.action !== 'notify' &&
            then?.action !== 'open' && <Hint>This covers hand trades and the trades of hooks and apps too.</Hint>
          }
        />
      }
    >
      <Loaded query={waiting}>
        {({ items }) => (
          <Rows
            rows={items}
            id={({ id }) => id}
            empty="None. Add one here, or ask your AI app: “close everything on Friday at 21:00”."
            columns={{
              Trigger: (trigger) => <Summary trigger={trigger} />,
              'Made by': ({ actor }) => <Named id={actor.id} />,
              Expires: ({ expires_at }) => moment(expires_at),
            }}
            actions={({ id: trigger, summary }) => (
              <Action
                label="Cancel"
                title="Cancel this trigger"
                verb="Cancel trigger"
                needs="trade"
                color="red"
                send={() => http.DELETE('/v1/accounts/{account}/triggers/{trigger}', at({ ...path, trigger }))}
              >
                <Hint>
                  <Sentence text={summary} />
                </Hint>
              </Action>
            )}
          />
        )}
      </Loaded>
    </Section>
  );
}

function Ended() {
  const { path } = useAccount();
  const cursor = useCursor();
  const query = { state: 'ended', ...cursor.query } as const;
  const ended = api.useQuery('get', '/v1/accounts/{account}/triggers', { params: { path, query } });
  return (
    <Section title="Ended triggers">
      <Loaded query={ended}>
        {({ items, next }) => (
          <>
            <Rows
              rows={items}
              id={({ id }) => id}
              empty="None lately."
              columns={{
                Trigger: (trigger) => <Summary trigger={trigger} />,
                Outcome: (trigger) => <Outcome trigger={trigger} />,
                'Made by': ({ actor }) => <Named id={actor.id} />,
                Ended: ({ ended_at }) => moment(ended_at),
              }}
            />
            {cursor.pager(next)}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Summary({ trigger: { summary, group, note } }: { trigger: Trigger }) {
  return (
    <div className="wrap prose">
      <Sentence text={summary} />
      {group && <Hint>Group: {group}</Hint>}
      {note && <Hint>Note: {note}</Hint>}
    </div>
  );
}

function Outcome({ trigger: { state, outcome, message, instruction } }: { trigger: Trigger }) {
  return (
    <Stack gap={4} align="flex-start" className="wrap prose">
      {outcome ? <StateBadge state={outcome.state} /> : <Badge color={toneOf(TONES[state] ?? '')}>{state}</Badge>}
      <span>
        <Sentence text={message} />
      </span>
      {instruction && <To path={`/instructions/${instruction}`}>Details</To>}
    </Stack>
  );
}
