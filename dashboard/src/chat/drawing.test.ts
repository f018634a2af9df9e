import { expect, it } from 'vitest';
import { spreadOut } from './drawing';

it.each([
  { tops: [0, 40, 90], spread: [0, 40, 90] },
  { tops: [20, 22, 23], spread: [20, 30, 40] },
  { tops: [10, 88, 89, 90], spread: [10, 70, 80, 90] },
])('puts labels at $tops at $spread', ({ tops, spread }) => {
  expect(spreadOut(tops, 10, 100)).toEqual(spread);
});
