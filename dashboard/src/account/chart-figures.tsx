import { Text } from '@mantine/core';
import { api, type Schemas } from '../api/client';
import { useAccount } from './context';

const READ_EVERY_MS = 60_000;

/** The ranges that stops and targets are often set by. Without them the chart is still whole, so a failure is not shown. */
export function ChartFigures(props: { symbol: Schemas['SymbolView']; timeframe: Schemas['Figures']['timeframe'] }) {
  const { symbol, timeframe } = props;
  const { data } = api.useQuery(
    'get',
    '/v1/accounts/{account}/symbols/{symbol}/figures',
    { params: { path: { ...useAccount().path, symbol: symbol.name }, query: { timeframe } } },
    { refetchInterval: READ_EVERY_MS },
  );
  const price = (value: number) => value.toFixed(symbol.digits);
  const range = (name: string, of?: { low: number; high: number } | null) =>
    of && `${name} ${price(of.low)} to ${price(of.high)}`;
  const figures = [
    data?.atr != null && `ATR (14) ${price(data.atr)}`,
    range('Previous day', data?.previous_day),
    range('Previous week', data?.previous_week),
  ];
  return (
    <Text size="xs" c="dimmed" mih="1lh">
      {figures.filter(Boolean).join(' · ')}
    </Text>
  );
}
