import { Code } from '@mantine/core';
import { api, at, type BodyOf, http, type Schemas } from '../api/client';
import { Action } from '../ui/form';
import { moment, words } from '../ui/format';
import { Loaded, Section } from '../ui/layout';
import { Rows } from '../ui/rows';

const HOUR_MS = 3_600_000;

/** For a request whose outcome is unknown: what the broker lists, and the way to record what a person finds. */
export function Settlement({
  account,
  request: { request, sent, created_at, candidates = [] },
}: {
  account: string;
  request: Schemas['RequestView'];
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
          options: [
            { value: '', label: 'Choose' },
            { value: 'executed', label: 'It executed' },
            { value: 'not_executed', label: 'It did not execute' },
          ],
        },
        { name: 'reason', label: 'How you know', required: true },
      ]}
      send={(body) =>
        http.POST('/v1/accounts/{account}/requests/{request}/settle', { ...at({ account, request }), body })
      }
    >
      This only records what happened: nothing is sent. If it did not execute, its sender may well send it again.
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
              State: ({ state }) => words(state ?? ''),
              Comment: ({ comment }) => comment && <Code>{comment}</Code>,
              Time: ({ time_setup_utc }) => moment(time_setup_utc),
            }}
          />
        )}
      </Loaded>
    </Section>
  );
}
