import { describe, expect, it } from 'vitest';
import { NEW_YORK_CLOSE } from '../trading/broker-time.js';
import { LATEST_S, moment, toBrokerS } from './moment.js';

const utc = (iso: string) => ({ utcMs: Date.parse(iso) });

describe('moment', () => {
  it.each([
    '2027-03-02T09:15:00Z',
    '2027-03-02T09:15:00.000Z',
    '2027-03-02t09:15:00z',
    '2027-03-02T09:15',
    ' 2027-03-02 09:15 ',
    '2027-03-02 09:15:00 UTC',
    '2027-03-02 09:15 GMT',
    '2027-03-02T11:15:00+02:00',
    '2027-03-02T11:15:00 02:00',
    '2027-03-02 11:15:00 +0200',
    '2027-03-02 04:15:00 -05:00',
  ])('reads %j', (given) => {
    expect(moment('start').parse(given)).toEqual(utc('2027-03-02T09:15:00Z'));
  });

  it('takes a bare date as the start or the end of that day', () => {
    expect(moment('start').parse('2027-03-02')).toEqual(utc('2027-03-02T00:00:00Z'));
    expect(moment('end').parse('2027-03-02')).toEqual(utc('2027-03-02T23:59:59.999Z'));
  });

  it("takes whole numbers as seconds on the broker's clock", () => {
    expect(moment('start').parse(1_800_000_000)).toEqual({ brokerS: 1_800_000_000 });
    expect(moment('start').parse('0')).toEqual({ brokerS: 0 });
  });

  it.each([
    '',
    'yesterday',
    '02/03/2027',
    '2027.03.02',
    '2027-02-30',
    '2027-03-02T25:00',
    '09:15',
    1.5,
    true,
    // Each of these could be misread as another time than the one meant.
    '2027-03-02 09 15',
    '2027-03-02 09:15 30',
    '2027-03-02T09:15T02',
    '2027-03-02 09:15 PM',
    '2027-03-02 09:15 EST',
    '2027-03-02T09:15+99:00',
  ])('refuses %j', (given) => {
    expect(moment('start').safeParse(given).success).toBe(false);
  });
});

describe('toBrokerS', () => {
  const clock = { offsetS: 7200, zone: NEW_YORK_CLOSE };

  it('uses the offset that held at the time', () => {
    expect(toBrokerS(utc('2027-01-15T00:00:00Z'), clock)).toBe(Date.parse('2027-01-15T02:00:00Z') / 1000);
    expect(toBrokerS(utc('2027-07-15T00:00:00Z'), clock)).toBe(Date.parse('2027-07-15T03:00:00Z') / 1000);
  });

  it('stays within what a terminal can select', () => {
    expect(toBrokerS(utc('1900-01-01T00:00:00Z'), clock)).toBe(0);
    expect(toBrokerS(utc('9999-01-01T00:00:00Z'), clock)).toBe(LATEST_S);
    expect(toBrokerS({ brokerS: Number.MAX_SAFE_INTEGER }, null)).toBe(LATEST_S);
  });

  it('does not guess at a clock that is unknown', () => {
    expect(() => toBrokerS(utc('2027-01-15T00:00:00Z'), null)).toThrow(/Give broker seconds/);
  });
});
