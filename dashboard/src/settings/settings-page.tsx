import { Outlet } from 'react-router';
import { useMay, useSession } from '../api/session';
import { Page, Tabs } from '../ui/layout';

export function SettingsPage() {
  const tabs = {
    'AI apps': '',
    ...(useMay('manage') && {
      'API keys': '/keys',
      Members: '/members',
      Notifications: '/notifications',
      'Audit log': '/audit',
    }),
    ...(useSession().me.operator && { Hosts: '/hosts', Tasks: '/tasks', 'Operator keys': '/operator-keys' }),
    You: '/profile',
  };
  return (
    <Page title="Settings">
      <Tabs base="/settings" tabs={tabs} />
      <Outlet />
    </Page>
  );
}
