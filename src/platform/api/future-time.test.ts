import { expect, it } from 'vitest';
import { readFutureTimeMs } from './future-time.js';

/** A Wednesday. New York goes to summer time on the 14th, and London on the 28th. */
const WEDNESDAY = '2027-03-10T12:00Z';
const read = (text: string, now = WEDNESDAY) => {
  const atMs = readFutureTimeMs(text, Date.parse(now));
  return atMs && `${new Date(atMs).toISOString().slice(0, 16)}Z`;
};

it.each([
  ['Friday 21:00 Europe/London', '2027-03-12T21:00Z'],
  ['  on FRI,  at 21:00   europe/london ', '2027-03-12T21:00Z'],
  ['Friday 9pm New York time', '2027-03-13T02:00Z'],
  ['Friday 12:30 am UTC', '2027-03-12T00:30Z'],
  ['Friday 12pm GMT', '2027-03-12T12:00Z'],
  ['thurs 21:00:00 Asia/Kolkata', '2027-03-11T15:30Z'],
  ['Friday 21:00 GMT+2', '2027-03-12T19:00Z'],
  ['Friday 21:00 -03:30', '2027-03-13T00:30Z'],
  ['at 21:00Z', '2027-03-10T21:00Z'],
  ['9:00 UTC', '2027-03-11T09:00Z'],
  ['Wednesday 12:01 UTC', '2027-03-10T12:01Z'],
  ['Wednesday 12:00 UTC', '2027-03-17T12:00Z'],
  ['tomorrow 08:00 Tokyo', '2027-03-10T23:00Z'],
  ['in 2 minutes', '2027-03-10T12:02Z'],
  ['In 36h', '2027-03-12T00:00Z'],
  ['in 1 day', '2027-03-11T12:00Z'],
  // It is Thursday in Auckland already.
  ['Wednesday 23:00 Pacific/Auckland', '2027-03-17T10:00Z'],
  ['Monday 16:00 America/New_York', '2027-03-15T20:00Z'],
  ['2027-07-02 21:00 Europe/London', '2027-07-02T20:00Z'],
  ['2027-07-02T21:00 Europe/London', '2027-07-02T20:00Z'],
  ['2027-03-12T21:00:00.000+02:00', '2027-03-12T19:00Z'],
  // A time that has passed is read, for its caller to refuse as such.
  ['today 09:00 UTC', '2027-03-10T09:00Z'],
])('reads %j', (text, time) => {
  expect(read(text)).toBe(time);
});

it('takes an hour that summer time skips for the next, and one that comes twice for the first', () => {
  expect(read('Sunday 02:30 America/New_York')).toBe('2027-03-14T07:30Z');
  for (const now of [WEDNESDAY, '2027-01-04T00:00Z', '2027-10-29T00:00Z'])
    expect(read('2027-10-31 01:30 Europe/London', now)).toBe('2027-10-31T00:30Z');
});

// prettier-ignore
it.each([
  '', 'Friday', 'Friday 21:00', 'Friday 9:30pm', '2027-03-12', '2027-03-12T21:00', 'Friday 21:00 EST', 'Friday 21:00 CET',
  'Friday 21:00 local', 'Friday 21:00 Europe/Atlantis', 'Friday 24:00 UTC', 'Friday 13pm UTC', 'Friday 9 UTC',
  'next Friday 21:00 UTC', 'Fryday 21:00 UTC', '2027-02-30 21:00 Europe/London', 'Friday 21:00 UTC+15',
])('does not guess at %j', (text) => {
  expect(read(text)).toBeUndefined();
});
