import fc from 'fast-check';
import { expect, it } from 'vitest';
import { lastEndMs, nextEndMs, rescheduled } from './schedule.js';
import { DailySummary } from './summary.dto.js';

const HOUR_MS = 3_600_000;
const ms = Date.parse;
const iso = (atMs: number) => new Date(atMs).toISOString().slice(0, 16);

it.each([
  ['22:00', 'Europe/Prague', '2027-03-27T00:00Z', ['2027-03-27T21:00', '2027-03-28T20:00', '2027-03-29T20:00']],
  // This time is skipped in March, and comes twice in October.
  ['02:30', 'Europe/Prague', '2027-03-27T00:00Z', ['2027-03-27T01:30', '2027-03-28T01:30', '2027-03-29T00:30']],
  ['02:30', 'Europe/Prague', '2027-10-30T00:00Z', ['2027-10-30T00:30', '2027-10-31T00:30', '2027-11-01T01:30']],
  ['00:00', 'UTC+5:30', '2027-01-01T00:00Z', ['2027-01-01T18:30', '2027-01-02T18:30', '2027-01-03T18:30']],
])('ends a day at %s in %s once for each date after %s', (time, zone, start, expected) => {
  let atMs = ms(start);
  expect(expected.map(() => iso((atMs = nextEndMs({ time, zone }, atMs))))).toEqual(expected);
});

it('puts every moment in one day of 23 to 25 hours, whichever side it is seen from', () => {
  const schedule = fc.record({
    time: fc.constantFrom('00:00', '00:30', '01:30', '02:00', '02:30', '23:30'),
    zone: fc.constantFrom('Europe/London', 'America/New_York', 'America/Santiago', 'Australia/Lord_Howe'),
  });
  const dates = ['03-14', '03-28', '04-04', '09-05', '10-03', '10-31', '11-07'].map((day) => ms(`2027-${day}T00:00Z`));
  const property = fc.property(schedule, fc.constantFrom(...dates), fc.nat(96), (given, dateMs, halfHours) => {
    const atMs = dateMs + (halfHours / 2 - 16) * HOUR_MS;
    const [from, end] = [lastEndMs(given, atMs), nextEndMs(given, atMs)];
    expect([nextEndMs(given, from), lastEndMs(given, end - 1), lastEndMs(given, end)]).toEqual([end, from, end]);
    expect(Math.abs((end - from) / HOUR_MS - 24)).toBeLessThanOrEqual(1);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

it('tells nothing twice and leaves nothing out when it is moved, or turned off and on', () => {
  const at = (time: string) => ({ time, zone: 'UTC' });
  const period = ({ summaryFrom, summaryEndsAt }) => [iso(+summaryFrom), iso(+summaryEndsAt)];
  const told = {
    summary: at('22:00'),
    summaryFrom: new Date('2027-01-04T22:00Z'),
    summaryEndsAt: new Date('2027-01-05T22:00Z'),
  };
  const [soon, later] = [ms('2027-01-05T10:00Z'), ms('2027-01-09T10:00Z')];
  const off = rescheduled(told, null, soon);
  expect(period(rescheduled(told, at('08:00'), soon))).toEqual(['2027-01-04T22:00', '2027-01-06T08:00']);
  expect(period(rescheduled(off, at('18:00'), soon))).toEqual(['2027-01-04T22:00', '2027-01-05T18:00']);
  expect(period(rescheduled(off, at('18:00'), later))).toEqual(['2027-01-08T18:00', '2027-01-09T18:00']);
  expect(rescheduled(told, at('22:00'), later)).toEqual(told);
});

it.each([
  [' 9:05 ', 'europe/prague', { time: '09:05', zone: 'Europe/Prague' }],
  ['10 PM', 'new york', { time: '22:00', zone: 'America/New_York' }],
  ['24.00', 'gmt+2', { time: '00:00', zone: 'UTC+2' }],
  ['9', 'UTC', undefined],
  ['25:00', 'UTC', undefined],
  ['22:00', 'EST', undefined],
])('reads %j in %j', (time, time_zone, expected) => {
  expect(DailySummary.safeParse({ time, time_zone }).data).toEqual(expected);
});
