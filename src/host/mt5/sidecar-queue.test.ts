import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { SidecarQueue } from './sidecar-queue.js';
import { TIMINGS } from './settings.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const clear = () => undefined;

/** Answers only when told to. */
function attach(queue: SidecarQueue) {
  let settle;
  const sidecar = {
    alive: true,
    calls: [],
    call(name) {
      sidecar.calls.push(name);
      return new Promise((resolve) => (settle = resolve));
    },
    async kill() {
      sidecar.alive = false;
      settle({ failure: { kind: 'lost' } });
    },
    async answer() {
      settle({ value: true });
      await vi.advanceTimersByTimeAsync(0);
    },
  };
  queue.serveWith(sidecar);
  return sidecar;
}

function busyQueue() {
  const queue = new SidecarQueue(TIMINGS, clear);
  const sidecar = attach(queue);
  void queue.read('bulk', 'symbols', {});
  return { queue, sidecar };
}

it('serves one call at a time: a send, then quick reads, bulk reads and polls', async () => {
  const { queue, sidecar } = busyQueue();
  for (const priority of ['poll', 'bulk', 'quick'] as const) void queue.read(priority, priority, {});
  void queue.send({}, clear);
  expect(sidecar.calls).toEqual(['symbols']);
  for (let turn = 0; turn < 4; turn++) await sidecar.answer();
  expect(sidecar.calls).toEqual(['symbols', 'send', 'quick', 'bulk', 'poll']);
});

it('drops a waiting send that is interrupted, or meets an obstacle when its turn comes', async () => {
  const { queue, sidecar } = busyQueue();
  const interrupted = queue.send({}, clear);
  queue.interrupt();
  const reasonToRefuse = vi.fn();
  const fenced = queue.send({}, reasonToRefuse);
  reasonToRefuse.mockReturnValue('kill_switch_engaged');
  await sidecar.answer();
  expect([await interrupted, await fenced, sidecar.calls]).toEqual(['withdrawn', 'kill_switch_engaged', ['symbols']]);
});

it('kills a slow read sooner for a send, which the next sidecar gets once', async () => {
  const { queue, sidecar } = busyQueue();
  await vi.advanceTimersByTimeAsync(TIMINGS.tradePatienceMs + 1);
  expect(sidecar.alive).toBe(true);
  const sent = queue.send({}, clear);
  await vi.advanceTimersByTimeAsync(1);
  expect(sidecar.alive).toBe(false);

  const next = attach(queue);
  await next.kill();
  expect(await sent).toMatchObject({ failure: { kind: 'lost' } });
  expect([sidecar.calls, next.calls, attach(queue).calls]).toEqual([['symbols'], ['send'], []]);
});

it('does not keep a send for a sidecar that comes late', async () => {
  const queue = new SidecarQueue(TIMINGS, clear);
  const sent = queue.send({}, clear);
  await vi.advanceTimersByTimeAsync(TIMINGS.sendWaitMs);
  expect([await sent, attach(queue).calls]).toEqual(['busy', []]);
});
