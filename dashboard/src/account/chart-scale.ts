import type { AutoscaleInfo, IChartApi, ISeriesApi } from 'lightweight-charts';
import { useEffect, useState } from 'react';

/** What the chart shows at the moment: the prices at its edges, and its sizes in pixels. */
export interface Scale {
  top: number;
  bottom: number;
  heightPx: number;
  candlePx: number;
}

export const yOf = ({ top, bottom, heightPx }: Scale, price: number) => ((top - price) / (top - bottom)) * heightPx;
export const priceAt = ({ top, bottom, heightPx }: Scale, y: number) => top - (y / heightPx) * (top - bottom);

export function useScale(chart: IChartApi | undefined, series: ISeriesApi<'Candlestick'> | undefined) {
  const [scale, setScale] = useState<Scale>();
  useEffect(() => {
    if (!chart || !series) return;
    let frame = 0;
    const read = () => {
      const heightPx = chart.paneSize().height;
      const [top, bottom] = [series.coordinateToPrice(0), series.coordinateToPrice(heightPx)];
      if (top === null || bottom === null || top === bottom) return;
      const now = { top, bottom, heightPx, candlePx: chart.timeScale().options().barSpacing };
      setScale((before) => (JSON.stringify(before) === JSON.stringify(now) ? before : now));
    };
    // The library has no event for a change of its price scale, but it tells a primitive of every redraw.
    series.attachPrimitive({
      updateAllViews() {
        cancelAnimationFrame(frame);
        frame = requestAnimationFrame(read);
      },
    });
    return () => cancelAnimationFrame(frame);
  }, [chart, series]);
  return scale;
}

/** How far from the candles a level is still taken into view, in multiples of their own range. */
const REACH = 3;

/** Widens the candles' range to the levels near them. A far one would flatten the candles. */
export function withLevels(candles: AutoscaleInfo | null, levels: readonly number[]): AutoscaleInfo | null {
  if (!candles?.priceRange) return candles;
  const { minValue, maxValue } = candles.priceRange;
  const reach = (maxValue - minValue) * REACH;
  const near = levels.filter((price) => price > 0 && price >= minValue - reach && price <= maxValue + reach);
  return including(candles, near);
}

export function including(scale: AutoscaleInfo | null, prices: readonly number[]): AutoscaleInfo | null {
  if (!scale?.priceRange) return scale;
  const { minValue, maxValue } = scale.priceRange;
  return { ...scale, priceRange: { minValue: Math.min(minValue, ...prices), maxValue: Math.max(maxValue, ...prices) } };
}
