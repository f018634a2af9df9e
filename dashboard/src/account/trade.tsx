import { Grid, NativeSelect, Select } from '@mantine/core';
import { useState } from 'react';
import { api } from '../api/client';
import { useMay } from '../api/session';
import { Hint, Loaded, Section } from '../ui/layout';
import { Orders, Positions } from './book';
import { Candles, TIMEFRAMES } from './candles';
import { useAccount } from './context';
import { Ticket } from './ticket';

export function Trade() {
  const { here, account } = useAccount();
  const enabled = account.status === 'connected';
  const positions = api.useQuery('get', '/v1/accounts/{account}/positions', here, { enabled, refetchInterval: 1000 });
  const orders = api.useQuery('get', '/v1/accounts/{account}/orders', here, { enabled });
  const symbols = api.useQuery('get', '/v1/accounts/{account}/symbols', here, { enabled, refetchInterval: false });
  const [chosen, setChosen] = useState<string | null>(null);
  const [timeframe, setTimeframe] = useState<(typeof TIMEFRAMES)[number]>('M5');
  const mayTrade = useMay('trade');
  if (!enabled) return <Hint>Prices, positions and orders show once the account is connected.</Hint>;

  // Never by what is open: the ticket's symbol must not change under a hand that is filling it in.
  const symbol =
    symbols.data?.find(({ name }) => (chosen ? name === chosen : name.startsWith('EURUSD'))) ?? symbols.data?.[0];
  const pickers = (
    <>
      <Select
        aria-label="Symbol"
        size="xs"
        w={130}
        searchable
        limit={50}
        allowDeselect={false}
        value={symbol?.name ?? null}
        data={symbols.data?.map(({ name }) => name)}
        onChange={setChosen}
      />
      <NativeSelect
        aria-label="Timeframe"
        size="xs"
        value={timeframe}
        data={[...TIMEFRAMES]}
        onChange={({ target }) => setTimeframe(TIMEFRAMES[target.selectedIndex] ?? 'M5')}
      />
    </>
  );
  return (
    <>
      <Grid>
        <Grid.Col span={{ base: 12, md: mayTrade ? 8 : 12 }}>
          <Section title="Chart" actions={pickers}>
            <Loaded query={symbols}>
              {() =>
                symbol ? (
                  <Candles
                    key={symbol.name + timeframe}
                    symbol={symbol}
                    timeframe={timeframe}
                    positions={positions.data}
                    orders={orders.data}
                  />
                ) : (
                  <Hint>The broker lists no symbols. Look at the terminal's log.</Hint>
                )
              }
            </Loaded>
          </Section>
        </Grid.Col>
        {mayTrade && symbol && (
          <Grid.Col span={{ base: 12, md: 4 }}>
            <Ticket key={symbol.name} symbol={symbol} />
          </Grid.Col>
        )}
      </Grid>
      <Section title="Positions">
        <Loaded query={positions}>{(rows) => <Positions rows={rows} />}</Loaded>
      </Section>
      <Section title="Pending orders">
        <Loaded query={orders}>{(rows) => <Orders rows={rows} />}</Loaded>
      </Section>
    </>
  );
}
