import { expect, it } from 'vitest';
import { changesPlan, loosensPlan } from './plan-change.js';

const inPrice = (value: number) => ({ unit: 'distance', value });

it.each([
  ['a first rule', {}, { trailing: { distance: 500 } }, false],
  ['clearing what is not there', { trailing: { distance: 20 } }, { breakEven: null, closeAtMs: null }, false],
  ['the same trailing stop', { trailing: { distance: 20, step: 2 } }, { trailing: { distance: 20, step: 2 } }, false],
  ['a closer one that starts at once', { trailing: { distance: 20, start: 9 } }, { trailing: { distance: 9 } }, false],
  ['a wider one', { trailing: { distance: 20 } }, { trailing: { distance: 21 } }, true],
  ['one in another unit', { trailing: { distance: 20 } }, { trailing: { distance: 1, unit: 'percent' } }, true],
  ['one that waits for a profit', { trailing: { distance: 20 } }, { trailing: { distance: 9, start: 0 } }, true],
  ['one in larger steps', { trailing: { distance: 20 } }, { trailing: { distance: 9, step: 900 } }, true],
  ['no trailing stop', { trailing: { distance: 20 } }, { trailing: null }, true],
  ['a break-even at once', { breakEven: { trigger: inPrice(0.002) } }, { breakEven: {} }, false],
  ['a later break-even', { breakEven: { trigger: 10 } }, { breakEven: { trigger: 11 } }, true],
  ['a trigger in another unit', { breakEven: { trigger: 10 } }, { breakEven: { trigger: inPrice(1) } }, true],
  ['an offset that is out of reach', { breakEven: {} }, { breakEven: { offset: 900 } }, true],
  ['no break-even', { breakEven: {} }, { breakEven: null }, true],
  ['an earlier closing time', { closeAtMs: 9 }, { closeAtMs: 8 }, false],
  ['a later closing time', { closeAtMs: 9 }, { closeAtMs: 10 }, true],
  ['no closing time', { closeAtMs: 9 }, { closeAtMs: null }, true],
])('knows whether %s loosens a plan', (_, held, asked, loosens) => {
  expect(loosensPlan(held, asked)).toBe(loosens);
});

it('counts a plain take profit as a change of plan only where it removes a ladder', () => {
  const change = { sl: { unit: 'pips', value: 5 }, tp: { unit: 'pips', value: 5 }, breakEven: 'clear' };
  expect(changesPlan(change, { trailing: { distance: 20 } })).toBe(false);
  expect(changesPlan(change, { ladder: { id: 'a', rungs: [] } })).toBe(true);
  expect(changesPlan(change, { breakEven: {} })).toBe(true);
});
