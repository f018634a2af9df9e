import { NativeSelect, VisuallyHidden } from '@mantine/core';
import { Info } from 'luxon';
import { Link } from 'react-router';
import { sum } from '../../../src/trading/grid';
import { counted } from '../../../src/wording/for-person';
import type { Schemas } from '../api/client';
import { signedMoney, words } from '../ui/format';
import { Hint, Section } from '../ui/layout';
import { type FilterChange, useFilter } from '../ui/rows';
import { fitsOneCalendar, monthOf, partInMonth, weeksOf } from './calendar-weeks';
import { between } from './choices';
import type { Dates } from './periods';
import { daysInWords } from './words';

type Day = Schemas['PerformanceReport']['by_day'][number];

const monthNames = new Intl.DateTimeFormat(undefined, { month: 'long', year: 'numeric', timeZone: 'UTC' });
const dayNames = new Intl.DateTimeFormat(undefined, { day: 'numeric', month: 'short', timeZone: 'UTC' });
const briefly = new Intl.NumberFormat('en-US', { notation: 'compact', signDisplay: 'exceptZero' });

interface Props {
  /** Those on which something was booked. */
  days: Day[];
  dates: Dates;
  zone: string;
  tradesPath: (change: FilterChange) => string;
}

export function Calendar({ days, dates, zone, tradesPath }: Props) {
  const [named, setMonth] = useFilter('month');
  const months = fitsOneCalendar(dates) ? [] : [...new Set(days.map(({ day }) => monthOf(day)))].reverse();
  const month = months.find((each) => each === named) ?? months[0];
  const weeks = weeksOf(month ? partInMonth(dates, month) : dates);
  const first = weeks.flat().find(Boolean);
  const labelOf = (date: string) =>
    date === first || date.endsWith('-01') ? dayNames.format(new Date(date)) : String(new Date(date).getUTCDate());
  const monthOption = (value: string) => {
    const net = sum(days.filter(({ day }) => monthOf(day) === value).map((each) => each.net));
    return { value, label: `${monthNames.format(new Date(value))}: ${signedMoney(net)}` };
  };
  const cell = (label: string, from: string, to: string) => (
    <Cell label={label} dates={{ from, to }} days={days} path={tradesPath(between(from, to))} />
  );
  return (
    <Section
      title="Calendar"
      actions={
        month && (
          <NativeSelect
            aria-label="Month"
            value={month}
            data={months.map(monthOption)}
            onChange={({ target }) => setMonth(target.value)}
          />
        )
      }
    >
      <div className="calendar">
        <div aria-hidden className="calendar-heads">
          {Info.weekdays('short').map((name) => (
            <span key={name}>{name}</span>
          ))}
        </div>
        {weeks.map((week) => {
          const inPeriod = week.filter((date) => date !== null);
          const weekLabel = week.includes(null) ? counted(inPeriod.length, 'day') : 'Week';
          return (
            <div key={inPeriod[0]}>
              {week.map((date, index) => (
                <div key={index}>{date && cell(labelOf(date), date, date)}</div>
              ))}
              <div className="calendar-week">{cell(weekLabel, inPeriod[0] ?? '', inPeriod.at(-1) ?? '')}</div>
            </div>
          );
        })}
      </div>
      <Hint>
        Money counts on the day it is booked, and a trade on the day it ends. Days are in your time zone, {words(zone)}.
      </Hint>
    </Section>
  );
}

/** A day or a week. It leads to its trades if any ended in it. */
function Cell({ label, dates: { from, to }, days, path }: { label: string; dates: Dates; days: Day[]; path: string }) {
  const own = days.filter(({ day }) => day >= from && day <= to);
  const [net, trades] = [sum(own.map((day) => day.net)), sum(own.map((day) => day.trades))];
  const look = { className: 'calendar-cell', 'data-sign': Math.sign(net) };
  const content = (
    <>
      <small aria-hidden>{label}</small>
      <VisuallyHidden>{daysInWords(from, to)}:</VisuallyHidden>
      {own.length > 0 && (
        <>
          <b className="with-room">{signedMoney(net)}</b>
          <b className="without-room">{briefly.format(net)}</b>
          <small className="with-room">{trades > 0 ? counted(trades, 'trade') : 'None ended'}</small>
        </>
      )}
    </>
  );
  if (trades === 0) return <div {...look}>{content}</div>;
  return (
    <Link to={path} {...look}>
      {content}
    </Link>
  );
}
