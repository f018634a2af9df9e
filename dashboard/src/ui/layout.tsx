import {
  Alert,
  Anchor,
  Button,
  Card,
  Code,
  CopyButton,
  Group,
  SimpleGrid,
  Skeleton,
  Stack,
  Text,
  Title,
} from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { Link, NavLink } from 'react-router';
import { Failure } from './failure';
import { Sentence } from './sentence';

interface Titled {
  title: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, badges, actions, children }: Titled & { badges?: ReactNode }) {
  useDocumentTitle(`${title} · Fillgate`);
  return (
    <Stack w="100%" maw={1280} mx="auto">
      <Group justify="space-between">
        <Group gap="xs" miw={0}>
          <Title order={1} className="wrap">
            {title}
          </Title>
          {badges}
        </Group>
        <Group gap="xs">{actions}</Group>
      </Group>
      {children}
    </Stack>
  );
}

export function Section({ title, hint, actions, children }: Titled & { hint?: string }) {
  return (
    <Card component="section" aria-label={title} withBorder bg="var(--mantine-color-body)">
      <Stack gap="sm">
        <Group justify="space-between">
          <Title order={2} className="wrap">
            {title}
          </Title>
          <Group gap="xs">{actions}</Group>
        </Group>
        {hint && <Hint>{hint}</Hint>}
        {children}
      </Stack>
    </Card>
  );
}

export function Hint({ children }: { children: ReactNode }) {
  return (
    <Text size="sm" c="dimmed">
      {children}
    </Text>
  );
}

export function To({ path, children }: { path: string; children: ReactNode }) {
  return (
    <Anchor component={Link} to={path} fw={500} underline="not-hover">
      {children}
    </Anchor>
  );
}

/** `tabs` has each one's path by its label. `search` is the query that they all keep. */
export function Tabs({ base, tabs, search }: { base: string; tabs: Record<string, string>; search?: string }) {
  return (
    <Group component="nav" aria-label="Parts of this page" gap={4}>
      {Object.entries(tabs).map(([label, path]) => (
        <NavLink key={path} to={{ pathname: base + path, search }} end={path === ''}>
          {({ isActive }) => (
            <Button
              component="span"
              px="sm"
              variant={isActive ? 'light' : 'subtle'}
              color={isActive ? undefined : 'gray'}
            >
              {label}
            </Button>
          )}
        </NavLink>
      ))}
    </Group>
  );
}

interface FactsProps {
  facts: Record<string, ReactNode>;
  large?: boolean;
  /** On a wide screen. */
  columns?: number;
}

export function Facts({ facts, large, columns = 4 }: FactsProps) {
  return (
    <SimpleGrid component="dl" cols={{ base: 2, md: columns }} m={0}>
      {Object.entries(facts).map(([name, value]) => (
        <div key={name}>
          <Text component="dt" size="xs" c="dimmed">
            {name}
          </Text>
          <Text component="dd" size={large ? 'lg' : 'sm'} fw={large ? 600 : undefined} className="wrap">
            {value}
          </Text>
        </div>
      ))}
    </SimpleGrid>
  );
}

export function Copyable({ label, text }: { label: string; text: string }) {
  return (
    <Stack gap={4} role="group" aria-label={label}>
      <Group justify="space-between">
        <Text size="sm" fw={500}>
          {label}
        </Text>
        {/* Browsers give the clipboard only to pages on HTTPS or on this machine. */}
        {isSecureContext && (
          <CopyButton value={text}>
            {({ copied, copy }) => (
              <Button variant="default" onClick={copy}>
                {copied ? 'Copied' : 'Copy'}
              </Button>
            )}
          </CopyButton>
        )}
      </Group>
      <Code block className="wrap">
        {text}
      </Code>
    </Stack>
  );
}

export function Warnings({ texts, color = 'yellow' }: { texts: string[]; color?: string }) {
  return texts.map((text) => (
    <Alert key={text} color={color}>
      <Sentence text={text} />
    </Alert>
  ));
}

export function Loading() {
  return <Skeleton h={72} role="status" aria-label="Loading" />;
}

export interface Query<Data> {
  data: Data | undefined;
  error: { message: string } | null;
  refetch: () => unknown;
}

/** What was read last stays in view when a later read fails, under a warning. */
export function Loaded<Data>({
  query: { data, error, refetch },
  children,
}: {
  query: Query<Data>;
  children: (data: Data) => ReactNode;
}) {
  return (
    <>
      {error && (
        <Failure error={error} color={data === undefined ? 'red' : 'yellow'} retry={refetch}>
          {data !== undefined && 'What follows may be out of date.'}
        </Failure>
      )}
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}

/** For a page whose title comes from what is read. If that fails, the failure stands under `title`. */
export function LoadedPage<Data>({ title, ...props }: Parameters<typeof Loaded<Data>>[0] & { title: string }) {
  const loaded = <Loaded {...props} />;
  return props.query.error && props.query.data === undefined ? <Page title={title}>{loaded}</Page> : loaded;
}
