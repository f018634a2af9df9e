import { Alert, NativeSelect, Text } from '@mantine/core';
import { counted } from '../../../src/wording/for-person';
import { api, type Schemas } from '../api/client';
import { useAccounts, useSession } from '../api/session';
import { Profit } from '../ui/badges';
import { CureButton } from '../ui/failure';
import { moment, money } from '../ui/format';
import { Hint, Loaded, Page, Section, To } from '../ui/layout';
import { Rows, useCursor, useFilter } from '../ui/rows';
import { Named, Sentence } from '../ui/sentence';

const PERIODS = {
  '12h': 'Last 12 hours',
  '24h': 'Last 24 hours',
  '3d': 'Last 3 days',
  '7d': 'Last 7 days',
  '30d': 'Last 30 days',
};
/** Each read asks every terminal for its history. */
const READ_EVERY_MS = 30_000;

export function ActivityPage() {
  const { data: accounts = [] } = useAccounts();
  const [chosenPeriod, setPeriod] = useFilter('since');
  const [chosenAccount, setAccount] = useFilter('account');
  const since = Object.hasOwn(PERIODS, chosenPeriod) ? chosenPeriod : '24h';
  const account = accounts.find(({ id }) => id === chosenAccount)?.id;
  const { query: cursor, pager } = useCursor();
  const query = { workspace: useSession().workspace.id, since, account, ...cursor };
  const read = api.useQuery('get', '/v1/notices', { params: { query } }, { refetchInterval: READ_EVERY_MS });
  const filters = (
    <>
      <NativeSelect
        aria-label="Account"
        maw={260}
        value={account ?? ''}
        data={[{ value: '', label: 'All accounts' }, ...accounts.map(({ id, name }) => ({ value: id, label: name }))]}
        onChange={({ target }) => setAccount(target.value)}
      />
      <NativeSelect
        aria-label="Period"
        value={since}
        data={Object.entries(PERIODS).map(([value, label]) => ({ value, label }))}
        onChange={({ target }) => setPeriod(target.value)}
      />
    </>
  );
  return (
    <Page title="What happened" actions={filters}>
      <Loaded query={read}>
        {({ items, next, trading, accounts_not_read: notRead }) => (
          <>
            {trading && (
              <Section title="Fills">
                <Fills trading={trading} />
                {notRead && <Hint>Choose an account above to see the other {counted(notRead, 'account')}.</Hint>}
              </Section>
            )}
            <Section title="Notices">
              <Notices rows={items} />
              {pager(next)}
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

const Time = ({ at }: { at: string }) => (
  <Text span inherit textWrap="nowrap">
    {moment(at)}
  </Text>
);

function Fills({ trading }: { trading: Schemas['AccountFills'][] }) {
  const rows = trading
    .flatMap(({ account, name, fills }) => fills.map((fill, index) => ({ ...fill, name, id: `${account} ${index}` })))
    .sort((a, b) => b.at.localeCompare(a.at));
  return (
    <>
      {trading.map(({ account, name, net, currency, more, message }) =>
        message ? (
          <Alert key={account} color="yellow" className="wrap">
            {name}: <Sentence text={message} facts={{ account }} />
          </Alert>
        ) : (
          <Text key={account} size="sm" className="wrap">
            <To path={`/accounts/${account}/history`}>{name}</To>: {money(net, currency)} after costs
            {more && `, with ${counted(more, 'earlier fill')} in its history`}
          </Text>
        ),
      )}
      <Rows
        rows={rows}
        id={({ id }) => id}
        empty="No fills to show for this period."
        figures={['Result']}
        columns={{
          Fill: ({ message }) => <span className="wrap">{message}</span>,
          Account: ({ name }) => <span className="wrap">{name}</span>,
          Time: ({ at }) => <Time at={at} />,
          Result: ({ result }) => <Profit amount={result} />,
        }}
      />
    </>
  );
}

function Notices({ rows }: { rows: Schemas['Notice'][] }) {
  return (
    <Rows
      rows={rows}
      id={({ id }) => id}
      empty="None in this period. Fired triggers, refusals, limits and outages show here."
      columns={{
        Notice: ({ title }) => <b>{title}</b>,
        Account: ({ account }) => <span className="wrap">{account ? <Named id={account} plain /> : '–'}</span>,
        Time: ({ created_at }) => <Time at={created_at} />,
        Details: ({ message, facts }) => (
          <span className="wrap prose">
            <Sentence text={message} facts={facts} />
          </span>
        ),
      }}
      actions={({ cure }) => <CureButton cure={cure} />}
    />
  );
}
