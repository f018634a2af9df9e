import { Group, Progress, SimpleGrid, Stack } from '@mantine/core';
import { answerOf, api, http, type Schemas } from '../api/client';
import { Action } from '../ui/form';
import { moment, money, words } from '../ui/format';
import { Facts, Hint, Loaded, Section, Warnings } from '../ui/layout';
import { Rows } from '../ui/rows';
import { useAccount } from './context';
import { type LimitChanges, wholeRules } from './limit-changes';
import { describeLimits, LIMIT_FIELDS } from './limit-fields';

type Limits = Schemas['Limits'];
type Hours = NonNullable<Limits['trading_hours']>[number];
type Blackout = NonNullable<Limits['blackouts']>[number];

/** Sends the changes that `change` makes of the limits as they are now, which others may have edited meanwhile. */
type Save = (change: (latest: Limits) => LimitChanges) => Promise<{ data?: unknown }>;

const EDITED_FIELDS = LIMIT_FIELDS.map((field) => ({ ...field, empty: null }));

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
  const save: Save = async (change) => {
    const body = change(await answerOf(http.GET('/v1/accounts/{account}/limits', here)));
    return http.PATCH('/v1/accounts/{account}/limits', { ...here, body });
  };
  return (
    <Loaded query={query}>
      {(limits) => {
        const facts = describeLimits(limits);
        const edit = (
          <Action<Limits, unknown>
            label="Edit limits"
            title={`Limits of ${named}`}
            verb="Save"
            needs="manage"
            button={{ variant: 'filled' }}
            onlyChanges
            fields={EDITED_FIELDS}
            initial={limits}
            send={(edits) => save((latest) => wholeRules(edits, latest))}
          >
            Empty means unlimited. A loss limit that is already reached closes every position at once. Under a loss
            limit each entry needs a stop loss: its own, or the default stop.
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
            <Times limits={limits} save={save} />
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
              {Object.entries(gauges).map(([rule, { limit, used, left, floor }]) => {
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
                    {floor !== undefined && <Hint>Everything is closed at an equity of {money(floor, currency)}.</Hint>}
                  </Stack>
                );
              })}
            </SimpleGrid>
            <Hint>
              {open_risk === null
                ? 'The open risk is unlimited, because a position or an order has no stop.'
                : `If every stop is hit, ${money(open_risk, currency)} more is lost.`}{' '}
              The day ends on {moment(day_ends_at)}.
            </Hint>
          </>
        )}
      </Loaded>
    </Section>
  );
}

interface RowChange<Row> {
  added?: Row;
  removed?: Row;
}

/** A row that is added again, after a lost answer, stands once. Null removes a list that ends up empty. */
function edited<Row>(list: Row[] | undefined, { added, removed }: RowChange<Row>): Row[] | null {
  const rows = (list ?? []).filter((row) => JSON.stringify(row) !== JSON.stringify(removed ?? added));
  if (added) rows.push(added);
  return rows.length > 0 ? rows : null;
}

function Times({ limits, save }: { limits: Limits; save: Save }) {
  const { trading_hours: hours = [], blackouts = [], zone = 'UTC' } = limits;
  const editHours = (change: RowChange<Hours>) =>
    save((latest) => ({ trading_hours: edited(latest.trading_hours, change) }));
  const editBlackouts = (change: RowChange<Blackout>) =>
    save((latest) => ({ blackouts: edited(latest.blackouts, change) }));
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
      send={(added) => editHours({ added })}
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
      send={(added) => editBlackouts({ added })}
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
          actions={(row) => <Action label="Remove" needs="manage" send={() => editHours({ removed: row })} />}
        />
      </Section>
      <Section title="Blackouts" actions={addBlackout}>
        <Rows
          rows={blackouts}
          id={(row) => JSON.stringify(row)}
          empty="None. Add one to keep entries out of a news release."
          columns={{ From: ({ from }) => moment(from), To: ({ to }) => moment(to) }}
          actions={(row) => <Action label="Remove" needs="manage" send={() => editBlackouts({ removed: row })} />}
        />
      </Section>
    </>
  );
}
