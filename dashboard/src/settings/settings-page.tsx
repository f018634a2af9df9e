import { Outlet } from 'react-router';
import { useMay, useSeat } from '../api/seat';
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
    ...(useSeat().me.operator && { Hosts: '/hosts', Tasks: '/tasks', 'Operator keys': '/operator-keys' }),
    You: '/profile',
  };
  return (
    <Page title="Settings">
      <Tabs base="/settings" tabs={tabs} />
      <Outlet />
    </Page>
  );
}
