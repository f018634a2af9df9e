import { expect, it } from 'vitest';
import { calendarAlarms } from './calendar-alarms.js';
import { newsBreach } from './news-breach.js';
import { currenciesOf, isOutOfDate } from './news-rules.js';

const at = (time: string) => Date.parse(`2027-01-08T${time}Z`);
const LIMITS = { news: [{ impact: 'medium', minutes_before: 2, minutes_after: 5 }] };
const event = (time: string, fields = {}) => ({
  atMs: at(time),
  currency: 'USD',
  impact: 'high',
  title: 'Jobs',
  ...fields,
});
const calendarOf = (...events) => ({ events, complete: [{ fromMs: 0, toMs: at('23:00') }], feed: null });
const barredUntil = (calendar, time: string, currencies = ['EUR', 'USD']) =>
  newsBreach(LIMITS, calendar, currencies, at(time))?.limit.slice(11, 16);

it('bars from minutes_before until just before minutes_after', () => {
  const times = ['13:27:59.999', '13:28', '13:34:59.999', '13:35'];
  expect(times.map((time) => barredUntil(calendarOf(event('13:30')), time))).toEqual([
    undefined,
    '13:35',
    '13:35',
    undefined,
  ]);
});

it('says when the last of the windows that run into each other ends', () => {
  const calendar = calendarOf(event('13:30'), event('13:37', { currency: 'EUR' }), event('13:43', { currency: 'GBP' }));
  expect(barredUntil(calendar, '13:29')).toBe('13:42');
});

it.each([
  [{ impact: 'medium' }, '13:35'],
  [{ impact: 'low' }, undefined],
  [{ impact: 'holiday' }, undefined],
  [{ currency: 'JPY' }, undefined],
  [{ currency: 'ALL' }, '13:35'],
  [{ atMs: at('00:00'), dayEndMs: at('22:00') }, '22:05'],
])('goes by impact and currency: %o', (fields, until) =>
  expect(barredUntil(calendarOf(event('13:30', fields)), '13:30')).toBe(until),
);

it.each([
  ['EURUSD.r', 'EUR', 'USD', ['EUR', 'USD']],
  ['XAUUSD', 'XAU', 'USD', ['USD']],
  ['US500', 'US500', 'USD', ['USD']],
  ['GBPJPY', 'JPY', 'JPY', ['JPY', 'GBP']],
  ['USDCNH', 'USD', 'CNH', ['USD', 'CNY']],
  ['ETHBTC', 'ETH', 'BTC', undefined],
  ['constructor', '', '', undefined],
  ['DE40', 'EUR', 'EUR', ['EUR', 'USD']],
])('tells the currencies of %s', (name, currency_base, currency_profit, currencies) => {
  const limits = { symbol_currencies: { DE40: ['EUR', 'USD'] } };
  expect(currenciesOf({ name, currency_base, currency_profit }, limits)).toEqual(currencies);
});

it('counts every event for a symbol whose currencies cannot be told', () =>
  expect(newsBreach(LIMITS, calendarOf(event('13:30', { currency: 'NZD' })), undefined, at('13:30'))).toBeDefined());

it('is out of date as soon as an unknown event could bar entries', () => {
  expect(['22:57:59', '22:58'].map((time) => isOutOfDate(LIMITS, calendarOf(), at(time)))).toEqual([false, true]);
  expect(isOutOfDate({}, calendarOf(), at('23:30'))).toBe(false);
});

it('warns six hours ahead, and only where there is a news rule', () => {
  const reasons = (time: string, limits = LIMITS) =>
    calendarAlarms([{}, limits], calendarOf(), at(time)).map(({ reason }) => reason);
  expect(['16:57', '16:58', '22:58'].map((time) => reasons(time))).toEqual([
    [],
    ['calendar_running_out'],
    ['calendar_out_of_date'],
  ]);
  expect(reasons('23:30', {})).toEqual([]);
});
