import { Code, Text, Timeline } from '@mantine/core';
import { useParams } from 'react-router';
import { api, at, type BodyOf, http, type Schemas } from '../api/client';
import { useFollowWorkspace } from '../api/session';
import { MoneyKind, State } from '../ui/badges';
import { Action } from '../ui/form';
import { moment, words } from '../ui/format';
import { Facts, Hint, Loaded, Page, Section, To } from '../ui/layout';
import { Rows } from '../ui/rows';
import { summary } from './summary';

type Request = Schemas['RequestView'];
const HOUR_MS = 3_600_000;

export function RequestPage() {
  const { account = '', request = '' } = useParams();
  const query = api.useQuery('get', '/v1/accounts/{account}/requests/{request}', at({ account, request }), {
    refetchInterval: 2000,
  });
  const { data: view } = api.useQuery('get', '/v1/accounts/{account}', at({ account }));
  useFollowWorkspace(view?.workspace);
  return (
    <Loaded query={query}>
      {(read) => (
        <Page
          title={summary(read.sent)}
          badges={
            <>
              <State of={read.state} />
              {view && <MoneyKind account={view} />}
            </>
          }
        >
          <Section title="Outcome">
            <Text>{read.message}</Text>
            <Facts
              facts={{
                Account: <To path={`/accounts/${account}`}>{view?.name ?? account}</To>,
                Source: read.source,
                By: `${words(read.actor.kind)} ${read.actor.id}`,
                'Request id': read.request,
              }}
            />
          </Section>
          {read.state === 'unknown' && <Settlement account={account} request={read} />}
          <Section title="Timeline">
            <Steps request={read} />
          </Section>
          <Section title="Sent, and the answer">
            <Code block className="wrap">
              {JSON.stringify({ sent: read.sent, result: read.result }, null, 2)}
            </Code>
          </Section>
        </Page>
      )}
    </Loaded>
  );
}

function Steps({ request: { created_at, handed_at, settled_at, state, settlement } }: { request: Request }) {
  const steps = [
    { title: 'Stored', at: created_at },
    { title: 'Handed to the terminal', at: handed_at },
    { title: `Settled as ${words(state)}${settlement ? ` (${settlement})` : ''}`, at: settled_at },
  ].flatMap(({ title, at }) => (at ? [{ title, at, afterMs: Date.parse(at) - Date.parse(created_at) }] : []));
  return (
    <Timeline active={steps.length} bulletSize={14} lineWidth={2}>
      {steps.map(({ title, at, afterMs }) => (
        <Timeline.Item key={title} title={title}>
          <Hint>
            {moment(at)}
            {afterMs > 0 && `, after ${afterMs} ms`}
          </Hint>
        </Timeline.Item>
      ))}
    </Timeline>
  );
}

function Settlement({
  account,
  request: { request, sent, created_at, candidates = [] },
}: {
  account: string;
  request: Request;
}) {
  const around = (ms: number) => new Date(Date.parse(created_at) + ms).toISOString();
  const query = { from: around(-HOUR_MS / 12), to: around(HOUR_MS), symbol: sent.symbol || undefined };
  const history = api.useQuery('get', '/v1/accounts/{account}/history/orders', {
    params: { path: { account }, query },
  });
  const { data: pending = [] } = api.useQuery('get', '/v1/accounts/{account}/orders', {
    params: { path: { account }, query: { symbol: query.symbol } },
  });
  const isCandidate = ({ ticket }: { ticket: Schemas['Int64'] }) => candidates.map(String).includes(String(ticket));
  const settle = (
    <Action<BodyOf<'settle_request'>, unknown>
      label="Settle by hand"
      verb="Settle"
      needs="manage"
      button={{ variant: 'filled' }}
      fields={[
        {
          name: 'outcome',
          label: 'Outcome',
          required: true,
          options: [{ value: '', label: 'Choose' }, 'executed', 'not_executed'],
        },
        { name: 'reason', label: 'How you know', required: true },
      ]}
      send={(body) =>
        http.POST('/v1/accounts/{account}/requests/{request}/settle', { ...at({ account, request }), body })
      }
    >
      This only records what happened: nothing is sent. After "not executed", its sender may well send it again.
    </Action>
  );
  return (
    <Section
      title="The broker's orders around that time"
      hint="Fillgate keeps looking by itself. A candidate fits the request, but has lost the tag that would prove it."
      actions={settle}
    >
      <Loaded query={history}>
        {(past) => (
          <Rows
            rows={[...past, ...pending.map((order) => ({ ...order, state: 'placed' }))].sort(
              (a, b) => Number(isCandidate(b)) - Number(isCandidate(a)),
            )}
            id={({ ticket }) => ticket}
            empty="The broker lists none. Its lists can lag: check in the terminal or with the broker before you settle."
            columns={{
              Ticket: ({ ticket }) => ticket,
              Fits: (order) => (isCandidate(order) ? <b>candidate</b> : 'no'),
              Order: ({ type, volume_initial, symbol }) => `${words(type ?? '')} ${volume_initial} ${symbol}`,
              State: ({ state }) => state,
              Comment: ({ comment }) => comment,
              Time: ({ time_setup_utc }) => moment(time_setup_utc),
            }}
          />
        )}
      </Loaded>
    </Section>
  );
}
