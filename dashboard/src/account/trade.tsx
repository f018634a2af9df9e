import './trade.css';
import { Grid, NativeSelect, Select } from '@mantine/core';
import { useMemo, useState } from 'react';
import { api } from '../api/client';
import { useMay } from '../api/session';
import { Hint, Loaded, Section } from '../ui/layout';
import { useFilter } from '../ui/rows';
import { Orders, Positions } from './book';
import { Candles, TIMEFRAMES } from './candles';
import { useAccount } from './context';
import { holdingOf } from './holding';
import { WinnersToBreakEven } from './position-plan';
import { useSymbol } from './prices';
import { Ticket } from './ticket';

export function Trade() {
  const { here, account } = useAccount();
  const enabled = account.status === 'connected';
  const positions = api.useQuery('get', '/v1/accounts/{account}/positions', here, { enabled, refetchInterval: 1000 });
  const orders = api.useQuery('get', '/v1/accounts/{account}/orders', here, { enabled });
  const symbols = api.useQuery('get', '/v1/accounts/{account}/symbols', here, { enabled, refetchInterval: false });
  const [chosen, setChosen] = useFilter('symbol');
  const [search, setSearch] = useState<string>();
  const [timeframe, setTimeframe] = useState<(typeof TIMEFRAMES)[number]>('M5');
  const mayTrade = useMay('trade');

  const names = useMemo(() => symbols.data?.map(({ name }) => name) ?? [], [symbols.data]);
  // Never by what is open: the ticket's symbol must not change under a hand that is filling it in.
  const name = names.find((each) => each === chosen) ?? names.find((each) => each.startsWith('EURUSD')) ?? names[0];
  const symbol = useSymbol(account.id, name ?? '');
  const holdings = useMemo(
    () => [...(positions.data ?? []), ...(orders.data ?? [])].filter((row) => row.symbol === name).map(holdingOf),
    [positions.data, orders.data, name],
  );
  if (!enabled) return <Hint>Prices, positions and orders show once the account is connected.</Hint>;

  // A whole name is chosen as it is typed, and nothing can be ordered while the box holds anything else.
  const isName = (text: string, each = '') => text.trim().toLowerCase() === each.toLowerCase();
  const type = (text: string) => {
    setSearch(text);
    const match = names.find((each) => each === text) ?? names.find((each) => isName(text, each));
    if (match) setChosen(match);
  };
  const pickers = (
    <>
      <Select
        aria-label="Symbol"
        w={150}
        searchable
        selectFirstOptionOnChange
        limit={50}
        allowDeselect={false}
        nothingFoundMessage="No such symbol"
        value={name ?? null}
        data={names}
        searchValue={search ?? name ?? ''}
        onInput={({ currentTarget }) => type(currentTarget.value)}
        onFocus={({ currentTarget }) => currentTarget.select()}
        onBlur={() => setSearch(undefined)}
        onOptionSubmit={(picked) => {
          setChosen(picked);
          setSearch(undefined);
        }}
      />
      <NativeSelect
        aria-label="Timeframe"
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
                name ? (
                  <Loaded query={symbol}>
                    {(read) => (
                      <Candles key={name + timeframe} symbol={read} timeframe={timeframe} holdings={holdings} />
                    )}
                  </Loaded>
                ) : (
                  <Hint>The broker lists no symbols. Look at the terminal's log.</Hint>
                )
              }
            </Loaded>
          </Section>
        </Grid.Col>
        {mayTrade && symbol.data && (
          <Grid.Col span={{ base: 12, md: 4 }}>
            <Section title={`Order on ${symbol.data.name}`}>
              <Ticket key={name} symbol={symbol.data} isPicking={search !== undefined && !isName(search, name)} />
            </Section>
          </Grid.Col>
        )}
      </Grid>
      <Section title="Positions" actions={Boolean(positions.data?.length) && <WinnersToBreakEven />}>
        <Loaded query={positions}>{(rows) => <Positions rows={rows} />}</Loaded>
      </Section>
      <Section title="Pending orders">
        <Loaded query={orders}>{(rows) => <Orders rows={rows} />}</Loaded>
      </Section>
    </>
  );
}
