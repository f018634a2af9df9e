import { describe, expect, it } from 'vitest';
import { averageTrueRange, lagsBehind, previousDay, previousWeek } from './figures.js';

const at = (time: string) => Date.parse(`${time}Z`) / 1000;
/** March 2027 begins on a Monday. A day's high is 100 above its date, and its low is its date. */
const march = (...dates: number[]) =>
  dates.map((date) => ({
    time: Date.UTC(2027, 2, date) / 1000,
    open: 50,
    high: 100 + date,
    low: date,
    close: 50 + date,
  }));
const weekdays = (last: number) => [1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 15, 16, 17].filter((date) => date <= last);
const withDays = (last: number, ...more: number[]) => march(...[...weekdays(last), ...more].sort((a, b) => a - b));

it.each([
  ["history that ends before the last price's day", withDays(15), '2027-03-17T09:00', true],
  ['history that is whole', withDays(17), '2027-03-17T09:00', false],
  ['a price stamped at a weekend', withDays(12), '2027-03-13T00:00', false],
  ['a symbol without a price', withDays(12), '1970-01-01T00:00', false],
])('tells whether the candles lag behind, for %s', (_, daily, tickTime, lags) => {
  expect(lagsBehind(daily, at(tickTime))).toBe(lags);
});

describe('previousDay', () => {
  it.each([
    ['a Wednesday', withDays(17), '2027-03-17T09:00', { trading_day: '2027-03-16', high: 116, low: 16, close: 66 }],
    ['a day without a tick so far', withDays(16), '2027-03-17T00:01', { trading_day: '2027-03-16' }],
    ['a Monday', withDays(15), '2027-03-15T09:00', { trading_day: '2027-03-12', high: 112, low: 12 }],
    ['a Saturday', withDays(12), '2027-03-13T09:00', { trading_day: '2027-03-12' }],
    ['a Sunday evening', withDays(12, 7, 14), '2027-03-14T23:00', { trading_day: '2027-03-12', low: 12 }],
    ['a Monday after a short Sunday', withDays(15, 7, 14), '2027-03-15T09:00', { trading_day: '2027-03-12', low: 12 }],
    [
      'the Tuesday after it',
      withDays(16, 7, 14),
      '2027-03-16T09:00',
      { trading_day: '2027-03-15', high: 115, low: 14 },
    ],
    [
      'a Monday after a short Saturday',
      withDays(15, 6, 13),
      '2027-03-15T09:00',
      { trading_day: '2027-03-12', high: 113 },
    ],
    [
      'a Monday, trading every day',
      withDays(15, 6, 7, 13, 14),
      '2027-03-15T09:00',
      { trading_day: '2027-03-14', low: 14 },
    ],
    ['the day after a holiday', march(8, 9, 11), '2027-03-11T09:00', { trading_day: '2027-03-09' }],
  ])('on %s', (_, daily, now, expected) => {
    expect(previousDay(daily, at(now))).toMatchObject(expected);
  });

  it('is null on the first day of the history', () => {
    expect(previousDay(march(17), at('2027-03-17T09:00'))).toBeNull();
  });
});

describe('previousWeek', () => {
  const SECOND_WEEK = { first_day: '2027-03-08', last_day: '2027-03-12', high: 112, low: 8, close: 62 };

  it('is the one that has ended, from its Saturday on', () => {
    expect(previousWeek(withDays(12), at('2027-03-13T09:00'))).toEqual(SECOND_WEEK);
    expect(previousWeek(withDays(17), at('2027-03-17T09:00'))).toEqual(SECOND_WEEK);
  });

  it('has the short Sunday that began it, and not the one after', () => {
    expect(previousWeek(withDays(17, 7, 14), at('2027-03-17T09:00'))).toEqual({ ...SECOND_WEEK, low: 7 });
  });

  it('is null if the history may begin within it', () => {
    expect(previousWeek(march(10, 11, 12, 15), at('2027-03-15T09:00'))).toBeNull();
  });
});

describe('averageTrueRange', () => {
  const hours = Array.from({ length: 16 }, (_, hour) => ({ time: hour * 3600, open: 10, high: 11, low: 9, close: 10 }));

  it('counts a gap from the close before, and leaves out the candle that is forming', () => {
    const gapped = hours.with(14, { ...hours[14], high: 26, low: 25, close: 25 }).with(15, { ...hours[15], high: 99 });
    expect(averageTrueRange(gapped, 'H1', 15.5 * 3600)).toBe((13 * 2 + 16) / 14);
  });

  it('counts the last candle once its time is over, and is null with too few', () => {
    expect(averageTrueRange(hours.slice(1), 'H1', 16 * 3600)).toBe(2);
    expect(averageTrueRange(hours.slice(1), 'H1', 16 * 3600 - 1)).toBeNull();
  });
});
