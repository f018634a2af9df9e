import { pino } from 'pino';
import { expect, it, onTestFinished, vi } from 'vitest';
import { TaskLoop } from './task-loop.js';

function start(run: (loop: TaskLoop) => unknown) {
  vi.useFakeTimers();
  const stopping = new AbortController();
  onTestFinished(() => {
    stopping.abort();
    vi.useRealTimers();
  });
  const startedMs = Date.now();
  const ranAtMs: number[] = [];
  const task = {
    name: 'Task',
    everyMs: 1000,
    idleMs: 10_000,
    mayRun: () => true,
    onEnded: () => {},
    run: async () => (ranAtMs.push(Date.now() - startedMs), run(loop)),
  };
  const loop = new TaskLoop(task, pino({ level: 'silent' }));
  void loop.runUntil(stopping.signal);
  return { loop, ranAtMs };
}

it('pauses for longer after an idle run, until it is woken', async () => {
  const results = ['worked', 'idle', 'idle', 'idle'];
  const { loop, ranAtMs } = start(() => results.shift());
  await vi.advanceTimersByTimeAsync(15_000);
  loop.wake();
  await vi.advanceTimersByTimeAsync(5000);
  expect(ranAtMs).toEqual([0, 1000, 11_000, 15_000]);
});

it('runs again after a wake-up during a run, but not without a pause', async () => {
  const { ranAtMs } = start((loop) => (loop.wake(), 'idle'));
  await vi.advanceTimersByTimeAsync(600);
  expect(ranAtMs).toEqual([0, 250, 500]);
});
