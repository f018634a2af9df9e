import { expect, it } from 'vitest';
import { readNumber } from './typed-number';

it.each([
  ['0.1', 0.1],
  [' 0,1 ', 0.1],
  ['.5', 0.5],
  ['0,125', 0.125],
  ['1.105', 1.105],
  ['1,1050', 1.105],
  ['−3', -3],
  ['2,650.50', 2650.5],
  ['2.650,50', 2650.5],
  ['10\u00a0000', 10_000],
  ["10'000", 10_000],
  ['1,000,000', 1e6],
  ['１２', 12],
])('reads %j as %d', (typed, number) => {
  expect(readNumber(typed)).toBe(number);
});

it('asks which of two readings is meant', () => {
  expect(readNumber('1,105')).toEqual({ problem: expect.stringContaining('1105 or 1.105') });
});

it.each(['1e3', '0x10', '1.2.3', '1 2', '$5', 'Infinity', '-'])('refuses %j', (typed) => {
  expect(readNumber(typed)).toHaveProperty('problem');
});
