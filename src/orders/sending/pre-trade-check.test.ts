import { afterEach, expect, it, vi } from 'vitest';
import { Clock } from '../../clock/clock.js';
import { PreTradeCheck } from './pre-trade-check.js';

afterEach(() => vi.restoreAllMocks());

const order = (id: string) => ({ id, accountId: 'acc', exposure: 'entry', intent: { kind: 'place' } });

function guarded() {
  const checked: string[] = [];
  const guard = ({ id }) => Promise.resolve({ clearance: { guardTurn: checked.push(id) } });
  const check = new PreTradeCheck({ one: () => guard });
  check.onModuleInit();
  check.expectLimitsOn('acc');
  return { check, checked, clock: vi.spyOn(Clock, 'monotonicMs').mockReturnValue(0) };
}

it('checks only the first of a burst early, and each of the others in its turn', async () => {
  const { check, checked } = guarded();
  const burst = ['a', 'b', 'c'].map(order);
  for (const request of burst) check.begin(request);
  expect(checked).toEqual(['a']);
  for (const request of burst) await check.inspect(request);
  expect(checked).toEqual(['a', 'b', 'c']);
});

it.each([
  ['has grown old', ({ clock }) => clock.mockReturnValue(26)],
  [
    'was overtaken by an exit',
    ({ check }) => check.inspect({ ...order('x'), exposure: 'exit', intent: { kind: 'close' } }),
  ],
  ['was used once', ({ check }) => check.inspect(order('a'))],
])('checks again when the early check %s', async (_name, meanwhile) => {
  const scene = guarded();
  scene.check.begin(order('a'));
  await meanwhile(scene);
  expect(await scene.check.inspect(order('a'))).toEqual({ clearance: { guardTurn: 2 } });
});
