import { expect, it } from 'vitest';
import { aPosition, aRequest, anOrder, closeOf } from '../requests/requests.fixture.js';
import { encodeTargets, targetsLeft } from './batch-targets.js';

const targets = encodeTargets({ positions: [aPosition('7', { volume: 0.3 })], orders: [anOrder('5')] });
const closed = (stage, result) => aRequest({ intent: closeOf('7', 0.3), stage, result });

it('leaves out what was opened, placed or reversed since', () => {
  const open = { positions: [aPosition('7', { type: 'sell' }), aPosition('8')], orders: [anOrder('5'), anOrder('6')] };
  expect(targetsLeft(targets, open, [])).toMatchObject({ positions: [], orders: [{ ticket: '5' }] });
  expect(targetsLeft('', open, [])).toMatchObject({ positions: [], orders: [] });
});

it('allows only the lots that were open then and are not closed yet', () => {
  const limit = (...made) =>
    targetsLeft(targets, { positions: [aPosition('7', { volume: 5 })], orders: [] }, made).lotLimits.get('7');
  expect(limit(closed('rejected', { volume: 0.3 }), closed('unknown', null))).toBe(0.3);
  expect(limit(closed('partial', { volume: 0.1 }))).toBe(0.2);
  expect(limit(closed('partial', { volume: 0.1 }), closed('completed', { volume: 0.2 }))).toBeUndefined();
  expect(limit(closed('executed', { kind: 'by_hand' }))).toBeUndefined();
});
