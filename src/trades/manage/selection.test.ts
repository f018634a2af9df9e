import { expect, it } from 'vitest';
import { aPosition } from '../../orders/requests/requests.fixture.js';
import { refuseMorePlans, refuseSelection } from './selection.js';

it('changes up to 200 positions in a call', () => {
  const positions = Array.from({ length: 201 }, (_, index) => aPosition(String(index)));
  expect(refuseSelection({ breakEven: {} }, positions.slice(1))).toBeUndefined();
  expect(refuseSelection({ breakEven: {} }, positions)?.message).toMatch(/201 positions, and one call can change 200/);
});

it('gives up to 500 positions a plan, and still changes those that have one', () => {
  expect(refuseMorePlans(498, 2)).toBeUndefined();
  expect(refuseMorePlans(498, 3)?.code).toBe('too_many');
  expect(refuseMorePlans(500, 0)).toBeUndefined();
});
