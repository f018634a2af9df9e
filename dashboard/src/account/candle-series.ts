/** Candles with marks for fills, as an account's chart and a trade's both draw them. */
import { CandlestickSeries, createSeriesMarkers, type IChartApi, type UTCTimestamp } from 'lightweight-charts';
import { useEffect } from 'react';
import type { Schemas } from '../api/client';
import { DOWN, UP, useChart } from '../ui/chart';
import { useScale } from './chart-scale';
import { dealMarks, type MarkedFill } from './deal-marks';

const MARK_LOOKS = {
  buy: { position: 'belowBar', shape: 'arrowUp', color: UP },
  sell: { position: 'aboveBar', shape: 'arrowDown', color: DOWN },
} as const;

function build(chart: IChartApi) {
  const colors = { upColor: UP, downColor: DOWN, wickUpColor: UP, wickDownColor: DOWN };
  const series = chart.addSeries(CandlestickSeries, { ...colors, borderVisible: false });
  return { series, markers: createSeriesMarkers(series) };
}

interface Drawn {
  candles: Schemas['CandleView'][] | undefined;
  fills: readonly MarkedFill[] | undefined;
  digits: number;
}

/** Candles and fills are on the broker's clock, as in the terminal's own chart. */
export function useCandleSeries(label: string, { candles, fills, digits }: Drawn) {
  const { chart, parts, canvas } = useChart(label, 380, build);
  const scale = useScale(chart, parts?.series);
  const candlePx = scale?.candlePx ?? 0;

  useEffect(() => {
    parts?.series.applyOptions({ priceFormat: { type: 'price', precision: digits, minMove: Number(`1e-${digits}`) } });
    parts?.series.setData((candles ?? []).map((bar) => ({ ...bar, time: bar.time as UTCTimestamp })));
  }, [parts, candles, digits]);

  useEffect(() => {
    const times = (candles ?? []).map(({ time }) => time);
    parts?.markers.setMarkers(
      dealMarks(fills ?? [], times, candlePx).map(({ time, side, text }) => ({
        ...MARK_LOOKS[side],
        time: time as UTCTimestamp,
        text,
      })),
    );
  }, [parts, candles, fills, candlePx]);

  return { chart, series: parts?.series, scale, canvas };
}
