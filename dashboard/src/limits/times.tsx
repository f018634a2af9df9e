/** The lists of times at which entries are allowed, and at which they are not. */
import { FOR_EVER, WEEKDAYS } from '../../../src/trading/limits';
import { capitalized } from '../../../src/wording/for-person';
import { useAccount } from '../account/context';
import { Refusal, type Schemas } from '../api/client';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Section } from '../ui/layout';
import { Rows } from '../ui/rows';
import { editedList, saveLimits } from './changes';
import { optionsOf, WINDOW_ACTIONS } from './fields';

type Limits = Schemas['Limits'];
type Hours = NonNullable<Limits['trading_hours']>[number];
type Blackout = NonNullable<Limits['blackouts']>[number];

const DAYS = WEEKDAYS.map((day) => ({ value: day, label: capitalized(day) }));

/** The gateway names a field by its place in the whole list, but a dialog holds one row. A row's own fault is its end's. */
export function atRowFields(error: unknown): never {
  if (!(error instanceof Refusal) || !error.details.problems) throw error;
  const problems = error.details.problems.map(({ field, message }) => ({
    field: /^\w+\.\d+$/.test(field) ? 'to' : field.replace(/^\w+\.\d+\./, ''),
    message,
  }));
  throw new Refusal(error.message, error.status, error.code, { ...error.details, problems });
}

export function TradingHours({ limits: { trading_hours: hours = [], zone = 'UTC' } }: { limits: Limits }) {
  const { account } = useAccount();
  const edit = (change: { added?: Hours; removed?: Hours }) =>
    saveLimits(account.id, (latest) => ({ trading_hours: editedList(latest.trading_hours, change) })).catch(
      atRowFields,
    );
  const inZone = `In ${zone.replaceAll('_', ' ')}.`;
  const daysOf = ({ days }: Hours) =>
    DAYS.flatMap(({ value, label }) => (days.includes(value) ? label : [])).join(', ');
  const add = (
    <Action<Hours, unknown>
      label="Add hours"
      needs="manage"
      fields={[
        { name: 'days', label: 'Days', kind: 'checks', required: true, options: DAYS },
        { name: 'from', label: 'From', required: true, half: true, hint: inZone },
        { name: 'to', label: 'To', required: true, half: true, hint: 'An earlier time means the next day.' },
      ]}
      initial={{ days: WEEKDAYS.slice(0, 5), from: '08:00', to: '17:00' }}
      send={(added) => edit({ added })}
    />
  );
  return (
    <Section
      title="Trading hours"
      hint={hours.length > 0 ? `Entries are allowed only then. ${inZone}` : undefined}
      actions={add}
    >
      <Rows
        rows={hours}
        id={(row) => JSON.stringify(row)}
        empty="Entries are allowed at any hour."
        columns={{ Days: daysOf, Hours: ({ from, to }) => `${from} to ${to}` }}
        actions={(row) => (
          <Action label="Remove" title="Remove these hours" needs="manage" send={() => edit({ removed: row })}>
            {`${daysOf(row)}, ${row.from} to ${row.to}.${hours.length === 1 ? ' Entries are then allowed at any hour.' : ''}`}
          </Action>
        )}
      />
    </Section>
  );
}

export function Blackouts({ limits: { blackouts = [] } }: { limits: Limits }) {
  const { account } = useAccount();
  const edit = (change: { added?: Blackout; removed?: Blackout }) =>
    saveLimits(account.id, (latest) => ({ blackouts: editedList(latest.blackouts, change) })).catch(atRowFields);
  const endOf = ({ to }: Blackout) => (to === FOR_EVER ? 'no end' : moment(to));
  const add = (
    <Action<Blackout, unknown>
      label="Add blackout"
      needs="manage"
      fields={[
        { name: 'from', label: 'From', kind: 'datetime-local', required: true },
        { name: 'to', label: 'To', kind: 'datetime-local', required: true, hint: "By this device's clock." },
        { name: 'action', label: 'Meanwhile', options: optionsOf(WINDOW_ACTIONS), required: true },
      ]}
      send={(added) => edit({ added })}
    />
  );
  return (
    <Section title="Blackouts" actions={add}>
      <Rows
        rows={blackouts}
        id={(row) => JSON.stringify(row)}
        empty="None. Add one to keep out of the market for a time."
        columns={{
          From: ({ from }) => moment(from),
          To: endOf,
          Meanwhile: ({ action = 'pull_orders' }) => WINDOW_ACTIONS[action],
        }}
        actions={(row) => (
          <Action label="Remove" title="Remove this blackout" needs="manage" send={() => edit({ removed: row })}>
            {`From ${moment(row.from)} to ${endOf(row)}.`}
          </Action>
        )}
      />
    </Section>
  );
}
