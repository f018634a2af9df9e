import { Group, Progress, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { money } from '../ui/format';

const NEAR_PERCENT = 80;

export const GAUGE_LABELS: Record<string, string | undefined> = {
  daily_loss: 'Daily loss',
  max_drawdown: 'Drawdown',
  max_total_lots: 'Lots',
  max_open_positions: 'Open positions',
  max_entries_per_day: 'Entries today',
  max_open_risk: 'Open risk',
  max_requests_per_day: 'Requests to the broker today',
};

export function leftOf(rule: string, { limit, left, floor }: Schemas['Gauge'], currency: string): string {
  const isMoney = floor !== undefined || rule === 'max_open_risk';
  return isMoney ? `${money(left)} left of ${money(limit, currency)}` : `${left} left of ${limit}`;
}

interface GaugeProps {
  rule: string;
  gauge: Schemas['Gauge'];
  /** What is left, in words. */
  left: ReactNode;
  small?: boolean;
}

/** The bar fills as the limit is used up. */
export function Gauge({ rule, gauge: { limit, used }, left, small }: GaugeProps) {
  const label = GAUGE_LABELS[rule];
  const percent = Math.min(100, Math.max(0, limit > 0 ? (used / limit) * 100 : 100));
  return (
    <Stack gap={small ? 2 : 4}>
      <Group justify="space-between" align="baseline" gap="0 1rem" fz={small ? 'xs' : 'sm'}>
        <Text span inherit fw={small ? undefined : 600} c={small ? 'dimmed' : undefined}>
          {label}
        </Text>
        <span>{left}</span>
      </Group>
      <Progress
        aria-label={`${label ?? 'Limit'}, used`}
        size={small ? 'sm' : 'lg'}
        value={percent}
        color={percent >= 100 ? 'red.7' : percent >= NEAR_PERCENT ? 'yellow.7' : 'teal.7'}
      />
    </Stack>
  );
}
