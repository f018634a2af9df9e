import { expect, it } from 'vitest';
import { refuseTwoReadings } from './typed-number.js';

it.each(['100.000', '100,000', ' 100.000 '])('refuses %j, and gives both ways to write it', (typed) => {
  expect(() => refuseTwoReadings('--balance', typed)).toThrow('Write 100000 or 100.0000.');
});

it.each(['100000', '0.125', '2.5', '1000.000', 'off'])('lets %j pass', (typed) => {
  expect(() => refuseTwoReadings('--balance', typed)).not.toThrow();
});
