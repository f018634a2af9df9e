import { expect, it } from 'vitest';
import { EURUSD, SPEC } from '../execution/lanes/lanes.fixture.js';
import { nextStop, partReached, rungLots } from './exit-rules.js';

const BUY = { type: 'buy', price_open: 1.1, sl: 1.09, tp: 0 };
const at = (price: number) => ({ bid: price, ask: price });
const trail = (more = {}) => ({ trailing: { distance: 10, ...more } });
const NET = { coversCosts: true };
const EVEN = { breakEven: { trigger: 20, offset: 2 } };

it.each([
  ['trails', {}, trail(), 1.103, {}, 1.102],
  ['trails a sell', { type: 'sell', sl: 1.11 }, trail(), 1.097, {}, 1.098],
  ['gives a first stop whatever the step', { sl: 0 }, trail({ step: 500 }), 1.1, {}, 1.099],
  ['never loosens', { sl: 1.1025 }, trail(), 1.103, {}, undefined],
  ['waits for the start', {}, trail({ start: 31 }), 1.103, {}, undefined],
  ['waits for a whole step', { sl: 1.1016 }, trail({ step: 5 }), 1.103, {}, undefined],
  ['waits for a tenth of the distance without a step', { sl: 1.102 }, trail(), 1.10309, {}, undefined],
  ['and moves at that', { sl: 1.102 }, trail(), 1.1031, {}, 1.1021],
  ['moves by any amount with a step of 0', { sl: 1.102 }, trail({ step: 0 }), 1.10301, {}, 1.10201],
  ['trails by a percentage of the price', {}, trail({ distance: 1, unit: 'percent' }), 1.2, {}, 1.188],
  ['trails by a distance in price', {}, trail({ distance: 0.01, unit: 'distance' }), 1.2, {}, 1.19],
  ['keeps outside the stops level', {}, trail(), 1.103, { stops_level: 200 }, 1.101],
  ['rounds away from the price', {}, trail(), 1.1034, { tick_size: 0.0005 }, 1.102],
  ['rests in the freeze level', { tp: 1.1035 }, trail(), 1.103, { freeze_level: 50 }, undefined],
  ['breaks even at the trigger', {}, EVEN, 1.102, {}, 1.1002],
  ['does not before it', {}, EVEN, 1.10199, {}, undefined],
  ['nor inside the stops level', {}, EVEN, 1.102, { stops_level: 200 }, undefined],
  ['covers the costs', { costDistance: 0.00007 }, { breakEven: { ...EVEN.breakEven, ...NET } }, 1.102, {}, 1.10027],
  ['only where the rule says so', { costDistance: 0.00007 }, EVEN, 1.102, {}, 1.1002],
  ['rounds a buy up to break even', { price_open: 1.100011 }, { breakEven: NET }, 1.102, {}, 1.10002],
  ['and a sell down', { type: 'sell', sl: 0, price_open: 1.100019 }, { breakEven: NET }, 1.09, {}, 1.10001],
  ['breaks even as soon as it can', { costDistance: 0.00007 }, { breakEven: NET }, 1.10008, {}, 1.10007],
  ['and no sooner', { costDistance: 0.00007 }, { breakEven: NET }, 1.10007, {}, undefined],
  ['takes the tighter of the two', {}, { ...EVEN, ...trail({ distance: 50 }) }, 1.102, {}, 1.1002],
])('%s', (_, position, rules, price, spec, stop) => {
  expect(nextStop({ ...BUY, ...position }, rules, at(price), { ...EURUSD, spec: { ...SPEC, ...spec } })).toBe(stop);
});

it('adds up the rungs that the price has reached', () => {
  const rungs = [1.101, 1.102].map((price) => ({ price, part: 30 }));
  expect([1.1009, 1.101, 1.2].map((price) => partReached({ rungs }, BUY, at(price)))).toEqual([0, 30, 60]);
});

it.each([
  [25, 1, 0, 0.25],
  [25, 0.75, 0.25, 0],
  [75, 0.75, 0.25, 0.5],
  [25, 0.03, 0, 0],
  [50, 0.03, 0, 0.01],
  [50, 300, 0, 100],
])('closes for %i percent of %d open and %d closed lots: %d', (part, open, closed, lots) => {
  expect(rungLots(part, open, closed, SPEC)).toBe(lots);
});
