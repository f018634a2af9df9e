import { expect, it } from 'vitest';
import { stopAllowed } from './waits.js';

const SPEC = { tick_size: 0.00001, digits: 5 };
const YOUNG = { reason: 'min_hold_seconds', untilMs: 1000 };
const NEWS = { reason: 'news', untilMs: 2000 };

it.each([
  ['a stop that still loses moves', 'buy', 1.09, 1.095, [YOUNG], { sl: 1.095 }],
  ['one in profit goes to the entry price, rounded down', 'buy', 1.09, 1.11, [YOUNG], { sl: 1.1 }],
  ['and for a sell up', 'sell', 1.11, 1.09, [YOUNG], { sl: 1.10001 }],
  ['and then waits', 'buy', 1.1, 1.11, [YOUNG], YOUNG],
  ['no stop moves around news', 'buy', 1.09, 1.095, [YOUNG, NEWS], NEWS],
  ['but a first one is set', 'sell', 0, 1.11, [NEWS], { sl: 1.11 }],
])('%s', (_, type, sl, due, waits, allowed) => {
  expect(stopAllowed({ type, price_open: 1.100005, sl, tp: 0 }, due, waits, SPEC)).toEqual(allowed);
});
