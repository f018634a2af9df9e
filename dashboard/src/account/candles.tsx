import { Box, Group, NativeSelect, Text } from '@mantine/core';
import type { AutoscaleInfo } from 'lightweight-charts';
import { useEffect, useState } from 'react';
import { api, type Schemas } from '../api/client';
import { useMay } from '../api/session';
import { daysAgo } from '../ui/format';
import { Loaded } from '../ui/layout';
import { useCandleSeries } from './candle-series';
import { ChartFigures } from './chart-figures';
import { lineOfMove, linesOf } from './chart-lines';
import { withLevels } from './chart-scale';
import { useAccount } from './context';
import type { Holding } from './holding';
import { LevelHandle } from './level-handle';
import { LEVEL_KINDS, type Term } from './levels';
import { ConfirmMove, type Move } from './modify';

export const TIMEFRAMES = ['M1', 'M5', 'M15', 'H1', 'H4', 'D1'] as const;
const FILL_DAYS = 30;

interface Props {
  symbol: Schemas['SymbolView'];
  timeframe: (typeof TIMEFRAMES)[number];
  /** Those on this symbol. */
  holdings: Holding[];
}

function useCandleChart({ symbol: { name: symbol, digits }, timeframe }: Pick<Props, 'symbol' | 'timeframe'>) {
  const { path } = useAccount();
  const [period] = useState(() => ({ from: daysAgo(FILL_DAYS), to: daysAgo(-FILL_DAYS) }));
  const candles = api.useQuery(
    'get',
    '/v1/accounts/{account}/symbols/{symbol}/candles',
    { params: { path: { ...path, symbol }, query: { timeframe, limit: 200 } } },
    { refetchInterval: 2000 },
  );
  const { data: deals } = api.useQuery(
    'get',
    '/v1/accounts/{account}/history/deals',
    { params: { path, query: { ...period, symbol, limit: 200 } } },
    { refetchInterval: false },
  );
  const label = `${symbol} candles, with positions, stops and fills`;
  return { candles, ...useCandleSeries(label, { candles: candles.data, fills: deals, digits }) };
}

export function Candles({ symbol, timeframe, holdings }: Props) {
  const { candles, series, scale, canvas } = useCandleChart({ symbol, timeframe });
  const mayTrade = useMay('trade');
  const [chosenId, setChosenId] = useState<string>();
  const chosen = holdings.find(({ id }) => id === chosenId) ?? holdings[0];
  // Each names its holding, so that it can never pass to another when that one closes.
  const [moving, setMoving] = useState<Move & { id: string }>();
  const [dropped, setDropped] = useState<Move & { id: string }>();
  const move = [dropped, moving].find((each) => each && each.id === chosen?.id);

  useEffect(() => {
    if (!series) return;
    // Not in a clean-up, which would also run once the chart is gone.
    for (const line of series.priceLines()) series.removePriceLine(line);
    for (const line of holdings.flatMap((holding) => linesOf(holding, holding === chosen)))
      series.createPriceLine(line);
    if (chosen && move?.price) series.createPriceLine(lineOfMove(chosen, move, symbol));
    const levels = Object.values(chosen?.terms ?? {});
    series.applyOptions({ autoscaleInfoProvider: (own: () => AutoscaleInfo | null) => withLevels(own(), levels) });
  }, [series, holdings, chosen, move, symbol]);

  const terms: readonly Term[] = chosen?.isPending ? [...LEVEL_KINDS, 'price'] : LEVEL_KINDS;
  return (
    <>
      {candles.error && <Loaded query={candles}>{() => null}</Loaded>}
      <Box pos="relative">
        {canvas}
        {mayTrade &&
          chosen &&
          scale &&
          terms.map((term) => (
            <LevelHandle
              key={`${chosen.id} ${term}`}
              holding={chosen}
              term={term}
              grid={symbol}
              scale={scale}
              movedTo={move?.term === term ? move.price : undefined}
              onMove={(price) => {
                setChosenId(chosen.id);
                setMoving(price === undefined ? undefined : { id: chosen.id, term, price });
              }}
              onDrop={(price) => {
                setChosenId(chosen.id);
                setMoving(undefined);
                setDropped({ id: chosen.id, term, price });
              }}
            />
          ))}
      </Box>
      <ChartFigures symbol={symbol} timeframe={timeframe} />
      {chosen && (
        <Group justify="space-between" gap="xs">
          {holdings.length > 1 && (
            <NativeSelect
              aria-label="Lines of"
              value={chosen.id}
              data={holdings.map(({ id, label, ticket }) => ({ value: id, label: `${label}, ticket ${ticket}` }))}
              onChange={({ target }) => setChosenId(target.value)}
            />
          )}
          {mayTrade && (
            <Text size="xs" c="dimmed">
              Drag SL or TP, or use the arrow keys and Enter. You confirm before anything is sent.
            </Text>
          )}
        </Group>
      )}
      {chosen && dropped?.id === chosen.id && (
        <ConfirmMove
          holding={chosen}
          move={dropped}
          onClose={() => setDropped((now) => (now === dropped ? undefined : now))}
        />
      )}
    </>
  );
}
