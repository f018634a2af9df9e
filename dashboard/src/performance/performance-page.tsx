import { Suspense } from 'react';
import { Outlet, useMatch } from 'react-router';
import { Loading, Page, Tabs } from '../ui/layout';
import { useChoices } from './choices';
import { Filters } from './filters';
import './performance.css';

const TABS = { Results: '', Trades: '/trades', Execution: '/execution' };

export function PerformancePage() {
  const { searchWith } = useChoices();
  const isExecution = useMatch('/performance/execution') !== null;
  return (
    <Page title="Performance" actions={<Tabs base="/performance" tabs={TABS} search={searchWith()} />}>
      <Filters withSource={!isExecution} />
      <Suspense fallback={<Loading />}>
        <Outlet />
      </Suspense>
    </Page>
  );
}
