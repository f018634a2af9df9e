import { Box, Group, Text } from '@mantine/core';
import { type IChartApi, LineSeries } from 'lightweight-charts';
import { useEffect, useMemo } from 'react';
import type { Schemas } from '../api/client';
import { Profit } from '../ui/badges';
import { ACCENT, MONEY_SCALE, showWhole, useChart } from '../ui/chart';
import { Hint, Section } from '../ui/layout';
import { onEveryDay } from './curve-points';

/** They can be told apart on both themes. More lines than these could not be. */
const COLORS = [ACCENT, '#f08c00', '#0ca678', '#d6336c', '#22b8cf', '#ae3ec9', '#868e96'];

function build(chart: IChartApi) {
  showWhole(chart);
  chart.applyOptions({ timeScale: { timeVisible: false } });
  const look = { lineWidth: 2, priceLineVisible: false, lastValueVisible: false, priceFormat: MONEY_SCALE } as const;
  return COLORS.map((color) => chart.addSeries(LineSeries, { color, ...look }));
}

export function StrategyCurves({ report: { by_strategy, by_day } }: { report: Schemas['PerformanceReport'] }) {
  const { chart, parts: lines, canvas } = useChart("Each strategy's running result", 280, build);
  const drawn = useMemo(() => {
    const largest = by_strategy.toSorted((a, b) => Math.abs(b.net) - Math.abs(a.net)).slice(0, COLORS.length);
    return by_strategy.filter((strategy) => largest.includes(strategy));
  }, [by_strategy]);

  useEffect(() => {
    const days = by_day.map(({ day }) => day);
    lines?.forEach((line, index) => {
      const curve = drawn[index]?.curve;
      line.setData(curve ? onEveryDay(curve, days) : []);
    });
    chart?.timeScale().fitContent();
  }, [chart, lines, drawn, by_day]);

  return (
    <Section title="Curves by strategy">
      <Group gap="md" style={{ rowGap: 4 }}>
        {drawn.map(({ strategy, name, net }, index) => (
          <Text key={strategy} size="sm" className="wrap">
            <Box component="span" className="swatch" bg={COLORS[index]} />
            {name} <Profit amount={net} />
          </Text>
        ))}
      </Group>
      {canvas}
      {by_strategy.length > drawn.length && (
        <Hint>
          These are the {drawn.length} of {by_strategy.length} with the largest results. Choose another under Strategy.
        </Hint>
      )}
    </Section>
  );
}
