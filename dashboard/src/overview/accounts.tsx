/** The table of how each account stands. One call reads them all. */
import { Group, Text } from '@mantine/core';
import { useEffect, useState } from 'react';
import { counted } from '../../../src/wording/for-person';
import { api, type Schemas } from '../api/client';
import { useWorkspaceQuery } from '../api/session';
import { MoneyKind, State } from '../ui/badges';
import { Failure } from '../ui/failure';
import { Hint, Loading, Section, To } from '../ui/layout';
import { Frame, Line, useCursor } from '../ui/rows';
import './accounts.css';
import { KillSwitch } from './kill-switch';
import { Equity, GuardState, LossRoom, OpenRisk, Today } from './standing';

type Standing = Schemas['AccountStanding'];

const PAGE_ACCOUNTS = 50;
const READ_EVERY_MS = 3000;
/** A link that hangs gives no error for a long time, and old figures must not pass for live meanwhile. */
const STALE_MS = 12_000;
const FIGURES = ['Equity', 'Today', 'Open risk'];
const HEADINGS = ['Account', ...FIGURES, 'Room to the limits', 'Guard'];
const SLOW = { message: 'The gateway is slow to answer, so the figures are not shown. Check your connection.' };

function useIsStale(updatedAt: number): boolean {
  const [staleAt, setStaleAt] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setStaleAt(updatedAt), updatedAt + STALE_MS - Date.now());
    return () => clearTimeout(timer);
  }, [updatedAt]);
  return updatedAt > 0 && staleAt === updatedAt;
}

export function Accounts() {
  const { query: cursor, pager } = useCursor();
  const query = { ...useWorkspaceQuery().params.query, after: cursor.before, limit: PAGE_ACCOUNTS };
  const read = api.useQuery('get', '/v1/overview', { params: { query } }, { refetchInterval: READ_EVERY_MS });
  const isStale = useIsStale(read.dataUpdatedAt);
  const trouble = read.error ?? (isStale ? SLOW : undefined);
  const { items, next = null } = read.data ?? {};
  return (
    <Section title="Accounts" actions={items && items.length > 1 && !trouble && <Hint>{tally(items)}</Hint>}>
      {trouble && <Failure error={trouble} retry={read.refetch} />}
      {!items && !trouble && <Loading />}
      {items?.length === 0 && (
        <Hint>No accounts yet. An owner or an admin can add a paper account to practise on, or connect MT5.</Hint>
      )}
      {items && items.length > 0 && (
        <div className="standings">
          <Frame headings={HEADINGS} figures={FIGURES} withActions>
            {items.map((account) => (
              <AccountLine key={account.id} account={account} isCurrent={!trouble} />
            ))}
          </Frame>
        </div>
      )}
      {pager(next)}
    </Section>
  );
}

function tally(accounts: Standing[]): string {
  const guarded = accounts.filter(({ guard }) => guard.state === 'guarded');
  return `${guarded.length} of ${counted(accounts.length, 'account')} guarded`;
}

/** Without current figures a line keeps its name and its kill switch. */
function AccountLine({ account, isCurrent }: { account: Standing; isCurrent: boolean }) {
  const name = (
    <Group gap="2px 6px">
      <Text span inherit className="wrap">
        <To path={`/accounts/${account.id}`}>{account.name}</To>
      </Text>
      <MoneyKind account={{ driver: account.driver, trade_mode: account.funds?.trade_mode }} />
      {isCurrent && account.status !== 'connected' && <State of={account.status} />}
    </Group>
  );
  const cells = {
    Account: name,
    Equity: isCurrent && <Equity account={account} />,
    Today: isCurrent && <Today account={account} />,
    'Open risk': isCurrent && <OpenRisk account={account} />,
    'Room to the limits': isCurrent && <LossRoom account={account} />,
    Guard: isCurrent && <GuardState account={account} />,
  };
  return <Line cells={cells} figures={FIGURES} actions={<KillSwitch account={account} />} />;
}
