import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { offsetFromTicks } from './broker-clock-tracker.js';
import { sendReplyFor } from './failures.js';
import { recentRangeS } from './trade-watch.js';
import { Position, timeframeNumber, toMt5Request } from './translate.js';

describe('a request', () => {
  const whole = {
    symbol: 'EURUSDm',
    type: 'sell',
    volume: 1,
    price: 1.1,
    sl: 0,
    tp: 1,
    stoplimit: 0,
    deviation: 20,
    type_filling: 'ioc',
    type_time: 'gtc',
    expiration: 0,
    magic: '7',
    comment: '',
    position: '9007199254740993',
    position_by: '0',
    order: '5',
  };

  it("has MT5's numbers, and only the keys that its action reads", () => {
    const { symbol, position } = whole;
    expect(toMt5Request({ ...whole, action: 'deal' })).toEqual({
      action: 1,
      symbol,
      type: 1,
      volume: 1,
      price: 1.1,
      sl: 0,
      tp: 1,
      type_filling: 1,
      magic: '7',
      deviation: 20,
      position,
    });
    expect(toMt5Request({ ...whole, action: 'sltp' })).toEqual({ action: 6, symbol, position, sl: 0, tp: 1 });
    expect(toMt5Request({ ...whole, action: 'remove' })).toEqual({ action: 8, order: '5' });
  });

  it('is passed to the package literally, which refuses even an empty mapping of keywords', () => {
    const source = readFileSync(new URL('sidecar/calls.py', import.meta.url), 'utf8');
    expect(source.match(/mt5\.order_(send|check)[^)]*\)/g)).toEqual([
      'mt5.order_check(request)',
      'mt5.order_send(request)',
    ]);
  });

  it('that gave no result is refused only on proof that nothing left', () => {
    const kindFor = (kind, code = 0) => sendReplyFor({ kind, code, text: '' }).kind;
    const codes = [1, -1, -2, -3, -4, -5, -6, -7, -8, -9, -10_000, -10_001, -10_004, -10_005];
    expect(codes.filter((code) => kindFor('none', code) === 'refused')).toEqual([-2, -5, -6, -7, -8]);
    expect([kindFor('lost'), kindFor('exception', -2)]).toEqual(['silent', 'silent']);
    expect([kindFor('bad_value'), kindFor('not_ready')]).toEqual(['refused', 'refused']);
  });
});

it('reads a position whose magic is spelled signed, and none of an unknown side', () => {
  const row = {
    ticket: '1',
    identifier: '1',
    symbol: 'EURUSD',
    type: 1,
    volume: 1,
    price_open: 1,
    price_current: 1,
    sl: 0,
    tp: 0,
    profit: 0,
    swap: 0,
    magic: '-1',
    comment: '',
    time_msc: 1,
    time_update_msc: 1,
  };
  expect(Position.parse(row)).toMatchObject({ type: 'sell', magic: '18446744073709551615' });
  expect(Position.safeParse({ ...row, type: 2 }).success).toBe(false);
});

it('numbers timeframes as MT5 does', () => {
  const numbers = { M1: 1, M30: 30, H1: 16_385, H12: 16_396, D1: 16_408, W1: 32_769, MN1: 49_153 };
  expect(Object.keys(numbers).map(timeframeNumber)).toEqual(Object.values(numbers));
});

describe("the broker's clock", () => {
  const utcMs = 1_782_907_200_000;
  const tickMs = 1_782_917_998_000;

  it('is proved only by a tick that has just advanced', () => {
    expect(offsetFromTicks(tickMs - 500, tickMs, utcMs)).toBe(3 * 3600);
    for (const beforeMs of [undefined, tickMs, tickMs - 3_600_000]) {
      expect(offsetFromTicks(beforeMs, tickMs, utcMs)).toBeUndefined();
    }
  });

  it.each([-12, 0, 3, 14])('at UTC%d lies in the range that is polled, whether or not it is known', (hours) => {
    for (const known of [hours * 3600, undefined]) {
      const [fromS, toS] = recentRangeS(utcMs + 3_599_000, known);
      expect(fromS).toBeLessThan(utcMs / 1000 + hours * 3600);
      expect(toS).toBeGreaterThan(utcMs / 1000 + (hours + 1) * 3600);
    }
  });
});
