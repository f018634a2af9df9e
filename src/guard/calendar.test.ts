import { describe, expect, it } from 'vitest';
import { closedBy, lateWeekendClose, tradingDay } from './calendar.js';

const dayAt = (limits, time: string) =>
  Object.values(tradingDay(limits, Date.parse(time))).map((ms) => new Date(ms).toISOString().slice(5, 16));
const ruleAt = (limits, time: string) => closedBy(limits, Date.parse(time))?.rule;

describe('a day', () => {
  it.each([
    [{}, '2027-03-02T00:00:00Z', ['03-02T00:00', '03-03T00:00']],
    [{ reset_time: '24:00' }, '2027-03-02T10:00:00Z', ['03-02T00:00', '03-03T00:00']],
    [{ zone: 'America/New_York', reset_time: '17:00' }, '2027-03-14T12:00:00Z', ['03-13T22:00', '03-14T21:00']],
    [{ zone: 'Europe/Prague' }, '2027-10-31T22:30:00Z', ['10-30T22:00', '10-31T23:00']],
    [{ zone: 'Europe/Prague', reset_time: '02:30' }, '2027-03-28T01:45:00Z', ['03-28T01:30', '03-29T00:30']],
  ])('under %j at %s', (limits, time, day) => {
    expect(dayAt(limits, time)).toEqual(day);
  });

  it('begins once when its hour comes twice', () => {
    const limits = { zone: 'Europe/Prague', reset_time: '02:30' };
    const starts = ['01:45', '00:15', '01:15', '00:45'].map((time) => dayAt(limits, `2027-10-31T${time}:00Z`)[0]);
    expect(starts).toEqual(['10-31T00:30', '10-30T00:30', '10-31T00:30', '10-31T00:30']);
  });
});

it('keeps hours that run past midnight, and past the end of the week', () => {
  const limits = { zone: 'Asia/Tokyo', trading_hours: [{ days: ['sun'], from: '22:00', to: '02:00' }] };
  expect(['12:59', '13:00', '16:59', '17:00'].map((time) => ruleAt(limits, `2027-03-07T${time}:00Z`))).toEqual([
    'trading_hours',
    undefined,
    undefined,
    'trading_hours',
  ]);
});

it.each([
  ['UTC', '2027-03-05T19:59:00Z', false],
  ['UTC', '2027-03-05T20:00:00Z', true],
  ['UTC', '2027-03-07T21:59:00Z', true],
  ['UTC', '2027-03-07T22:00:00Z', false],
  ['Pacific/Auckland', '2027-03-07T21:59:00Z', true],
  // 20:00 there is after the market has closed, so the weekend begins five minutes before it does.
  ['America/Los_Angeles', '2027-03-05T21:54:00Z', false],
  ['America/Los_Angeles', '2027-03-05T21:55:00Z', true],
])('in %s at %s, the weekend is on: %s', (zone, time, isOn) => {
  expect(ruleAt({ zone, flatten_before_weekend: '20:00' }, time) !== undefined).toBe(isOn);
});

it.each([
  ['UTC', '21:30', undefined],
  ['UTC', '22:00', '22:00'],
  ['America/New_York', '17:00', '17:00'],
  ['Europe/Prague', '23:30', '23:00'],
  ['Australia/Sydney', '23:59', undefined],
])('in %s a weekend close at %s is too late all year, for a market that closes at %s', (zone, time, closesAt) => {
  expect(lateWeekendClose({ zone, flatten_before_weekend: time }, Date.parse('2027-01-13T12:00:00Z'))).toBe(closesAt);
});
