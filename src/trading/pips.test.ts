import { expect, it } from 'vitest';
import { defaultPipSize } from './pips.js';

it.each([
  ['EURUSD', 'Forex', 0, 5, 0.0001],
  ['EURUSDm', 'Forex', 0, 4, 0.0001],
  ['USDJPY', 'Forex', 0, 3, 0.01],
  ['XAUUSD.a', 'Metals', 0, 2, 0.1],
  ['GOLD', 'Metals', 4, 3, 0.1],
  ['XAGUSD', 'Metals', 4, 3, 0.01],
  ['#BTCUSD', 'Crypto', 2, 2, 1],
  ['US500', 'CFD', 2, 2, 1],
  ['@ES', 'Indices', 1, 2, 1],
  ['USOIL', 'Energy', 2, 3, 0.01],
])('the pip of %s in %s, calc mode %d with %d digits, is %d', (name, path, calc_mode, digits, pip) => {
  expect(defaultPipSize({ name, path, calc_mode, digits, point: 1 / 10 ** digits, currency_base: '' })).toBe(pip);
});
