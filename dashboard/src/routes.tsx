import type { RouteObject } from 'react-router';
import { AccountPage } from './account/account-page';
import { AccountLimits } from './account/limits';
import { Paper } from './account/paper';
import { SymbolMaps } from './account/symbol-maps';
import { Terminal } from './account/terminal';
import { CompetitionPage } from './competitions/competition-page';
import { CompetitionsPage } from './competitions/competitions-page';
import { AlertLog } from './hooks/alert-log';
import { AlertPage } from './hooks/alert-page';
import { Builder } from './hooks/builder';
import { HookPage } from './hooks/hook-page';
import { HooksPage } from './hooks/hooks-page';
import { Lanes } from './hooks/lanes';
import { Targets } from './hooks/targets';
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
import { Consent } from './shell/consent';
import { Doorway } from './shell/doorway';
import { Shell } from './shell/shell';
import { Welcome } from './shell/welcome';
import { Page, To } from './ui/layout';

const inWorkspace: RouteObject[] = [
  { index: true, Component: Overview },
  { path: 'connect', Component: Connect },
  {
    path: 'accounts/:account',
    Component: AccountPage,
    children: [
      // Pages with a chart are loaded when they are opened.
      { index: true, lazy: { Component: async () => (await import('./account/trade')).Trade } },
      { path: 'history', lazy: { Component: async () => (await import('./account/history')).History } },
      { path: 'limits', Component: AccountLimits },
      { path: 'symbol-maps', Component: SymbolMaps },
      { path: 'terminal', Component: Terminal },
      { path: 'paper', Component: Paper },
    ],
  },
  { path: 'requests', Component: RequestsPage },
  { path: 'requests/:account/:request', Component: RequestPage },
  { path: 'approve/:account/:request', Component: ApprovePage },
  { path: 'competitions', Component: CompetitionsPage },
  { path: 'competitions/:slug', Component: CompetitionPage },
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
    HydrateFallback: () => null,
    errorElement: (
      <Doorway title="This page failed">
        <a href="/app/">Load the dashboard again</a>
      </Doorway>
    ),
    children: [
      { path: 'welcome', Component: Welcome },
      { path: 'consent/:consent', Component: Consent },
      {
        path: 'leaderboard/:slug',
        lazy: { Component: async () => (await import('./competitions/public-board')).PublicBoard },
      },
      { Component: Shell, children: inWorkspace },
    ],
  },
];
