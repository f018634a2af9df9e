import { expect, it, onTestFinished, vi } from 'vitest';
import { TradedSignal } from './traded-signal.js';

/** When it tells, if trades change at these times. */
function toldAtMs(changesAtMs: number[]): number[] {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const told: number[] = [];
  const signal = new TradedSignal(() => told.push(Date.now()));
  for (const atMs of changesAtMs) setTimeout(() => signal.noteChange(), atMs);
  vi.runAllTimers();
  return told;
}

it('tells of one change at once, and only once', () => {
  expect(toldAtMs([10])).toEqual([10]);
});

it('tells of a burst once a second, and always after its last change', () => {
  expect(toldAtMs([10, 20, 900, 1500, 2011])).toEqual([10, 1010, 2010, 3010]);
});

it('tells at once again after a quiet second', () => {
  expect(toldAtMs([10, 1011, 5000])).toEqual([10, 1011, 5000]);
});
