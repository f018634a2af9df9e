import { Alert, Button, Group } from '@mantine/core';
import { Suspense } from 'react';
import { Outlet, useLocation } from 'react-router';
import { useAccounts } from '../api/session';
import { Loading, Page, Tabs } from '../ui/layout';
import { useSetFilters } from '../ui/rows';
import { useChoices } from './choices';
import { Filters } from './filters';
import './performance.css';

const TABS = { Results: '', Trades: '/trades', Execution: '/execution' };

export function PerformancePage() {
  const { scope, searchWith } = useChoices();
  const set = useSetFilters();
  const { data: accounts } = useAccounts();
  const known = scope.accounts?.filter((chosen) => accounts?.some(({ id }) => id === chosen) ?? true);
  const { pathname } = useLocation();
  return (
    <Page title="Performance" actions={<Tabs base="/performance" tabs={TABS} search={searchWith()} />}>
      {/* Afresh on each tab, since a link from the calendar changes the dates under their fields. */}
      <Filters key={pathname} withSource={!pathname.includes('execution')} />
      {known?.length === scope.accounts?.length ? (
        <Suspense fallback={<Loading />}>
          <Outlet />
        </Suspense>
      ) : (
        <Alert color="yellow">
          <Group justify="space-between" gap="xs">
            A chosen account has been removed, or is in another workspace.
            <Button variant="default" onClick={() => set({ account: known ?? [] })}>
              Leave it out
            </Button>
          </Group>
        </Alert>
      )}
    </Page>
  );
}
