import { Anchor, Text, useComputedColorScheme } from '@mantine/core';
import { createChart, type IChartApi, type UTCTimestamp } from 'lightweight-charts';
import { useCallback, useEffect, useState } from 'react';
import { money } from './format';

export const [UP, DOWN, ACCENT] = ['#089981', '#f23645', '#4c6ef5'];

export const MONEY_SCALE = { type: 'custom', minMove: 0.01, formatter: (price: number) => money(price) } as const;

/** For a curve that is not zoomed or scrolled. A year of hours has to fit a phone. */
export function showWhole(chart: IChartApi): void {
  chart.applyOptions({
    timeScale: { minBarSpacing: 0.01, fixLeftEdge: true, fixRightEdge: true, rightOffset: 0 },
    handleScroll: false,
    handleScale: false,
  });
}

/** The library draws every time as UTC, so a moment is shifted to read as the browser's own clock does. */
export function chartLine(points: { at: string | number; equity: number }[]): { time: UTCTimestamp; value: number }[] {
  const shifted = (at: Date) => Math.floor(at.getTime() / 1000) - at.getTimezoneOffset() * 60;
  // By time, since an hour comes twice when the clocks go back.
  const values = new Map(points.map(({ at, equity }) => [shifted(new Date(at)), equity]));
  return [...values].sort(([a], [b]) => a - b).map(([time, value]) => ({ time: time as UTCTimestamp, value }));
}

/** `build` adds the series, and must be the same function on every render. */
export function useChart<Parts>(label: string, height: number, build: (chart: IChartApi) => Parts) {
  const [made, setMade] = useState<{ chart: IChartApi; parts: Parts }>();
  const isDark = useComputedColorScheme() === 'dark';

  const mount = useCallback(
    (element: HTMLDivElement) => {
      const chart = createChart(element, {
        autoSize: true,
        // Its logo needs an inline style. The credit is under the chart instead.
        layout: { attributionLogo: false, background: { color: 'transparent' } },
        localization: { locale: 'en-US' },
        handleScroll: { vertTouchDrag: false },
        timeScale: { timeVisible: true, rightOffset: 14, borderVisible: false, lockVisibleTimeRangeOnResize: true },
        rightPriceScale: { borderVisible: false, entireTextOnly: true },
      });
      setMade({ chart, parts: build(chart) });
      return () => chart.remove();
    },
    [build],
  );

  useEffect(() => {
    const lines = { color: isDark ? '#333' : '#eef0f3' };
    made?.chart.applyOptions({
      layout: { textColor: isDark ? '#a9acb2' : '#596069' },
      grid: { vertLines: lines, horzLines: lines },
    });
  }, [made, isDark]);

  const canvas = (
    <div>
      <div ref={mount} role="img" aria-label={label} style={{ height }} />
      <Text size="xs" c="dimmed" ta="right">
        Lightweight Charts™ ©{' '}
        <Anchor href="https://www.tradingview.com/" rel="noreferrer" underline="always">
          TradingView, Inc.
        </Anchor>
      </Text>
    </div>
  );
  return { ...made, canvas };
}
