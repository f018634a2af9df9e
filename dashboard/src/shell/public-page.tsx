import { Card, Center, Group, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';
import icon from '../icon.svg';
import { Toasts } from './toasts';

export function Brand() {
  return (
    <Group gap={8} wrap="nowrap">
      <img src={icon} alt="" width={26} height={26} />
      <Text fw={700}>Fillgate</Text>
    </Group>
  );
}

/** A page that stands alone, outside any workspace. */
export function PublicPage({ title, children }: { title: string; children: ReactNode }) {
  useDocumentTitle(`${title} · Fillgate`);
  return (
    <Center component="main" mih="100dvh" p="md">
      <Card withBorder w={440} maw="100%" p="lg" bg="var(--mantine-color-body)">
        <Stack>
          <Brand />
          <Title order={1} className="wrap">
            {title}
          </Title>
          {children}
        </Stack>
      </Card>
      <Toasts inBar />
    </Center>
  );
}
