/** How an account stands against its rules, at a glance. */
import { SimpleGrid } from '@mantine/core';
import { useAccount } from '../account/context';
import { api, type Schemas } from '../api/client';
import { BarsOnPage } from '../limits/entry-bars';
import { Hint, Loaded, Section, Warnings } from '../ui/layout';
import { Challenge } from './challenge';
import { Floors } from './floors';
import { LargestTrade } from './largest-trade';
import { NextEvent } from './next-event';

export function RiskPage() {
  const { account, here } = useAccount();
  const isConnected = account.status === 'connected';
  const risk = api.useQuery('get', '/v1/accounts/{account}/risk', here, {
    refetchInterval: 2000,
    enabled: isConnected,
  });
  if (isConnected) return <Loaded query={risk}>{(status) => <Glance status={status} />}</Loaded>;
  return (
    <Section title="Floors">
      <Hint>While the account is not connected, its losses are not measured and no limit can close anything.</Hint>
    </Section>
  );
}

function Glance({ status }: { status: Schemas['RiskStatus'] }) {
  return (
    <>
      <BarsOnPage bars={status.entries_barred_by} />
      <Warnings texts={[...(status.warnings ?? []), ...(status.caveats ?? [])]} />
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        <Floors status={status} />
        <LargestTrade status={status} />
        <Challenge status={status} />
        <NextEvent status={status} />
      </SimpleGrid>
    </>
  );
}
