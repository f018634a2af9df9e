import { NativeSelect } from '@mantine/core';
import { useState } from 'react';
import { api, type Schemas } from '../api/client';
import { useAccountName, useAccounts, useWorkspaceQuery } from '../api/session';
import { State } from '../ui/badges';
import { moment } from '../ui/format';
import { Hint, Loaded, Page, Section, To } from '../ui/layout';
import { Rows, useCursor } from '../ui/rows';
import { RequestTitle } from './request-title';

export function RequestsPage() {
  const accounts = useAccounts();
  const unresolved = api.useQuery('get', '/v1/requests/unresolved', useWorkspaceQuery());
  const [chosen, setChosen] = useState<string>();
  const account = chosen ?? accounts.data?.[0]?.id;
  const picker = account && (
    <NativeSelect
      aria-label="Account"
      size="xs"
      maw={260}
      value={account}
      data={accounts.data?.map(({ id, name }) => ({ value: id, label: name }))}
      onChange={({ target }) => setChosen(target.value)}
    />
  );
  return (
    <Page title="Requests">
      <Section title="Unresolved">
        <Loaded query={unresolved}>
          {(rows) => <Requests rows={rows} empty="Every request has a known outcome." />}
        </Loaded>
      </Section>
      <Section title="All requests" actions={picker}>
        <Loaded query={accounts}>
          {() =>
            account ? <Log key={account} account={account} /> : <Hint>Add an account first, on the overview.</Hint>
          }
        </Loaded>
      </Section>
    </Page>
  );
}

function Log({ account }: { account: string }) {
  const { query, pager } = useCursor();
  const log = api.useQuery('get', '/v1/accounts/{account}/requests', { params: { path: { account }, query } });
  return (
    <Loaded query={log}>
      {({ items, next }) => (
        <>
          <Requests
            rows={items.map((item) => ({ ...item, account }))}
            empty="None yet. Every trade from an AI app, an alert, a program or this dashboard shows here."
          />
          {pager(next)}
        </>
      )}
    </Loaded>
  );
}

export function Requests({ rows, empty }: { rows: Schemas['AccountRequest'][]; empty: string }) {
  const nameOf = useAccountName();
  return (
    <Rows
      rows={rows}
      id={({ request }) => request}
      empty={empty}
      columns={{
        Request: (row) => (
          <To path={`/requests/${row.account}/${row.request}`}>
            <RequestTitle {...row} />
          </To>
        ),
        State: ({ state }) => <State of={state} />,
        Account: ({ account }) => nameOf(account),
        Source: ({ source }) => source,
        Time: ({ created_at }) => moment(created_at),
        Outcome: ({ message }) => message,
      }}
    />
  );
}
