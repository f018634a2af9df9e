/** Progress to the target, and the counts that a firm keeps. */
import { Group, Progress, Stack, Text } from '@mantine/core';
import type { Schemas } from '../api/client';
import { programmeName } from '../limits/describe';
import { Gauge, GAUGE_LABELS, leftOf } from '../limits/gauge';
import { money } from '../ui/format';
import { Hint, Section } from '../ui/layout';

type Status = Schemas['RiskStatus'];

export function Challenge({ status: { limits, progress, gauges, currency } }: { status: Status }) {
  const { profit_target: target, min_trading_days: days, best_day: best, pause_after_losses: run } = progress ?? {};
  const counts = Object.entries(gauges).filter(([rule, { floor }]) => floor === undefined && GAUGE_LABELS[rule]);
  if (progress === undefined && counts.length === 0) return null;
  return (
    <Section title="Progress" hint={limits.from_preset && programmeName(limits.from_preset)}>
      {progress === null && <Hint>It cannot be measured just now.</Hint>}
      {target && (
        <Step
          label="Profit target"
          text={`${money(target.profit)} of ${money(target.target, currency)}`}
          share={target.profit / target.target}
          note={target.reached ? 'Reached.' : `${money(target.left)} to go, in closed profit.`}
        />
      )}
      {days && (
        <Step
          label="Days traded"
          text={`${days.done} of ${days.required}`}
          share={days.done / days.required}
          note={days.met ? 'Met.' : days.today_counts ? 'Today counts.' : 'Today does not count yet.'}
        />
      )}
      {best && (
        <Step
          label="Best day"
          text={best.share_percent === null ? 'No profit yet' : `${best.share_percent}% of the profit`}
          note={`It may be ${best.max_percent}%.${best.profit_needed > 0 ? ` Other days must add ${money(best.profit_needed, currency)}.` : ''}`}
        />
      )}
      {run && <Step label="Losses in a row" text={String(run.losses)} note={`Entries pause after ${run.limit}.`} />}
      {counts.map(([rule, gauge]) => (
        <Gauge key={rule} rule={rule} gauge={gauge} left={leftOf(rule, gauge, currency)} />
      ))}
    </Section>
  );
}

/** Its bar fills towards a goal, where a gauge's fills towards a limit. */
function Step({ label, text, share, note }: { label: string; text: string; share?: number; note: string }) {
  return (
    <Stack gap={4}>
      <Group justify="space-between" gap="0 1rem" fz="sm">
        <Text span inherit fw={600}>
          {label}
        </Text>
        <span>{text}</span>
      </Group>
      {share !== undefined && <Progress aria-label={label} size="lg" value={Math.min(1, Math.max(0, share)) * 100} />}
      <Hint>{note}</Hint>
    </Stack>
  );
}
