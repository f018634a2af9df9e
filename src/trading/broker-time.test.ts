import { describe, expect, it } from 'vitest';
import { NEW_YORK_CLOSE, estimateOffsetS, toBrokerMs, toIsoUtc, zoneOffsetS } from './broker-time.js';

const HOUR_S = 3600;
const UTC_S = 1_782_907_200;

describe("estimating a broker's offset", () => {
  it('rounds a fresh tick to its zone', () => {
    expect(estimateOffsetS(1_782_917_998, UTC_S)).toBe(3 * HOUR_S);
    expect(estimateOffsetS(UTC_S - 2, UTC_S)).toBe(0);
    expect(estimateOffsetS(UTC_S + 5.5 * HOUR_S, UTC_S)).toBe(5.5 * HOUR_S);
  });

  it.each([3 * HOUR_S - 60, 15 * HOUR_S, -13 * HOUR_S])('trusts no tick that is %d s from UTC', (aheadS) => {
    expect(estimateOffsetS(UTC_S + aheadS, UTC_S)).toBeUndefined();
  });
});

describe('the New York close clock', () => {
  it.each([
    ['2026-03-08T06:59:59Z', 2],
    ['2026-03-08T07:00:00Z', 3],
    ['2026-10-28T00:00:00Z', 3],
    ['2026-11-01T06:00:00Z', 2],
  ])('at %s is %d hours ahead', (time, hours) => {
    expect(zoneOffsetS(NEW_YORK_CLOSE, Date.parse(time))).toBe(hours * HOUR_S);
  });

  it('converts a winter record in summer, which a bare offset gets wrong', () => {
    const clock = { offsetS: 3 * HOUR_S, zone: NEW_YORK_CLOSE };
    const brokerMs = toBrokerMs(Date.parse('2026-01-15T10:00:00Z'), clock);
    expect(brokerMs).toBe(Date.parse('2026-01-15T12:00:00Z'));
    expect(toIsoUtc(brokerMs, clock)).toBe('2026-01-15T10:00:00.000Z');
    expect(toIsoUtc(brokerMs, { offsetS: 3 * HOUR_S })).toBe('2026-01-15T09:00:00.000Z');
  });
});

it('gives no UTC time for an unset one, or while the clock is unknown', () => {
  expect([toIsoUtc(0, { offsetS: HOUR_S }), toIsoUtc(UTC_S * 1000, null)]).toEqual([null, null]);
});
