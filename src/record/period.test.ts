import { expect, it } from 'vitest';
import { secondsOf } from './period.js';
import { Period } from './record.dto.js';

it.each([
  ['2027-07-02', '2027-07-01T22:00Z'],
  ['2027-07-02 09:15', '2027-07-02T07:15Z'],
  ['2027-07-02T09:15:00Z', '2027-07-02T09:15Z'],
  ['2027-07-02T09:15-04:00', '2027-07-02T13:15Z'],
])('reads %j in the time zone that is given, unless it has an offset of its own', (from, expected) => {
  expect(secondsOf(Period.parse({ from, time_zone: 'Europe/Prague' }), null).fromS).toBe(Date.parse(expected) / 1000);
});
