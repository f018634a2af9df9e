import { expect, it } from 'vitest';
import { readTime, readZone, zoneName } from './times.js';

const NOW_MS = Date.parse('2027-07-01T22:30Z');
const read = (typed: string) => readTime('--from', typed, readZone('prague'), NOW_MS);

it.each([
  [' Today', '2027-07-02'],
  ['yesterday', '2027-07-01'],
  ['2027-03-02', '2027-03-02'],
  ['2027-03-02 9:15', '2027-03-02T08:15:00.000Z'],
  ['2027-03-02T09:15Z', '2027-03-02T09:15:00.000Z'],
  ['7 days', '2027-06-24T22:30:00.000Z'],
])('reads %j in the zone that is given', (typed, expected) => expect(read(typed)).toBe(expected));

it.each(['2027', '20270302', '3/2/2027', '2027-02-30', '2027-03-02 25:00'])('refuses %j', (typed) =>
  expect(() => read(typed)).toThrow('--from must be like 2027-03-02'),
);

it('names a zone as the record takes it', () => {
  const names = ['utc', 'new york', 'UTC+2', 'gmt-5'].map((typed) => zoneName(readZone(typed)));
  expect(names).toEqual(['UTC', 'America/New_York', 'Etc/GMT-2', 'Etc/GMT+5']);
});
