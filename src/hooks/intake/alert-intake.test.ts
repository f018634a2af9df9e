import { expect, it, onTestFinished, vi } from 'vitest';
import { AlertIntake } from './alert-intake.js';

const BUY = '{"action": "open", "symbol": "EURUSD", "side": "buy"}';
const CLOSE = '{"action": "close", "symbol": "EURUSD"}';

/** Whether each alert finds room, while MySQL stores none. Hooks named `made-up` have proved no URL. */
function stalledIntake() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const urls = {
    dialectOf: (url: string) => (url.startsWith('made-up') ? undefined : { format: 'fillgate', units: {} }),
    mayExist: () => new Promise(() => {}),
  };
  const intake = new AlertIntake({ table() {} }, urls, {}, {}, {}, {}, {}, { ALERT_STORE_TIMEOUT_MS: 2500 }, {});
  return (hook: string, text: string, count = 1) =>
    Array.from({ length: count }, () => {
      try {
        void intake.receive(hook, 'secret', text, '');
        return true;
      } catch {
        return false;
      }
    }).filter(Boolean).length;
}

it("keeps room for a hook's exit behind its own junk, and for other hooks behind all of it", () => {
  const taken = stalledIntake();
  expect([taken('a', 'junk', 5001), taken('a', BUY), taken('a', CLOSE)]).toEqual([5000, 0, 1]);
  for (const hook of ['b', 'c', 'd']) taken(hook, 'junk', 5000);
  expect([taken('e', BUY, 21), taken('e', CLOSE)]).toEqual([20, 1]);
});

it('gives made-up URLs none of the room that hooks share', () => {
  const taken = stalledIntake();
  for (const nth of [1, 2, 3, 4]) taken(`made-up ${nth}`, BUY, 5000);
  expect(taken('a', BUY, 100)).toBe(100);
});
