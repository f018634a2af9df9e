import { describe, expect, it } from 'vitest';
import { readUpload } from './read-upload.js';

const NOW = Date.parse('2027-01-04T10:00Z');
const HEADER = 'Date,Time,Currency,Impact,Event';
const iso = (atMs: number) => new Date(atMs).toISOString().replace(':00.000', '');
const read = (text: string, hints = {}) => readUpload(text, hints, NOW);
const timeOf = (cells: string, hints = {}) => iso(read(`${HEADER}\n${cells},USD,High,Jobs`, hints).events[0].atMs);

const EVENTS = [
  { atMs: Date.parse('2027-01-08T13:30Z'), currency: 'USD', impact: 'high', title: 'Jobs, monthly' },
  { atMs: Date.parse('2027-01-13T09:00Z'), currency: 'EUR', impact: 'medium', title: 'Output' },
];
const CLEAN = `${HEADER}\n2027-01-08,08:30,USD,High,"Jobs, monthly"\n2027-01-13,04:00,EUR,Medium,Output\n`;

const SAVED_AS = {
  clean: CLEAN,
  'a byte order mark and CRLF': `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
  'CR alone': CLEAN.replaceAll('\n', '\r'),
  semicolons:
    'sep=;\nDate;Time;Currency;Impact;Event\n08.01.2027;8:30;USD;High;Jobs, monthly\n13.01.2027;4:00;EUR;Medium;Output',
  tabs: 'Date\tTime\tCurrency\tImpact\tActual\tEvent\n8-Jan-27\t8:30 AM\tusd\tRED\t\tJobs, monthly\n13-Jan-27\t4:00 AM\teur\torange\t\tOutput',
  'a title, empty rows and empty columns': `My "calendar",,,,\n,,,,\n\n${CLEAN.replaceAll('\n', ',,\n,,,,,,\n')}`,
  'one column, in which a later date shows the order':
    'Title,Country,Date & Time,Importance\n"Jobs, monthly",USD,1/8/2027 8:30am,High\nOutput,EUR,1/13/2027 4:00am,Moderate',
  'a zone in the header':
    'date,Time (UTC),ccy,impact,name\n2027-01-13,9:00,EUR,medium,Output\n2027-01-08,13:30,USD,high,"Jobs, monthly"',
  'a column of zones':
    'Date,Time,Time zone,Currency,Impact,Event\n2027-01-08,14:30,Europe/Prague,USD,High,"Jobs, monthly"\n2027-01-13,11:00,UTC+2,EUR,Medium,Output',
  "the feed's JSON": JSON.stringify([
    { title: 'Jobs, monthly', country: 'USD', date: '2027-01-08T08:30:00-05:00', impact: 'High', forecast: '' },
    { title: 'Output', country: 'EUR', date: '2027-01-13T04:00:00-05:00', impact: 'Medium', forecast: '' },
  ]),
};

it.each(Object.entries(SAVED_AS))('reads the same events from a file: %s', (_, text) =>
  expect(read(text, { zone: 'New York' }).events).toEqual(EVENTS),
);

it.each([
  ['2027-01-08,12:00 am', '2027-01-08T00:00Z'],
  ['2027-01-08,12:15 p.m.', '2027-01-08T12:15Z'],
  ['2027-01-08 00:00:00,13:30:00', '2027-01-08T13:30Z'],
  ['"Friday, January 8th, 2027",1pm', '2027-01-08T13:00Z'],
  ['2027.01.08 13:30,', '2027-01-08T13:30Z'],
  ['2027-01-08T13:30:00.000+02:00,', '2027-01-08T11:30Z'],
  ['02/02/2027,13.30', '2027-02-02T13:30Z'],
])('reads %s as %s', (cells, time) => expect(timeOf(cells, { zone: 'UTC' })).toBe(time));

it.each(['All Day', 'Tentative', ''])('takes "%s" as the whole day, even one of 25 hours', (time) => {
  const [{ atMs, dayEndMs }] = read(`${HEADER}\n2027-10-31,${time},JPY,High,Rates`, { zone: 'Europe/Prague' }).events;
  expect([iso(atMs), iso(dayEndMs)]).toEqual(['2027-10-30T22:00Z', '2027-10-31T23:00Z']);
});

describe('asks', () => {
  it('for the zone', () =>
    expect(() => read(CLEAN)).toThrow(/line 2, "2027-01-08 08:30" has no time zone. Give `zone`/));

  it('which of day and month is first', () => {
    expect(() => timeOf('01/02/2027,10:00Z')).toThrow(/line 2.*`date_order`/);
    expect(timeOf('01/02/2027,10:00Z', { date_order: 'day_first' })).toBe('2027-02-01T10:00Z');
    expect(timeOf('01/02/2027,10:00Z', { date_order: 'month_first' })).toBe('2027-01-02T10:00Z');
  });

  it('about a time that a clock change skips or repeats', () => {
    const zone = 'Europe/Prague';
    expect(() => timeOf('2027-03-28,02:30', { zone })).toThrow(/line 2.*is skipped in Europe\/Prague/);
    expect(() => timeOf('2027-10-31,02:30', { zone })).toThrow(/comes twice.*\+02:00 or \+01:00/);
    expect(timeOf('2027-10-31,02:30+01:00', { zone })).toBe('2027-10-31T01:30Z');
  });
});

it.each([
  ['Date,Currency,Event\n2027-01-08,USD,Jobs', 'Line 1 lacks impact'],
  ['<html>Request Denied</html>', 'needs a header row'],
  [HEADER, 'has no events'],
  ['[{"title":"Jobs"', 'not a whole list'],
  ['[{"title":"Jobs","country":"USD","impact":"High"}]', 'item 1: it has no date'],
  [`${CLEAN},10:00,USD,High,Jobs`, 'line 4: it has no date'],
  [`${CLEAN}2027-02-30,10:00,USD,High,Jobs`, 'line 4: "2027-02-30 10:00" is a day that does not exist'],
  [`${CLEAN}2072-01-08,10:00,USD,High,Jobs`, 'more than 730 days ahead'],
  [`${CLEAN}46395,0.5625,USD,High,Jobs`, 'line 4: "46395 0.5625" is not a date'],
  [`${CLEAN}2027-01-08,8:30 EST,USD,High,Jobs`, 'time zone that is not clear'],
  [`${CLEAN}2027-01-08,10:00,UDS,High,Jobs`, '"UDS" is not a currency'],
  [`${CLEAN}2027-01-08,10:00,USD,1,Jobs`, 'the impact "1" is not'],
  [`${CLEAN}2027-01-08,10:00,USD,High,Jobs, monthly`, 'more cells on line 4'],
  [`${CLEAN}2027-01-08,10:00,USD,High,"Jobs\n2027-01-09,10:00,USD,High,Rates`, 'not closed, after line 3'],
  [`${HEADER}\n13/01/2027,10:00,USD,High,A\n01/14/2027,10:00,USD,High,B`, 'others with the month first'],
  [HEADER + '\n2027-01-08,10:00,USD,High,Jobs'.repeat(5001), 'has 5001 events, and may have 5000'],
])('refuses bad file %# by its cause', (text, cause) => expect(() => read(text, { zone: 'UTC' })).toThrow(cause));

it('covers the weeks that have an event, to the end of the last day', () => {
  const { covers } = read(`${CLEAN}2027-06-02,10:00,USD,High,Rates`, { zone: 'UTC' });
  expect(covers.map(({ fromMs, toMs }) => [iso(fromMs), iso(toMs)])).toEqual([
    ['2027-01-03T00:00Z', '2027-01-17T00:00Z'],
    ['2027-05-30T00:00Z', '2027-06-03T00:00Z'],
  ]);
});
