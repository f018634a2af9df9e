import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Clock } from '../../clock/clock.js';
import { PageQueue } from './page-queue.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** When each of three pages that are asked for at once begins. */
async function startsMs({ ordersAtMs = [] as number[], pageMs = 20, failed = false }) {
  const [starts, originMs] = [[], Clock.monotonicMs()];
  let lastOrderAtMs = -Infinity;
  for (const atMs of ordersAtMs) setTimeout(() => (lastOrderAtMs = Clock.monotonicMs()), atMs);
  const pace = { pagesAtOnce: 1, restFactor: { whileQuiet: 3, whileTrading: 100 }, maxRestMs: 5000 };
  const queue = new PageQueue(pace, () => lastOrderAtMs);
  const page = async () => {
    starts.push(Clock.monotonicMs() - originMs);
    await Clock.sleep(pageMs);
    return { failed };
  };
  for (let n = 0; n < 3; n++) void queue.read(page);
  await vi.runAllTimersAsync();
  return starts;
}

const ALL_THE_TIME = Array.from({ length: 100 }, (_, n) => 200 * n);

it('rests a little while no order comes', async () => {
  expect(await startsMs({})).toEqual([0, 80, 160]);
});

it('stands back for a second after an order, also one that comes during the rest', async () => {
  expect(await startsMs({ ordersAtMs: [50] })).toEqual([0, 1050, 1130]);
});

it('goes on slowly while orders never stop, however long a page takes', async () => {
  expect(await startsMs({ ordersAtMs: ALL_THE_TIME })).toEqual([0, 2020, 4040]);
  expect(await startsMs({ ordersAtMs: ALL_THE_TIME, pageMs: 1000 })).toEqual([0, 6000, 12_000]);
});

it('does not keep the others waiting after a page that failed', async () => {
  expect(await startsMs({ ordersAtMs: ALL_THE_TIME, failed: true })).toEqual([0, 20, 40]);
});
