import { Button, CheckIcon, Group, SimpleGrid, Stack, Text, ThemeIcon, Title, VisuallyHidden } from '@mantine/core';
import { Link } from 'react-router';
import { api, at, http, type Schemas } from '../api/client';
import { useMay, useSession } from '../api/session';
import { Action } from '../ui/form';
import { Hint, Section } from '../ui/layout';

type Steps = NonNullable<Schemas['Checklist']['steps']>;

interface Step {
  title: string;
  /** Shown while it is the next step of its path. */
  how: string;
  link?: { label: string; path: string };
}

const PATHS: Record<string, (keyof Steps)[]> = {
  'Trade a TradingView alert': ['account', 'hook', 'alert_trade'],
  'Let an AI app trade': ['account', 'ai_app', 'ai_trade'],
};

const stepsFor = (hook: string | null): Record<keyof Steps, Step> => ({
  account: {
    title: 'Add an account',
    how: 'Use a button at the top of this page. A paper account is the safe way to start.',
  },
  hook: {
    title: 'Create a hook for the account',
    how: 'A hook is the address that TradingView sends alerts to, and the accounts that trade them.',
    link: hook
      ? { label: 'Give the hook an account', path: `/hooks/${hook}` }
      : { label: 'Go to hooks', path: '/hooks' },
  },
  alert_trade: {
    title: 'Send the first alert',
    how: "Paste the hook's URL and a message into a TradingView alert. This is ticked when one has traded.",
    link: { label: 'Build a message', path: `/hooks/${hook ?? ''}/builder` },
  },
  ai_app: {
    title: 'Connect an AI app',
    how: 'Give Claude, ChatGPT or another app the address of this gateway, and allow it to trade.',
    link: { label: 'Connect an app', path: '/settings' },
  },
  ai_trade: {
    title: 'Ask it for a trade',
    how: 'Try “Buy 0.01 lots of EURUSD on my paper account”. This is ticked when its trade has gone through.',
  },
});

/** It is only an aid, so it says nothing while it loads or fails. */
export function Checklist() {
  const here = at({ workspace: useSession().workspace.id });
  const { data } = api.useQuery('get', '/v1/workspaces/{workspace}/checklist', here, {
    enabled: useMay('manage'),
    refetchInterval: ({ state }) => (state.data?.steps === null ? false : 5000),
  });
  if (!data?.steps) return null;
  const [done, steps] = [data.steps, stepsFor(data.hook)];
  const hide = (
    <Action
      label="Hide"
      title="Hide the first steps"
      needs="manage"
      button={{ variant: 'subtle', color: 'gray' }}
      send={() => http.DELETE('/v1/workspaces/{workspace}/checklist', here)}
    >
      They are hidden for everyone in the workspace, and do not come back.
    </Action>
  );
  return (
    <Section title="First steps" actions={hide}>
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="lg">
        {Object.entries(PATHS).map(([goal, names]) => (
          <Stack key={goal} gap="xs">
            <Title order={3} size="sm">
              {goal}
            </Title>
            <Stack component="ol" aria-label={goal} gap="xs" m={0} p={0}>
              {names.map((name, index) => (
                <Line
                  key={name}
                  step={steps[name]}
                  number={index + 1}
                  isDone={done[name]}
                  isNext={name === names.find((each) => !done[each])}
                />
              ))}
            </Stack>
          </Stack>
        ))}
      </SimpleGrid>
    </Section>
  );
}

function Line({ step, number, isDone, isNext }: { step: Step; number: number; isDone: boolean; isNext: boolean }) {
  return (
    <Group component="li" gap="sm" wrap="nowrap" align="flex-start">
      <ThemeIcon
        aria-hidden
        size={24}
        radius="xl"
        fz="xs"
        variant={isDone ? 'light' : isNext ? 'filled' : 'default'}
        color={isDone ? 'teal' : undefined}
      >
        {isDone ? <CheckIcon size={12} /> : number}
      </ThemeIcon>
      <Stack gap={6} align="flex-start">
        <Text size="sm" lh="24px" fw={isNext ? 600 : undefined} c={isDone ? 'dimmed' : undefined}>
          {step.title}
          {isDone && <VisuallyHidden>: done</VisuallyHidden>}
        </Text>
        {isNext && <Hint>{step.how}</Hint>}
        {isNext && step.link && (
          <Button component={Link} to={step.link.path} variant="light">
            {step.link.label}
          </Button>
        )}
      </Stack>
    </Group>
  );
}
