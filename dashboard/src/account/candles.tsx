import {
  CandlestickSeries,
  createSeriesMarkers,
  type IChartApi,
  LineStyle,
  type UTCTimestamp,
} from 'lightweight-charts';
import { useEffect, useState } from 'react';
import { api, type Schemas } from '../api/client';
import { ACCENT, DOWN, UP, useChart } from '../ui/chart';
import { daysAgo, words } from '../ui/format';
import { Loaded } from '../ui/layout';
import { useAccount } from './context';

export const TIMEFRAMES = ['M1', 'M5', 'M15', 'H1', 'H4', 'D1'] as const;
const FILL_DAYS = 30;

function build(chart: IChartApi) {
  const colors = { upColor: UP, downColor: DOWN, wickUpColor: UP, wickDownColor: DOWN };
  const series = chart.addSeries(CandlestickSeries, { ...colors, borderVisible: false });
  return { series, markers: createSeriesMarkers(series) };
}

interface Props {
  symbol: Schemas['SymbolSummaryView'];
  timeframe: (typeof TIMEFRAMES)[number];
  positions: Schemas['PositionView'][] | undefined;
  orders: Schemas['PendingOrderView'][] | undefined;
}

/** In the broker's time, as the terminal's own chart is. */
export function Candles({ symbol: { name: symbol, digits }, timeframe, positions, orders }: Props) {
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
  const { parts, canvas } = useChart(`${symbol} candles, with positions, stops and fills`, 380, build);

  useEffect(() => {
    const bars = (candles.data ?? []).map((bar) => ({ ...bar, time: bar.time as UTCTimestamp }));
    parts?.series.applyOptions({ priceFormat: { type: 'price', precision: digits, minMove: Number(`1e-${digits}`) } });
    parts?.series.setData(bars);
    parts?.markers.setMarkers(
      (deals ?? []).flatMap(({ type, time_msc, volume }) => {
        const bar = bars.findLast(({ time }) => time <= time_msc / 1000);
        const look =
          type === 'buy'
            ? ({ position: 'belowBar', shape: 'arrowUp', color: UP } as const)
            : ({ position: 'aboveBar', shape: 'arrowDown', color: DOWN } as const);
        return bar ? [{ ...look, time: bar.time, text: String(volume) }] : [];
      }),
    );
  }, [parts, candles.data, deals, digits]);

  useEffect(() => {
    if (!parts) return;
    // Not in a clean-up, which would also run once the chart is gone.
    for (const line of parts.series.priceLines()) parts.series.removePriceLine(line);
    [...(positions ?? []), ...(orders ?? [])]
      .filter((held) => held.symbol === symbol)
      .flatMap((held) => [
        {
          price: held.price_open,
          color: ACCENT,
          title: `${words(held.type ?? '')} ${'volume' in held ? held.volume : held.volume_current}`,
        },
        { price: held.sl, color: DOWN, title: 'SL' },
        { price: held.tp, color: UP, title: 'TP' },
      ])
      .filter(({ price }) => price > 0)
      .forEach((line) => parts.series.createPriceLine({ ...line, lineStyle: LineStyle.Dashed }));
  }, [parts, positions, orders, symbol]);

  return (
    <>
      {candles.error && <Loaded query={candles}>{() => null}</Loaded>}
      {canvas}
    </>
  );
}
