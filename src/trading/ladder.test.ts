import { expect, it } from 'vitest';
import { SPEC } from '../execution/lanes/lanes.fixture.js';
import { describeLadder } from './exit-rules.js';

const LADDER = { tp: 1.3, rungs: [1.1, 1.2].map((price) => ({ price, part: 25 })) };

it.each([
  [1, '0.25 at 1.1, 0.25 at 1.2 and 0.5 at the take profit, 1.3.'],
  [0.02, 'nothing at 1.1, 0.01 at 1.2 and 0.01 at the take profit, 1.3. No part can be under 0.01 lots.'],
  [0.01, 'nothing at 1.1, nothing at 1.2 and 0.01 at the take profit, 1.3. No part can be under 0.01 lots.'],
])('says what each rung closes of %d lots', (lots, closes) => {
  expect(describeLadder(LADDER, lots, SPEC)).toBe(`Of ${lots} lots, the ladder closes ${closes}`);
});
