import { VisuallyHidden } from '@mantine/core';
import { AreaSeries, type AutoscaleInfo, type IChartApi, LineStyle } from 'lightweight-charts';
import { useEffect, useMemo } from 'react';
import type { Schemas } from '../api/client';
import { ACCENT, chartLine, MONEY_SCALE, showWhole, useChart } from '../ui/chart';
import { money } from '../ui/format';
import { Hint } from '../ui/layout';
import { evenlySpaced } from './equity-points';

/** An equity at which everything is closed. */
export interface Floor {
  title: string;
  price: number;
  color: string;
}

interface EquityChartProps {
  curve: Schemas['EquityCurve'];
  floors?: Floor[];
}

export function EquityChart({ curve, floors = [] }: EquityChartProps) {
  if (curve.points.length === 0) return <Hint>The curve appears once the account has been connected.</Hint>;
  return <Drawn curve={curve} floors={floors} />;
}

function build(chart: IChartApi) {
  showWhole(chart);
  return chart.addSeries(AreaSeries, {
    lineColor: ACCENT,
    lineWidth: 2,
    topColor: `${ACCENT}44`,
    bottomColor: `${ACCENT}00`,
    priceLineVisible: false,
    priceFormat: MONEY_SCALE,
  });
}

function Drawn({ curve, floors: given }: Required<EquityChartProps>) {
  const { chart, parts: series, canvas } = useChart('The equity curve', 260, build);
  useEffect(() => {
    series?.setData(chartLine(evenlySpaced(curve)));
    chart?.timeScale().fitContent();
  }, [chart, series, curve]);

  // The list is new with each reading, but is drawn again only when it differs.
  const key = JSON.stringify(given);
  const floors = useMemo(() => JSON.parse(key) as Floor[], [key]);
  useEffect(() => {
    if (!series) return;
    for (const line of series.priceLines()) series.removePriceLine(line);
    for (const floor of floors) series.createPriceLine({ ...floor, lineWidth: 2, lineStyle: LineStyle.Dashed });
    series.applyOptions({
      autoscaleInfoProvider: (ofCurve: () => AutoscaleInfo | null) => including(floors, ofCurve()),
    });
  }, [series, floors]);

  return (
    <div>
      {canvas}
      <VisuallyHidden>{floors.map(({ title, price }) => `${title} at ${money(price)}. `)}</VisuallyHidden>
    </div>
  );
}

/** The library scales to the curve alone, which would leave the floors out of sight. A level curve gets some room too. */
function including(floors: Floor[], scale: AutoscaleInfo | null): AutoscaleInfo | null {
  if (!scale?.priceRange) return scale;
  const prices = [scale.priceRange.minValue - 1, scale.priceRange.maxValue + 1, ...floors.map(({ price }) => price)];
  return { priceRange: { minValue: Math.min(...prices), maxValue: Math.max(...prices) } };
}
