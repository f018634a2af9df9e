import { getEventListeners } from 'node:events';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Clock } from './clock.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const never = new Promise(() => {});

it('ends as the work does, and leaves no timer or listener behind', async () => {
  const { signal } = new AbortController();
  expect(await Clock.timeout(Promise.resolve(7), { milliseconds: 10, signal })).toBe(7);
  await expect(Clock.timeout(Promise.reject(new Error('failed')), { milliseconds: 10 })).rejects.toThrow('failed');
  expect([vi.getTimerCount(), getEventListeners(signal, 'abort').length]).toEqual([0, 0]);
});

it('ends in the way that was asked for when the time is up', async () => {
  const own = new RangeError('own');
  const ways = [{}, { message: 'Late.' }, { message: own }, { message: false }, { fallback: () => 5 }];
  const ended = Promise.allSettled(ways.map((way) => Clock.timeout(never, { milliseconds: 10, ...way })));
  await vi.advanceTimersByTimeAsync(10);
  expect((await ended).map(({ value, reason }) => reason ?? value)).toEqual([
    new Error('Timed out after 10 ms.'),
    new Error('Late.'),
    own,
    undefined,
    5,
  ]);
});

it("ends with a signal's reason, whether it was aborted before or meanwhile", async () => {
  const stopping = new AbortController();
  const waiting = Clock.timeout(never, { milliseconds: Infinity, signal: stopping.signal });
  stopping.abort(new Error('stopped'));
  await expect(waiting).rejects.toThrow('stopped');
  await expect(Clock.timeout(Promise.resolve(), { milliseconds: 10, signal: stopping.signal })).rejects.toThrow(
    'stopped',
  );
  expect(vi.getTimerCount()).toBe(0);
});
