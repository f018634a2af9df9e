import { expect, it } from 'vitest';
import { classifyExposure } from './exposure.js';

it.each([
  ['place', 'entry'],
  ['modify', 'entry'],
  ['cancel', 'exit'],
  ['close', 'exit'],
  ['close_by', 'exit'],
])('a %s is an %s', (kind, exposure) => {
  expect(classifyExposure({ kind })).toBe(exposure);
});

it.each([
  ['buy', 1.09, 1.095, 'exit'],
  ['buy', 1.09, 1.085, 'neutral'],
  ['buy', 1.09, 1.09, 'neutral'],
  ['sell', 1.11, 1.105, 'exit'],
  ['sell', 1.11, 1.115, 'neutral'],
  ['sell', 0, 1.2, 'exit'],
  ['sell', 1.11, 0, 'neutral'],
  ['buy', 1.09, undefined, 'neutral'],
])('moving the stop of a %s from %d to %s is %s', (type, from, sl, exposure) => {
  expect(classifyExposure({ kind: 'levels', sl }, { type, sl: from })).toBe(exposure);
});

it('takes no stop for tightened without the position to compare with', () => {
  expect(classifyExposure({ kind: 'levels', sl: 1.1 })).toBe('neutral');
});
