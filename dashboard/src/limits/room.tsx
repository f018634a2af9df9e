/** What is left of each limit, and the floors on the equity curve. */
import { NativeSelect, SimpleGrid, Stack } from '@mantine/core';
import { useState } from 'react';
import { useAccount } from '../account/context';
import { EquityChart, type Floor } from '../account/equity-chart';
import { useEquityCurve } from '../account/equity-curve';
import { api, type Schemas } from '../api/client';
import { DOWN } from '../ui/chart';
import { moment, money } from '../ui/format';
import { Hint, Loaded, Section } from '../ui/layout';
import { BarsOnPage } from './entry-bars';
import { Gauge, leftOf } from './gauge';

const PERIODS = [1, 7, 30, 90].map((days) => ({
  value: String(days),
  label: days === 1 ? 'Last 24 hours' : `Last ${days} days`,
}));
const FLOORS = [
  { rule: 'daily_loss', title: 'Daily floor', color: '#b35c00' },
  { rule: 'max_drawdown', title: 'Drawdown floor', color: DOWN },
];

export function Room() {
  const { account, here } = useAccount();
  const [days, setDays] = useState(1);
  const isConnected = account.status === 'connected';
  const risk = api.useQuery('get', '/v1/accounts/{account}/risk', here, {
    refetchInterval: 2000,
    enabled: isConnected,
  });
  const curve = useEquityCurve(account.id, days);
  const status = isConnected ? risk.data : undefined;
  const floors = FLOORS.flatMap(({ rule, ...line }): Floor[] => {
    const price = status?.gauges[rule]?.floor;
    return price === undefined ? [] : [{ ...line, price }];
  });
  const period = (
    <NativeSelect
      aria-label="Period"
      data={PERIODS}
      value={days}
      onChange={({ target }) => setDays(Number(target.value))}
    />
  );
  return (
    <>
      <BarsOnPage bars={status?.entries_barred_by ?? []} />
      <Section title="What is left" actions={period}>
        <Loaded query={curve}>{(read) => <EquityChart curve={read} floors={floors} />}</Loaded>
        {isConnected ? (
          <Loaded query={risk}>{(read) => <Gauges status={read} />}</Loaded>
        ) : (
          <Hint>While the account is not connected, its losses are not measured and no limit can close anything.</Hint>
        )}
      </Section>
    </>
  );
}

function Gauges({ status: { gauges, currency, open_risk, day_ends_at } }: { status: Schemas['RiskStatus'] }) {
  const all = Object.entries(gauges);
  return (
    <>
      {all.length > 0 && (
        <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xl" verticalSpacing="md">
          {all.map(([rule, gauge]) => {
            const { floor } = gauge;
            return (
              <Stack key={rule} gap={4}>
                <Gauge rule={rule} gauge={gauge} left={leftOf(rule, gauge, currency)} />
                {floor !== undefined && <Hint>Everything is closed at an equity of {money(floor, currency)}.</Hint>}
              </Stack>
            );
          })}
        </SimpleGrid>
      )}
      <Hint>
        {!gauges.daily_loss &&
          !gauges.max_drawdown &&
          'Set a daily loss or a drawdown below to see its floor on the curve. '}
        {open_risk === null && 'The open risk is unlimited, because a position or an order has no stop, or no price. '}
        {Boolean(open_risk) && `If every stop is hit, ${money(open_risk, currency)} more is lost. `}
        The day ends on {moment(day_ends_at)}.
      </Hint>
    </>
  );
}
