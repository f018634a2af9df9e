/** The cells that say how one account stands. */
import { Badge, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { LOSS_RULES } from '../../../src/trading/limits';
import { counted } from '../../../src/wording/for-person';
import type { Schemas } from '../api/client';
import { Gauge } from '../limits/gauge';
import { Profit } from '../ui/badges';
import { moment, money } from '../ui/format';
import { To } from '../ui/layout';
import { Sentence } from '../ui/sentence';

interface Of {
  account: Schemas['AccountStanding'];
}

const GUARD: Record<Of['account']['guard']['state'], { label: string; color: string; isExplained?: true }> = {
  guarded: { label: 'Guarded', color: 'teal' },
  entries_only: { label: 'Entry limits only', color: 'yellow' },
  no_limits: { label: 'No limits', color: 'yellow' },
  not_connected: { label: 'Not guarded', color: 'red', isExplained: true },
  not_answering: { label: 'Not guarded', color: 'red', isExplained: true },
  cannot_close: { label: 'Not guarded', color: 'red', isExplained: true },
  not_watched: { label: 'Not guarded', color: 'red', isExplained: true },
  unmeasured: { label: 'Partly guarded', color: 'yellow', isExplained: true },
};

const BAR_LABELS: Partial<Record<string, string>> = {
  profit_target: 'Target reached',
  pause_after_losses: 'Paused',
};

const relative = new Intl.RelativeTimeFormat('en', { style: 'short' });

function ago(iso: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(iso)) / 60_000);
  if (minutes < 1) return 'moments ago';
  if (minutes < 120) return relative.format(-minutes, 'minute');
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? relative.format(-hours, 'hour') : relative.format(-Math.floor(hours / 24), 'day');
}

function Note({ children }: { children: ReactNode }) {
  return (
    <Text size="xs" c="dimmed">
      {children}
    </Text>
  );
}

const NotKnown = () => (
  <Text span inherit c="dimmed">
    Not known
  </Text>
);

export function Equity({ account: { funds, live } }: Of) {
  if (!funds) return <NotKnown />;
  return (
    <>
      <Text inherit fw={live ? 600 : undefined} c={live ? undefined : 'dimmed'}>
        {money(funds.equity, funds.currency)}
      </Text>
      {!live && (
        <Note>
          <time dateTime={funds.as_of} title={moment(funds.as_of)}>
            As of {ago(funds.as_of)}
          </time>
        </Note>
      )}
    </>
  );
}

export function Today({ account: { live } }: Of) {
  if (!live?.day) return <NotKnown />;
  const { result, closed } = live.day;
  return (
    <>
      {result === null ? <NotKnown /> : <Profit amount={result} />}
      {(result === null || (closed !== 0 && closed !== result)) && <Note>{money(closed)} closed</Note>}
    </>
  );
}

export function OpenRisk({ account: { live } }: Of) {
  if (!live) return <NotKnown />;
  const { open_risk, positions, orders } = live;
  const open = [positions > 0 && counted(positions, 'position'), orders > 0 && counted(orders, 'order')].filter(
    Boolean,
  );
  return (
    <>
      {open_risk === null ? (
        <Text span inherit fw={600} c="var(--loss)">
          Unlimited
        </Text>
      ) : (
        money(open_risk)
      )}
      <Note>{open.join(', ') || 'Nothing open'}</Note>
    </>
  );
}

export function LossRoom({ account: { id, live, guard } }: Of) {
  if (guard.state === 'no_limits' || guard.state === 'entries_only')
    return <To path={`/accounts/${id}/limits`}>No loss limit</To>;
  const gauges = LOSS_RULES.flatMap((rule) => {
    const gauge = live?.gauges[rule];
    return gauge ? <Gauge key={rule} small rule={rule} gauge={gauge} left={`${money(gauge.left)} left`} /> : [];
  });
  if (gauges.length === 0) return <Note>Losses are not measured now.</Note>;
  return (
    <Stack gap={6} className="room">
      {gauges}
    </Stack>
  );
}

export function GuardState({ account: { guard, kill_switch, entries_barred_by, warnings } }: Of) {
  const { label, color, isExplained } = GUARD[guard.state];
  const bar = entries_barred_by.find(({ reason }) => reason !== 'kill_switch');
  const notes = [isExplained ? guard.message : bar?.message, ...warnings].filter(Boolean);
  return (
    <Stack gap={2}>
      <Group gap={4}>
        <Badge color={color}>{label}</Badge>
        {kill_switch.engaged && <Badge color="red">Kill switch on</Badge>}
        {!kill_switch.engaged && bar && <Badge color="yellow">{BAR_LABELS[bar.reason] ?? 'Entries barred'}</Badge>}
      </Group>
      {notes.map((note) => (
        <Note key={note}>
          <Sentence text={note} />
        </Note>
      ))}
    </Stack>
  );
}
