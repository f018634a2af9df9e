import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { fingerprintOf } from './fingerprint.js';

const trade = { symbol: 'EURUSD', volume: 1 };

it('keeps the form that stored requests have', () => {
  const form = '["place",[["symbol","EURUSD"],["volume",1]]]';
  expect(fingerprintOf('place', trade)).toBe(createHash('sha256').update(form).digest('hex'));
});

it('ignores the order of fields, absent ones, the account and the key', () => {
  const retry = { volume: 1, sl: undefined, account: 'acc_1', idempotency_key: 'k', symbol: 'EURUSD' };
  expect(fingerprintOf('place', retry)).toBe(fingerprintOf('place', trade));
});

it('tells apart kinds, values, and a level removed from one left alone', () => {
  const others = [{ volume: 2 }, { symbol: 'eurusd' }, { sl: 0 }, { tp: 0 }];
  const prints = [{}, ...others].map((change) => fingerprintOf('place', { ...trade, ...change }));
  expect(new Set([...prints, fingerprintOf('close', trade)]).size).toBe(6);
});
