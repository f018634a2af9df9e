import { expect, it } from 'vitest';
import { aPosition, anOrder } from '../../orders/requests/requests.fixture.js';
import { SPEC, aHolding, firing, owning } from '../lanes/lanes.fixture.js';
import { exitGoalOf, planExit } from './exit-round.js';

const CLOSE = { action: 'close' };
const part = (kind: string, value: number) => ({ ...CLOSE, portion: { kind, value } });
const reduceTo = (size: number) => ({ action: 'strategy', position: { from: 'long', fromSize: 4, to: 'long', size } });
const [buy1, buy2, sell3] = [aPosition('1'), aPosition('2'), aPosition('3', { type: 'sell' })];
const orders = [{ order: anOrder('8'), holding: aHolding('8', { pending: true }) }];
const FULL = { lanes: [owning([buy1, buy2, sell3], { orders })] };
const only = (...positions) => ({ lanes: [owning(positions)] });
const netted = (lots: number, ...holdings) => ({
  lanes: [owning([], { positions: [{ position: buy1, lots, holdings }] })],
});
const later = aHolding('1', { lots: 0.3, firing: firing(6) });

// Each step is a ticket and its lots. After them comes what the exit waits for, or why it is refused.
it.each([
  ['a close', CLOSE, FULL, '1:1 2:1 3:1'],
  ['one side', { ...CLOSE, side: 'sell' }, FULL, '3:1'],
  ['close_all, orders first', { action: 'close_all' }, FULL, '8 1:1 2:1 3:1'],
  ['a cancel', { action: 'cancel' }, FULL, '8'],
  ['a cancel that has yet to show', { action: 'cancel' }, { ...FULL, cancelling: new Set(['8']) }, 'exit'],
  ['a reverse', { action: 'reverse', side: 'buy' }, FULL, '8 3:1'],
  ['a percentage of each side', part('percent', 75), FULL, '1:1 2:0.5 3:0.75'],
  ['lots across both sides', part('lots', 2.5), FULL, '1:1 2:1 3:0.5'],
  ['the rest of a percentage', part('percent', 50), { ...only(buy1), closedLots: { 'buy EURUSD': 0.2 } }, '1:0.4'],
  ['a percentage that is done', part('percent', 50), { ...only(buy1), closedLots: { 'buy EURUSD': 1 } }, ''],
  ['a part too small', part('percent', 0.5), only(buy1), 'size_too_small'],
  ["a strategy's reduction", reduceTo(1), only(buy1, buy2), '1:1 2:0.5'],
  ['a position above volume_max', CLOSE, only(aPosition('1', { volume: 100.005 })), '1:99.995'],
  ['a symbol that cannot be read', CLOSE, { ...only(buy1), rules: new Map() }, '1:1'],
  ['a close beside an outstanding one', CLOSE, { ...only(buy1, buy2), closing: new Set(['1']) }, '2:1 exit'],
  ['a part beside an outstanding close', part('percent', 75), { ...only(buy1, buy2), closing: new Set(['1']) }, 'exit'],
  ['a close beside an unknown entry', CLOSE, { lanes: [owning([buy1], { unresolved: [aHolding('2')] })] }, '1:1 entry'],
  ["the lane's part of a netted position", CLOSE, netted(0.4, aHolding('1')), '1:0.4'],
  ['nothing that a later alert added', CLOSE, netted(1, aHolding('1'), later), '1:0.7'],
  ['nothing that a later alert opened', CLOSE, netted(1, later), ''],
  [
    'oldest first across lanes and sides',
    CLOSE,
    { lanes: [owning([aPosition('4'), sell3]), owning([buy2])] },
    '2:1 3:1 4:1',
  ],
  ['oldest by its fill, not its ticket', part('lots', 1), only(aPosition('1', { time_msc: 2000 }), buy2), '2:1'],
])('plans %s', (_, instruction, facts, expected) => {
  const { steps, awaiting, refusal } = planExit({
    job: { instruction, firing: firing(5), settings: {} },
    goal: exitGoalOf(instruction),
    closedLots: {},
    closing: new Set(),
    cancelling: new Set(),
    rules: new Map([['EURUSD', SPEC]]),
    ...facts,
  });
  const told = steps.map(({ intent }) => intent.order ?? `${intent.identifier}:${intent.volume}`);
  expect([...told, awaiting, refusal?.reason].filter(Boolean).join(' ')).toBe(expected);
});

it.each([
  ['lots', 0.1, 2, {}, 0.2],
  ['lots', 0.03, 0.5, {}, 0.01],
  ['percent', 50, 2, {}, 0.5],
  ['lots', 0.01, 0.5, {}, 'The part is 0.005 lots (0.01 x the multiplier 0.5) of 1.'],
  ['percent', 0.5, 1, {}, '0.5% of 1 lots is 0.005.'],
  ['lots', 0.8, 1, { volume_min: 0.6 }, 'The part is 0.8 lots of 1.'],
])('takes a portion in %s of %d with the multiplier %d', (kind, value, multiplier, rules, expected) => {
  const instruction = part(kind, value);
  const { steps, refusal } = planExit({
    job: { instruction, firing: firing(5), settings: { multiplier } },
    goal: exitGoalOf(instruction),
    closedLots: {},
    closing: new Set(),
    cancelling: new Set(),
    rules: new Map([['EURUSD', { ...SPEC, ...rules }]]),
    ...only(buy1),
  });
  expect(refusal?.message.split(' A part')[0] ?? steps[0].intent.volume).toBe(expected);
});
