import { Card, Text } from '@mantine/core';
import { useInterval } from '@mantine/hooks';
import { useState } from 'react';
import { counted } from '../../../src/wording/for-person';
import type { Schemas } from '../api/client';
import { openProfit, useLiveFigures } from '../api/stream';
import { Profit } from '../ui/badges';
import { moment, money } from '../ui/format';
import { Facts } from '../ui/layout';

/** A connected account's figures are read more often than this, with the stream or without it. */
const OLD_AFTER_MS = 15_000;
const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

function ageOf(ms: number): string {
  const unit = UNITS.find(([, unitMs]) => ms >= unitMs);
  return unit ? counted(Math.floor(ms / unit[1]), unit[0]) : 'less than a minute';
}

/** An account's money. Figures that are not live say how old they are. */
export function Figures({ account: { id, status, live } }: { account: Schemas['AccountStatus'] }) {
  const [nowMs, setNowMs] = useState(Date.now);
  useInterval(() => setNowMs(Date.now()), 5000, { autoInvoke: true });
  const streamed = useLiveFigures(id);
  const fresh = status === 'connected' ? streamed : undefined;
  const figures = fresh ?? live ?? undefined;
  const ageMs = live?.figures_at ? nowMs - Date.parse(live.figures_at) : undefined;
  const isOld = !fresh && (status !== 'connected' || (ageMs ?? 0) > OLD_AFTER_MS);
  const currency = live?.currency;
  return (
    <Card component="section" aria-label="Figures" withBorder bg="var(--mantine-color-body)">
      <Facts
        large
        facts={{
          Equity: money(figures?.equity, currency),
          'Open profit': <Profit amount={openProfit(figures)} />,
          Balance: money(figures?.balance, currency),
          'Free margin': money(figures?.margin_free, currency),
        }}
      />
      {isOld && figures?.equity != null && (
        <Text size="sm" mt="xs" c="var(--mantine-color-yellow-light-color)">
          {ageMs === undefined
            ? 'Not live: these figures are from when it was last connected.'
            : `Not live: these figures are ${ageOf(ageMs)} old, from ${moment(live?.figures_at)}.`}
        </Text>
      )}
    </Card>
  );
}
