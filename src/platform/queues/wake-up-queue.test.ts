import { expect, it, vi } from 'vitest';
import { WakeUpProcessor } from './wake-up-processor.js';
import { WakeUpQueue } from './wake-up-queue.js';

function processorWith(drain) {
  const keyedTasks = { run: (_name, task) => task() };
  return Object.assign(new WakeUpProcessor(), { drain, keyedTasks, jobLog: { warn: () => {} } });
}

it('piles no wake-ups on a Redis that has stopped answering, and goes back to it when it does', async () => {
  let answer;
  const add = vi.fn(() => new Promise((resolve) => (answer = resolve)));
  const drain = vi.fn();
  const workers = { processorOf: () => processorWith(drain) };
  const queue = Object.assign(new WakeUpQueue({ add, on: () => {} }), { redis: { isUp: true }, workers });

  queue.wake('acc_1');
  await vi.waitFor(() => expect(drain).toHaveBeenCalledOnce(), 10_000);
  queue.wake('acc_1');
  expect([add.mock.calls.length, drain.mock.calls.length]).toEqual([1, 2]);

  answer();
  await vi.waitFor(() => {
    queue.wake('acc_1');
    expect(add).toHaveBeenCalledTimes(2);
  }, 10_000);
});

it('drops a job whose payload names no subject', async () => {
  const drain = vi.fn();
  for (const data of [null, 'acc_1', {}, { subject: ['acc_1'] }, { subject: '' }, { subject: 'acc_2' }])
    await processorWith(drain).process({ data });
  expect(drain.mock.calls).toEqual([['acc_2']]);
});
