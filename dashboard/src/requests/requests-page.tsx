import { NativeSelect, Text } from '@mantine/core';
import { api, type Schemas } from '../api/client';
import { useAccounts, useWorkspaceQuery } from '../api/session';
import { moment } from '../ui/format';
import { Hint, Loaded, Page, Section, To } from '../ui/layout';
import { Rows, useCursor, useFilter } from '../ui/rows';
import { Named } from '../ui/sentence';
import { BY_STATE, OutcomeBadge, OutcomeText } from './outcome';
import { RequestTitle } from './request-title';
import { Sender } from './sender';

type State = Schemas['RequestView']['state'];
const STATES = Object.keys(BY_STATE) as State[];

export function RequestsPage() {
  const accounts = useAccounts();
  const unresolved = api.useQuery('get', '/v1/requests/unresolved', useWorkspaceQuery());
  const [chosenAccount, setAccount] = useFilter('account');
  const [chosenState, setState] = useFilter('state');
  const account = (accounts.data?.find(({ id }) => id === chosenAccount) ?? accounts.data?.[0])?.id;
  const state = STATES.find((each) => each === chosenState);
  const filters = account && (
    <>
      <NativeSelect
        aria-label="Account"
        maw={260}
        value={account}
        data={accounts.data?.map(({ id, name }) => ({ value: id, label: name }))}
        onChange={({ target }) => setAccount(target.value)}
      />
      <NativeSelect
        aria-label="Outcome"
        value={state ?? ''}
        data={[
          { value: '', label: 'Any outcome' },
          ...STATES.map((value) => ({ value, label: BY_STATE[value].label })),
        ]}
        onChange={({ target }) => setState(target.value)}
      />
    </>
  );
  return (
    <Page title="Requests">
      <Section title="Unresolved">
        <Loaded query={unresolved}>
          {(rows) => <Requests rows={rows} empty="Every request has a known outcome." />}
        </Loaded>
      </Section>
      <Section title="All requests" actions={filters}>
        <Loaded query={accounts}>
          {() =>
            account ? <Log account={account} state={state} /> : <Hint>Add an account first, on the overview.</Hint>
          }
        </Loaded>
      </Section>
    </Page>
  );
}

function Log({ account, state }: { account: string; state: State | undefined }) {
  const { query, pager } = useCursor();
  const log = api.useQuery('get', '/v1/accounts/{account}/requests', {
    params: { path: { account }, query: { ...query, state } },
  });
  const empty = state
    ? 'None on this account has that outcome.'
    : 'None yet. Every trade from an AI app, an alert, a program or this dashboard shows here.';
  return (
    <Loaded query={log}>
      {({ items, next }) => (
        <>
          <Requests rows={items.map((item) => ({ ...item, account }))} empty={empty} ofOneAccount />
          {pager(next)}
        </>
      )}
    </Loaded>
  );
}

interface RequestsProps {
  rows: Schemas['AccountRequest'][];
  empty: string;
  ofOneAccount?: boolean;
}

export function Requests({ rows, empty, ofOneAccount }: RequestsProps) {
  return (
    <Rows
      rows={rows}
      id={({ request }) => request}
      empty={empty}
      columns={{
        Request: (row) => (
          <To path={`/${row.approval_url ? 'approve' : 'requests'}/${row.account}/${row.request}`}>
            <RequestTitle {...row} />
          </To>
        ),
        Outcome: (row) => <OutcomeBadge request={row} />,
        ...(!ofOneAccount && {
          Account: ({ account }: Schemas['AccountRequest']) => (
            <span className="wrap">
              <Named id={account} plain />
            </span>
          ),
        }),
        From: (row) => <Sender request={row} />,
        Time: ({ created_at }) => (
          <Text span inherit textWrap="nowrap">
            {moment(created_at)}
          </Text>
        ),
        Details: (row) => (
          <span>
            <OutcomeText request={row} />
          </span>
        ),
      }}
    />
  );
}
