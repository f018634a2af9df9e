import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Clock } from './clock.js';
import { PacedTask } from './paced-task.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Each run takes 10 ms. `starts` are counted from now. */
function paced({ restMs = 0, again = [] }) {
  const [starts, originMs] = [[], Clock.monotonicMs()];
  const work = async () => {
    starts.push(Clock.monotonicMs() - originMs);
    await Clock.sleep(10);
    return again.shift();
  };
  return { starts, task: new PacedTask(work, () => restMs) };
}

it('runs once for a burst, and once more, after its rest, for what was asked during the run', async () => {
  const { task, starts } = paced({ restMs: 25 });
  for (let n = 0; n < 3; n++) task.request();
  await vi.advanceTimersByTimeAsync(5);
  for (let n = 0; n < 3; n++) task.request();
  await vi.advanceTimersByTimeAsync(1000);
  expect(starts).toEqual([0, 35]);
});

it('runs again when its work says so, or sooner if it is asked to', async () => {
  const { task, starts } = paced({ again: [100, 500] });
  task.request();
  await vi.advanceTimersByTimeAsync(200);
  task.request();
  await vi.advanceTimersByTimeAsync(1000);
  expect(starts).toEqual([0, 110, 200]);
});

it('lets a caller wait for a run that began after its call, and not beyond a stop', async () => {
  const { task, starts } = paced({ restMs: 5, again: [undefined, 100] });
  task.request();
  await vi.advanceTimersByTimeAsync(5);
  const startsSeen = task.requestAndWait().then(() => starts.length);
  await vi.advanceTimersByTimeAsync(50);
  expect(await startsSeen).toBe(2);

  const cutShort = task.requestAndWait();
  task.stop();
  await cutShort;
  await vi.advanceTimersByTimeAsync(1000);
  expect(starts).toHaveLength(2);
});
