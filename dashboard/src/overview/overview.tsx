import { Badge, Button, Group } from '@mantine/core';
import { Link, useNavigate } from 'react-router';
import { api, at, type BodyOf, http, type Schemas } from '../api/client';
import { useAccounts, useMay, useSession } from '../api/session';
import { openProfit, useLiveFigures } from '../api/stream';
import { MoneyKind, Profit, State } from '../ui/badges';
import { Action } from '../ui/form';
import { money } from '../ui/format';
import { Hint, Loaded, Page, Section, To } from '../ui/layout';
import { Frame, Line, usePage } from '../ui/rows';
import { Attention } from './attention';
import { KillSwitch } from './kill-switch';

const SWAP_HINT = 'Per lot and night. A cost is negative.';

const FIGURES = ['Equity', 'Open profit', 'Positions'];

export function Overview() {
  const accounts = useAccounts();
  const { page, pager } = usePage(accounts.data ?? []);
  const actions = useMay('manage') && (
    <>
      <AddPaperAccount />
      <Button component={Link} to="/connect" size="xs">
        Connect MT5
      </Button>
    </>
  );
  return (
    <Page title="Overview" actions={actions}>
      <Attention accounts={accounts.data ?? []} />
      <Section title="Accounts">
        <Loaded query={accounts}>
          {() =>
            page.length === 0 ? (
              <Hint>No accounts yet. An owner or an admin can add a paper account to practise on, or connect MT5.</Hint>
            ) : (
              <Frame headings={['Account', 'Money', 'Status', ...FIGURES]} figures={FIGURES} withActions>
                {page.map((account) => (
                  <AccountLine key={account.id} account={account} />
                ))}
              </Frame>
            )
          }
        </Loaded>
        {pager}
      </Section>
    </Page>
  );
}

function AccountLine({ account }: { account: Schemas['AccountRecord'] }) {
  const { data: view } = api.useQuery('get', '/v1/accounts/{account}', at({ account: account.id }), {
    refetchInterval: 60_000,
  });
  const live = useLiveFigures(account.id);
  const cells = {
    Account: <To path={`/accounts/${account.id}`}>{account.name}</To>,
    Money: <MoneyKind account={view ?? account} />,
    Status: (
      <Group gap={4}>
        <State of={account.status} />
        {account.kill_switch.engaged && <Badge color="red">kill switch on</Badge>}
      </Group>
    ),
    Equity: money(live?.equity, view?.currency),
    'Open profit': <Profit amount={openProfit(live)} />,
    Positions: live?.positions ?? '–',
  };
  return <Line cells={cells} figures={FIGURES} actions={<KillSwitch account={account} />} />;
}

function AddPaperAccount() {
  const { workspace } = useSession();
  const navigate = useNavigate();
  const sources = useAccounts()
    .data?.filter(({ status }) => status === 'connected')
    .map(({ id, name }) => ({ value: id, label: name }));
  return (
    <Action<BodyOf<'create_account'>, Schemas['AccountRecord']>
      label="Add paper account"
      needs="manage"
      fields={[
        { name: 'name', label: 'Name' },
        { name: 'follows', label: 'Follow the prices of', options: sources, hint: 'With none, prices walk at random.' },
        {
          name: 'symbols',
          label: 'Symbols to follow',
          kind: 'list',
          hint: 'Up to 20. Empty takes those in its Market Watch.',
          when: ({ follows }) => follows !== '',
        },
        { name: 'balance', label: 'Balance', kind: 'number', half: true },
        { name: 'margin_mode', label: 'Margin mode', options: ['hedging', 'netting'], required: true, half: true },
        { name: 'swap_long', label: 'Swap on buys', kind: 'number', hint: SWAP_HINT, half: true },
        { name: 'swap_short', label: 'Swap on sells', kind: 'number', hint: SWAP_HINT, half: true },
      ]}
      initial={{ balance: 10_000 }}
      send={(body) => http.POST('/v1/accounts', { body: { ...body, driver: 'paper', workspace: workspace.id } })}
      onDone={({ id }) => navigate(`/accounts/${id}`)}
    >
      A simulated broker. No money is at stake.
    </Action>
  );
}
