import { Group, Progress, SimpleGrid, Stack } from '@mantine/core';
import { api, http, type Schemas } from '../api/client';
import { Action } from '../ui/form';
import { moment, money, words } from '../ui/format';
import { Facts, Hint, Loaded, Section, Warnings } from '../ui/layout';
import { Rows } from '../ui/rows';
import { useAccount } from './context';
import { describeLimits, LIMIT_FIELDS } from './limit-fields';

type Limits = Schemas['Limits'];
type Hours = NonNullable<Limits['trading_hours']>[number];
type Blackout = NonNullable<Limits['blackouts']>[number];

const GAUGES: Record<string, string | undefined> = {
  daily_loss: 'Daily loss',
  max_drawdown: 'Drawdown',
  max_total_lots: 'Lots',
  max_open_positions: 'Positions and orders',
  max_entries_per_day: 'Entries today',
};

export function AccountLimits() {
  const { here, account, named } = useAccount();
  const query = api.useQuery('get', '/v1/accounts/{account}/limits', here);
  const put = (body: Limits) => http.PUT('/v1/accounts/{account}/limits', { ...here, body });
  return (
    <Loaded query={query}>
      {(limits) => {
        const { trading_hours, blackouts } = limits;
        const facts = describeLimits(limits);
        const edit = (
          <Action<Limits, unknown>
            label="Edit limits"
            title={`Limits of ${named}`}
            verb="Save"
            needs="manage"
            button={{ variant: 'filled' }}
            fields={LIMIT_FIELDS}
            initial={limits}
            send={(body) => put({ ...body, trading_hours, blackouts })}
          >
            Empty means unlimited. A loss limit that is already reached closes every position at once.
          </Action>
        );
        return (
          <>
            {account.status === 'connected' && <Gauges />}
            <Section
              title="Limits"
              hint="They hold for every AI app, alert, program and person. Closing always works."
              actions={edit}
            >
              {Object.keys(facts).length > 0 ? (
                <Facts facts={facts} />
              ) : (
                <Hint>None. Start with a daily loss and a limit on lots.</Hint>
              )}
            </Section>
            <Times limits={limits} put={put} />
          </>
        );
      }}
    </Loaded>
  );
}

function Gauges() {
  const { here } = useAccount();
  const risk = api.useQuery('get', '/v1/accounts/{account}/risk', here, { refetchInterval: 2000 });
  if (risk.data && Object.keys(risk.data.gauges).length === 0 && !risk.data.closed_by) return null;
  return (
    <Section title="What is left">
      <Loaded query={risk}>
        {({ gauges, currency, open_risk, day_ends_at, closed_by }) => (
          <>
            {closed_by && <Warnings texts={[`No entries now, because of: ${words(closed_by)}.`]} />}
            <SimpleGrid cols={{ base: 1, sm: 2 }}>
              {Object.entries(gauges).map(([rule, { limit, used, left }]) => {
                const label = GAUGES[rule] ?? words(rule);
                const show = (figure: number) =>
                  rule === 'daily_loss' || rule === 'max_drawdown' ? money(figure, currency) : figure;
                const percent = Math.min(100, Math.max(0, limit > 0 ? (used / limit) * 100 : 100));
                return (
                  <Stack key={rule} gap={4}>
                    <Group justify="space-between" fz="sm">
                      <b>{label}</b>
                      <span>
                        {show(left)} left of {show(limit)}
                      </span>
                    </Group>
                    <Progress
                      aria-label={label}
                      size="lg"
                      value={percent}
                      color={percent >= 100 ? 'red' : percent >= 80 ? 'yellow' : 'teal'}
                    />
                  </Stack>
                );
              })}
            </SimpleGrid>
            <Hint>
              If every stop is hit, {money(open_risk, currency)} more is lost. What has no stop is not counted. The day
              ends on {moment(day_ends_at)}.
            </Hint>
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Times({ limits, put }: { limits: Limits; put: (limits: Limits) => Promise<{ data?: unknown }> }) {
  const { trading_hours: hours = [], blackouts = [], zone = 'UTC' } = limits;
  const setHours = (list: Hours[]) => put({ ...limits, trading_hours: list.length > 0 ? list : undefined });
  const setBlackouts = (list: Blackout[]) => put({ ...limits, blackouts: list.length > 0 ? list : undefined });
  const addHours = (
    <Action<Hours, unknown>
      label="Add hours"
      needs="manage"
      fields={[
        {
          name: 'days',
          label: 'Days',
          kind: 'checks',
          required: true,
          options: ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'],
        },
        { name: 'from', label: 'From', required: true, half: true, hint: zone },
        { name: 'to', label: 'To', required: true, half: true, hint: zone },
      ]}
      initial={{ days: ['mon', 'tue', 'wed', 'thu', 'fri'], from: '08:00', to: '17:00' }}
      send={(added) => setHours([...hours, added])}
    />
  );
  const addBlackout = (
    <Action<Blackout, unknown>
      label="Add blackout"
      needs="manage"
      fields={[
        { name: 'from', label: 'From', kind: 'datetime-local', required: true },
        { name: 'to', label: 'To', kind: 'datetime-local', required: true, hint: "By this device's clock." },
      ]}
      send={(added) => setBlackouts([...blackouts, added])}
    />
  );
  return (
    <>
      <Section title="Trading hours" actions={addHours}>
        <Rows
          rows={hours}
          id={(row) => JSON.stringify(row)}
          empty="Entries are allowed at any hour."
          columns={{ Days: ({ days }) => days.join(', '), Hours: ({ from, to }) => `${from} to ${to}, ${zone}` }}
          actions={(row) => (
            <Action label="Remove" needs="manage" send={() => setHours(hours.filter((other) => other !== row))} />
          )}
        />
      </Section>
      <Section title="Blackouts" actions={addBlackout}>
        <Rows
          rows={blackouts}
          id={(row) => JSON.stringify(row)}
          empty="None. Add one to keep entries out of a news release."
          columns={{ From: ({ from }) => moment(from), To: ({ to }) => moment(to) }}
          actions={(row) => (
            <Action
              label="Remove"
              needs="manage"
              send={() => setBlackouts(blackouts.filter((other) => other !== row))}
            />
          )}
        />
      </Section>
    </>
  );
}
