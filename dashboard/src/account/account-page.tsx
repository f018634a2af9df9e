import { Alert, Card } from '@mantine/core';
import { Outlet, useParams } from 'react-router';
import { api, at, type Schemas } from '../api/client';
import { useFollowWorkspace, useMay } from '../api/session';
import { openProfit, useLiveFigures } from '../api/stream';
import { KillSwitch } from '../overview/kill-switch';
import { MoneyKind, Profit, State } from '../ui/badges';
import { money, words } from '../ui/format';
import { Facts, Loaded, Page, Tabs, To } from '../ui/layout';

const TABS = {
  Trade: '',
  Limits: '/limits',
  History: '/history',
  'Symbol maps': '/symbol-maps',
  Terminal: '/terminal',
};

export function AccountPage() {
  const { account = '' } = useParams();
  const status = api.useQuery('get', '/v1/accounts/{account}/status', at({ account }));
  useFollowWorkspace(status.data?.workspace);
  return <Loaded query={status}>{(read) => <Account key={read.id} account={read} />}</Loaded>;
}

function Account({ account }: { account: Schemas['AccountStatus'] }) {
  const figures = useLiveFigures(account.id) ?? account.live ?? undefined;
  const mayManage = useMay('manage');
  const currency = account.live?.currency;
  const base = `/accounts/${account.id}`;
  const facts = {
    Equity: money(figures?.equity, currency),
    'Open profit': <Profit amount={openProfit(figures)} />,
    Balance: money(figures?.balance, currency),
    'Free margin': money(figures?.margin_free, currency),
  };
  return (
    <Page
      title={account.name}
      badges={
        <>
          <MoneyKind account={account.live ?? account} />
          <State of={account.status} />
        </>
      }
      actions={<KillSwitch account={account} />}
    >
      {account.kill_switch.engaged && (
        <Alert color="red" title="The kill switch is on">
          Entries are refused until it is lifted. Closing still works.
          {account.kill_switch.lock &&
            ` It was locked by ${account.kill_switch.lock === 'person' ? 'a person' : 'a loss limit'}, so no AI app or program can lift it.`}
        </Alert>
      )}
      {account.status !== 'connected' && (
        <Alert color="yellow" title={`Not connected: ${words(account.status)}`}>
          {account.detail} Its controls and its log are under <To path={`${base}/terminal`}>Terminal</To>.
        </Alert>
      )}
      <Card withBorder bg="var(--mantine-color-body)">
        <Facts facts={facts} large />
      </Card>
      <Tabs
        base={base}
        tabs={{ ...TABS, ...(mayManage && account.driver === 'paper' && { 'Prices and faults': '/paper' }) }}
      />
      <Outlet context={account} />
    </Page>
  );
}
