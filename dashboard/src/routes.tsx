import { type ComponentType, lazy } from 'react';
import type { RouteObject } from 'react-router';
import { AccountPage } from './account/account-page';
import { Paper } from './account/paper';
import { SymbolMaps } from './account/symbol-maps';
import { Terminal } from './account/terminal';
import { ActivityPage } from './activity/activity-page';
import { CompetitionPage } from './competitions/competition-page';
import { CompetitionsPage } from './competitions/competitions-page';
import { CopierPage } from './copiers/copier-page';
import { CopiersPage } from './copiers/copiers-page';
import { Followers } from './copiers/followers';
import { CopyLog } from './copiers/log';
import { NewCopierPage } from './copiers/new-copier';
import { CopierSettings } from './copiers/settings';
import { SideBySide } from './copiers/side-by-side';
import { AlertLog } from './hooks/alert-log';
import { AlertPage } from './hooks/alert-page';
import { Builder } from './hooks/builder/builder';
import { HookPage } from './hooks/hook-page';
import { HooksPage } from './hooks/hooks-page';
import { Lanes } from './hooks/lanes';
import { HookSettings } from './hooks/settings';
import { Targets } from './hooks/targets';
import { InstructionPage } from './instructions/instruction-page';
import { NewsPage } from './news/news-page';
import { Connect } from './overview/add-account';
import { Overview } from './overview/overview';
import { ApprovePage } from './requests/approve-page';
import { RequestPage } from './requests/request-page';
import { RequestsPage } from './requests/requests-page';
import { AiApps } from './settings/ai-apps';
import { AuditLog } from './settings/audit-log';
import { Channels } from './settings/channels';
import { CredentialTrades } from './settings/credential-trades';
import { Hosts } from './settings/hosts';
import { Keys } from './settings/keys';
import { Members } from './settings/members';
import { OperatorKeys } from './settings/operator-keys';
import { Profile } from './settings/profile';
import { SettingsPage } from './settings/settings-page';
import { Tasks } from './settings/tasks';
import { Consent } from './shell/consent';
import { PageFailure, ShellFailure } from './shell/failure';
import { Shell } from './shell/shell';
import { Welcome } from './shell/welcome';
import { TriggersPage } from './triggers/triggers-page';
import { Page, To } from './ui/layout';

/** Pages with a chart are fetched when they are opened. The shell is drawn meanwhile, which a lazy route would delay. */
function onDemand(load: () => Promise<ComponentType>) {
  return lazy(async () => ({
    default: await load().catch((cause: unknown) => {
      const cure = 'Check your connection. If Fillgate was upgraded, loading the page again is enough.';
      throw new Error(`A part of the dashboard could not be fetched. ${cure} (${String(cause)})`, { cause });
    }),
  }));
}

const inWorkspace: RouteObject[] = [
  { index: true, Component: Overview },
  { path: 'connect', Component: Connect },
  {
    path: 'accounts/:account',
    Component: AccountPage,
    children: [
      { index: true, Component: onDemand(async () => (await import('./account/trade')).Trade) },
      { path: 'history', Component: onDemand(async () => (await import('./account/history')).History) },
      { path: 'limits', Component: onDemand(async () => (await import('./limits/limits-page')).AccountLimits) },
      { path: 'risk', Component: onDemand(async () => (await import('./risk/risk-page')).RiskPage) },
      { path: 'triggers', Component: TriggersPage },
      { path: 'symbol-maps', Component: SymbolMaps },
      { path: 'terminal', Component: Terminal },
      { path: 'paper', Component: Paper },
    ],
  },
  {
    path: 'performance',
    Component: onDemand(async () => (await import('./performance/performance-page')).PerformancePage),
    children: [
      { index: true, Component: onDemand(async () => (await import('./performance/results')).Results) },
      { path: 'trades', Component: onDemand(async () => (await import('./trades/trade-list')).TradeList) },
      { path: 'execution', Component: onDemand(async () => (await import('./performance/execution')).Execution) },
    ],
  },
  {
    path: 'performance/trades/:trade',
    Component: onDemand(async () => (await import('./trades/trade-page')).TradePage),
  },
  { path: 'activity', Component: ActivityPage },
  { path: 'requests', Component: RequestsPage },
  { path: 'requests/:account/:request', Component: RequestPage },
  { path: 'approve/:account/:request', Component: ApprovePage },
  { path: 'approve/:instruction', Component: InstructionPage },
  { path: 'instructions/:instruction', Component: InstructionPage },
  { path: 'competitions', Component: CompetitionsPage },
  { path: 'competitions/:slug', Component: CompetitionPage },
  { path: 'news', Component: NewsPage },
  { path: 'hooks', Component: HooksPage },
  {
    path: 'hooks/:hook',
    Component: HookPage,
    children: [
      { index: true, Component: Targets },
      { path: 'builder', Component: Builder },
      { path: 'alerts', Component: AlertLog },
      { path: 'alerts/:alert', Component: AlertPage },
      { path: 'lanes', Component: Lanes },
      { path: 'settings', Component: HookSettings },
    ],
  },
  { path: 'copiers', Component: CopiersPage },
  { path: 'copiers/new', Component: NewCopierPage },
  {
    path: 'copiers/:copier',
    Component: CopierPage,
    children: [
      { index: true, Component: SideBySide },
      { path: 'log', Component: CopyLog },
      { path: 'followers', Component: Followers },
      { path: 'settings', Component: CopierSettings },
    ],
  },
  {
    path: 'settings',
    Component: SettingsPage,
    children: [
      { index: true, Component: AiApps },
      { path: 'keys', Component: Keys },
      { path: 'trades/:credential', Component: CredentialTrades },
      { path: 'notifications', Component: Channels },
      { path: 'operator-keys', Component: OperatorKeys },
      { path: 'members', Component: Members },
      { path: 'hosts', Component: Hosts },
      { path: 'tasks', Component: Tasks },
      { path: 'audit', Component: AuditLog },
      { path: 'profile', Component: Profile },
    ],
  },
  {
    path: '*',
    element: (
      <Page title="No such page">
        <To path="/">Go to the overview</To>
      </Page>
    ),
  },
];

export const routes: RouteObject[] = [
  {
    ErrorBoundary: ShellFailure,
    children: [
      { path: 'welcome', Component: Welcome },
      { path: 'consent/:consent', Component: Consent },
      {
        path: 'leaderboard/:slug',
        Component: onDemand(async () => (await import('./competitions/public-board')).PublicBoard),
      },
      { Component: Shell, children: [{ ErrorBoundary: PageFailure, children: inWorkspace }] },
    ],
  },
];
