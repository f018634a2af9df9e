import { Alert, Group } from '@mantine/core';
import { Outlet, useParams } from 'react-router';
import { cureFor } from '../../../src/wording/cures';
import { api, at, type Schemas } from '../api/client';
import { useFollowWorkspace, useMay } from '../api/session';
import { CopiersOfAccount } from '../copiers/on-account';
import { KillSwitch } from '../overview/kill-switch';
import { MoneyKind, State } from '../ui/badges';
import { CureButton } from '../ui/failure';
import { LoadedPage, Page, Tabs } from '../ui/layout';
import { Sentence } from '../ui/sentence';
import { Figures } from './figures';
import { RenameAccount } from './rename-account';
import { STATUS_WORDS } from './terminal-words';

const TABS = {
  Trade: '',
  Risk: '/risk',
  Triggers: '/triggers',
  Limits: '/limits',
  History: '/history',
  'Symbol maps': '/symbol-maps',
  Terminal: '/terminal',
};

export function AccountPage() {
  const { account = '' } = useParams();
  const status = api.useQuery('get', '/v1/accounts/{account}/status', at({ account }));
  useFollowWorkspace(status.data?.workspace);
  return (
    <LoadedPage title="Account" query={status}>
      {(read) => <Account key={read.id} account={read} />}
    </LoadedPage>
  );
}

function Account({ account }: { account: Schemas['AccountStatus'] }) {
  const mayManage = useMay('manage');
  const base = `/accounts/${account.id}`;
  return (
    <Page
      title={account.name}
      badges={
        <>
          <MoneyKind account={account.live ?? account} />
          <State of={account.status} />
        </>
      }
      actions={
        <>
          <RenameAccount account={account} />
          <KillSwitch account={account} />
        </>
      }
    >
      {account.kill_switch.engaged && (
        <Alert color="red" title="The kill switch is on">
          Entries are refused until it is lifted. Closing still works.
          {account.kill_switch.lock &&
            ` It was locked by ${account.kill_switch.lock === 'person' ? 'a person' : 'a loss limit'}, so no AI app or program can lift it.`}
        </Alert>
      )}
      {(account.status !== 'connected' || account.causes.length > 0) && <Trouble account={account} />}
      <CopiersOfAccount account={account.id} />
      <Figures account={account} />
      <Tabs
        base={base}
        tabs={{ ...TABS, ...(mayManage && account.driver === 'paper' && { 'Prices and faults': '/paper' }) }}
      />
      <Outlet context={account} />
    </Page>
  );
}

function Trouble({ account: { id, status, detail } }: { account: Schemas['AccountStatus'] }) {
  const title = status === 'connected' ? 'It cannot trade' : `Not connected: ${STATUS_WORDS[status]}`;
  return (
    <Alert color="yellow" title={title}>
      <Group justify="space-between" gap="xs">
        <span>
          {detail ? (
            <Sentence text={detail} />
          ) : (
            'Nothing can be traded, and no managed stop runs, until it is connected.'
          )}
        </span>
        <CureButton cure={cureFor('account_not_connected', { account: id })} />
      </Group>
    </Alert>
  );
}
