import { DateTime } from 'luxon';
import { expect, it } from 'vitest';
import { fitsOneCalendar, partInMonth, weeksOf } from './calendar-weeks';
import { onEveryDay } from './curve-points';
import { datesOf } from './periods';

it.each([
  ['1d', '2024-03-03', '2024-03-03'],
  ['week', '2024-02-26', '2024-03-03'],
  ['last-week', '2024-02-19', '2024-02-25'],
  ['last-month', '2024-02-01', '2024-02-29'],
  ['7d', '2024-02-26', '2024-03-03'],
])('gives %s its dates late on a Sunday in New York', (period, from, to) => {
  expect(datesOf(period, DateTime.fromISO('2024-03-03T23:30', { zone: 'America/New_York' }))).toEqual({ from, to });
});

it('lays a period out in weeks from Monday, or a month at a time if it is long', () => {
  expect(weeksOf({ from: '2024-12-28', to: '2025-01-01' })).toEqual([
    [null, null, null, null, null, '2024-12-28', '2024-12-29'],
    ['2024-12-30', '2024-12-31', '2025-01-01', null, null, null, null],
  ]);
  const long = { from: '2024-01-07', to: '2024-02-12' };
  expect([{ ...long, to: '2024-02-11' }, long].map(fitsOneCalendar)).toEqual([true, false]);
  expect(partInMonth(long, '2024-01')).toEqual({ from: '2024-01-07', to: '2024-01-31' });
  expect(partInMonth(long, '2024-02')).toEqual({ from: '2024-02-01', to: '2024-02-12' });
});

it('starts a curve from 0, and keeps it level on the days on which only others moved', () => {
  expect(onEveryDay([{ day: '2024-03-04', net: -5 }], ['2024-03-01', '2024-03-04', '2024-03-05'])).toEqual([
    { time: '2024-02-29', value: 0 },
    { time: '2024-03-01', value: 0 },
    { time: '2024-03-04', value: -5 },
    { time: '2024-03-05', value: -5 },
  ]);
});
