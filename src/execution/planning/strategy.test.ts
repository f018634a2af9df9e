import { expect, it } from 'vitest';
import { SPEC, firing } from '../lanes/lanes.fixture.js';
import { sizeEntry } from './size.js';
import { additionFor, disagreement, fillOf, statedLots } from './strategy.js';

const PER_CONTRACT = { lotsPerContract: 0.5 };
/** It opened two contracts with 0.1 lots. */
const MEMORY = { firing: firing(1), side: 'buy', contracts: 2, ratio: { lots: 0.1, contracts: 2 } };

function toLong(fromSize: number | undefined, size: number) {
  const from = fromSize === undefined ? undefined : fromSize > 0 ? 'long' : 'flat';
  return { action: 'strategy', position: { from, fromSize, to: 'long', size }, size: { kind: 'lots', value: 0.1 } };
}

// The last two columns: the most that the lane keeps, and what it then adds.
it.each([
  ['an opening, not reading contracts as lots', toLong(0, 3000), undefined, {}, 0, 0, 0.1],
  ['an opening by lotsPerContract', toLong(0, 3), undefined, { ...PER_CONTRACT, multiplier: 2 }, 0, 3, 3],
  ['an opening after a lost exit', toLong(0, 5), MEMORY, {}, 0.3, 0.1, 'already_there'],
  ['an opening after a stop-out', toLong(0, 5), MEMORY, {}, 0, 0, 0.1],
  ['an add', toLong(2, 6), MEMORY, {}, 0.1, 0.3, 0.2],
  ['an add that names no from', toLong(undefined, 6), MEMORY, {}, 0.1, 0.3, 0.2],
  ['an add after a lost add', toLong(4, 6), MEMORY, {}, 0.1, 0.3, 0.1],
  ['an add after a lost reduction', toLong(1, 2), MEMORY, {}, 0.3, 0.1, 'already_there'],
  ['an add after a stop-out', toLong(2, 4), MEMORY, {}, 0, 0.2, 'stopped_out'],
  ['an add after a lost opening', toLong(1, 2), undefined, {}, 0, 0, 0.1],
  ['a small add after a lost opening', toLong(1000, 1200), undefined, {}, 0, 0, 0.02],
  ['a reduction', toLong(2, 1), MEMORY, {}, 0.1, 0.05, 'already_there'],
  ['a reduction after a lost add', toLong(8, 4), MEMORY, {}, 0.1, 0.2, 'already_there'],
  ['a reduction of a flat lane', toLong(2, 1), undefined, PER_CONTRACT, 0, 0.5, 'nothing_open'],
])('plans %s', (_, message, memory, settings, held, kept, added) => {
  const fill = fillOf(message, memory);
  const { size } = additionFor(fill, message, settings, held);
  const outcome = size.reason ?? sizeEntry(size, { settings, spec: SPEC }).lots;
  expect([statedLots(fill, message, settings, held).toNumber(), outcome]).toEqual([kept, added]);
});

it('notes only a from that the lane contradicts', () => {
  expect(disagreement(toLong(0, 1), ['sell'])).toMatch(/from flat, but the lane is short/);
  expect([disagreement(toLong(1, 2), ['buy']), disagreement(toLong(undefined, 2), [])]).toEqual([undefined, undefined]);
});
