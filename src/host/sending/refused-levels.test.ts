import { expect, it } from 'vitest';
import { RefusedLevels } from './refused-levels.js';

const HOUR_MS = 3_600_000;

it('believes one rejection for a while, and a later one in a row for good', () => {
  const refused = new RefusedLevels();
  refused.noteRejection('EURUSD', 0);
  refused.noteRejection('EURUSD', 500);
  expect([1000, HOUR_MS].map((atMs) => refused.areRefusedOn('EURUSD', atMs))).toEqual([true, false]);
  expect(refused.areRefusedOn('GBPUSD', 1000)).toBe(false);

  refused.noteRejection('EURUSD', HOUR_MS);
  expect(refused.areRefusedOn('EURUSD', 100 * HOUR_MS)).toBe(true);
});

it('starts afresh once the broker has taken levels on an order', () => {
  const refused = new RefusedLevels();
  refused.noteRejection('EURUSD', 0);
  refused.forget('EURUSD');
  refused.noteRejection('EURUSD', HOUR_MS);
  expect(refused.areRefusedOn('EURUSD', 2 * HOUR_MS)).toBe(false);
});
