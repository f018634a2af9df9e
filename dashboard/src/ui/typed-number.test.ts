import { expect, it } from 'vitest';
import { readNumber, writeNumber } from './typed-number';

it.each([
  ['0.1', 0.1],
  [' 0,1 ', 0.1],
  ['.5', 0.5],
  ['0,125', 0.125],
  ['1.1050', 1.105],
  ['0.125', 0.125],
  ['1.000.000', 1e6],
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

it.each([
  ['100.000', 'number', '100000 or 100: the point'],
  [' １０.５００', 'number', '10500 or 10.5: the point'],
  ['1.105', 'number', '1105 or 1.1050: the point'],
  ['1,105', 'number', '1105 or 1.1050: the comma'],
  ['1,105', 'price', '1105 or 1.105: the comma'],
] as const)('asks which reading of %j is meant as a %s', (typed, kind, choice) => {
  expect(readNumber(typed, kind)).toEqual({ problem: expect.stringContaining(choice) });
});

it('reads the point in a price as a decimal point', () => {
  expect(['1.085', '150.250'].map((typed) => readNumber(typed, 'price'))).toEqual([1.085, 150.25]);
});

it.each([1.125, 100, 0.001, 1e-7, 123_456.789, 0.1 + 0.2])('reads %d back from a field that it fills', (number) => {
  expect(readNumber(writeNumber(number))).toBe(number);
});

it.each(['1e3', '0x10', '1.2.3', '1 2', '$5', 'Infinity', '-'])('refuses %j', (typed) => {
  expect(readNumber(typed)).toHaveProperty('problem');
});
