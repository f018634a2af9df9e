import {
  AppShell,
  Burger,
  Button,
  Group,
  NativeSelect,
  NavLink,
  Stack,
  Text,
  useComputedColorScheme,
  useMantineColorScheme,
} from '@mantine/core';
import { useDisclosure, useLocalStorage } from '@mantine/hooks';
import {
  ChartLine,
  Copy,
  Gauge,
  History,
  ListChecks,
  LogOut,
  Moon,
  Newspaper,
  Settings,
  Sun,
  Trophy,
  Webhook,
} from 'lucide-react';
import { Suspense, useEffect } from 'react';
import { Link, Outlet, useLocation } from 'react-router';
import { capitalized } from '../../../src/wording/for-person';
import type { Schemas } from '../api/client';
import { lastWorkspace } from '../api/last-workspace';
import { SessionContext, useSession } from '../api/session';
import { KillAll } from '../overview/kill-switch';
import { Hint, Loading } from '../ui/layout';
import { Brand, PublicPage } from './public-page';
import { SignedIn } from './sign-in';
import { SignOut } from './sign-out';
import { ShellToasts } from './toasts';

const PLACES = [
  { label: 'Overview', path: '/', Icon: Gauge },
  { label: 'Performance', path: '/performance', Icon: ChartLine },
  { label: 'What happened', path: '/activity', Icon: History },
  { label: 'Requests', path: '/requests', Icon: ListChecks },
  { label: 'Hooks', path: '/hooks', Icon: Webhook },
  { label: 'Copiers', path: '/copiers', Icon: Copy },
  { label: 'News', path: '/news', Icon: Newspaper },
  { label: 'Competitions', path: '/competitions', Icon: Trophy, scope: 'register' },
  { label: 'Settings', path: '/settings', Icon: Settings },
];

export function Shell() {
  return <SignedIn>{(me) => <Seated me={me} />}</SignedIn>;
}

function Seated({ me }: { me: Schemas['Me'] }) {
  // Not shared between tabs: each keeps to the workspace that it shows.
  const [chosen, choose] = useLocalStorage({
    key: 'workspace',
    defaultValue: '',
    sync: false,
    getInitialValueInEffect: false,
  });
  const [opened, { toggle, close }] = useDisclosure();
  const workspace = me.workspaces.find(({ id }) => id === chosen) ?? me.workspaces[0];
  useEffect(() => (workspace ? lastWorkspace.write(workspace) : lastWorkspace.forget()), [workspace]);
  if (!workspace) {
    return (
      <PublicPage title="No workspace">
        <Hint>You are in no workspace. Ask an owner for an invitation link.</Hint>
        <SignOut button={(props) => <Button {...props}>Sign out</Button>} />
      </PublicPage>
    );
  }
  return (
    <SessionContext value={{ me, workspace, choose }}>
      <AppShell
        header={{ height: 56 }}
        navbar={{ width: 210, breakpoint: 'sm', collapsed: { mobile: !opened } }}
        padding="md"
        transitionDuration={0}
      >
        <AppShell.Header>
          <Group h="100%" px="md" justify="space-between" wrap="nowrap">
            <Group gap="sm" wrap="nowrap">
              <Burger opened={opened} onClick={toggle} hiddenFrom="sm" size="sm" aria-label="Menu" />
              <Brand />
            </Group>
            <KillAll workspace={workspace} />
          </Group>
        </AppShell.Header>
        <AppShell.Navbar p="sm" aria-label="Main" display={{ base: opened ? 'flex' : 'none', sm: 'flex' }}>
          <Navigation onLeave={close} />
        </AppShell.Navbar>
        <AppShell.Main>
          <Suspense fallback={<Loading />}>
            <Outlet />
          </Suspense>
          <ShellToasts place="bar" />
        </AppShell.Main>
      </AppShell>
    </SessionContext>
  );
}

function Navigation({ onLeave }: { onLeave: () => void }) {
  const { me, workspace, choose } = useSession();
  const { setColorScheme } = useMantineColorScheme();
  const isDark = useComputedColorScheme() === 'dark';
  const { pathname } = useLocation();
  const here = PLACES.findLast(({ path }) => pathname.startsWith(path));
  return (
    <Stack gap={2} h="100%">
      <NativeSelect
        label="Workspace"
        mb="sm"
        value={workspace.id}
        data={me.workspaces.map(({ id, name }) => ({ value: id, label: name }))}
        onChange={({ target }) => {
          choose(target.value);
          location.assign('/app/');
        }}
      />
      {/* A scope exists only while its module is on. */}
      {PLACES.filter(({ scope }) => !scope || me.scopes.ordinary.includes(scope)).map(({ label, path, Icon }) => (
        <NavLink
          key={path}
          component={Link}
          to={path}
          label={label}
          leftSection={<Icon size={17} />}
          active={path === here?.path}
          onClick={onLeave}
          bdrs="md"
        />
      ))}
      <ShellToasts place="menu" />
      <Text size="xs" c="dimmed" px="sm" className="wrap">
        {me.email}
        <br />
        {capitalized(workspace.role)}
      </Text>
      <NavLink
        component="button"
        label={isDark ? 'Light theme' : 'Dark theme'}
        leftSection={isDark ? <Sun size={17} /> : <Moon size={17} />}
        onClick={() => setColorScheme(isDark ? 'light' : 'dark')}
      />
      <SignOut
        button={(props) => (
          <NavLink component="button" label="Sign out" leftSection={<LogOut size={17} />} {...props} />
        )}
      />
    </Stack>
  );
}
