import { expect, it, vi } from 'vitest';
import { KeyedTasks } from '../keyed-tasks.js';
import { WakeUpProcessor } from './wake-up-processor.js';
import { WakeUpQueue } from './wake-up-queue.js';

function processorWith(drain) {
  const keyedTasks = new KeyedTasks({ roles: ['worker'] });
  return Object.assign(new WakeUpProcessor(), {
    drain: async (subject) => drain(subject),
    keyedTasks,
    jobLog: { warn: () => {} },
  });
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

it('does the work of every subject here when Redis refuses their jobs', async () => {
  const addBulk = vi.fn(() => Promise.reject(new Error('Redis is full')));
  const drain = vi.fn();
  const workers = { processorOf: () => processorWith(drain) };
  const queue = Object.assign(new WakeUpQueue({ addBulk, on: () => {} }), { redis: { isUp: true }, workers });

  queue.wakeDue(['acc_1', 'acc_2'].map((subject) => ({ subject, since: new Date() })));
  await vi.waitFor(() => expect(drain.mock.calls).toEqual([['acc_1'], ['acc_2']]), 10_000);
  expect(addBulk.mock.calls[0][0].map(({ opts }) => opts.deduplication.id)).toEqual(['acc_1', 'acc_2']);
});

it('adds no job for due work that it has in hand, and adds one for what is still due afterwards', async () => {
  let finish;
  const add = vi.fn(async () => {});
  const processor = processorWith(() => new Promise((resolve) => (finish = resolve)));
  const workers = { processorOf: () => processor };
  const queue = Object.assign(new WakeUpQueue({ add, on: () => {} }), { redis: { isUp: true }, workers });
  const due = [{ subject: 'acc_1', since: new Date() }];

  const draining = processor.drainHere('acc_1');
  queue.wakeDue(due);
  expect(add).not.toHaveBeenCalled();

  finish();
  await draining;
  queue.wakeDue(due);
  expect(add).toHaveBeenCalledOnce();
});

it('drops a job whose payload names no subject', async () => {
  const drain = vi.fn();
  for (const data of [null, 'acc_1', {}, { subject: ['acc_1'] }, { subject: '' }, { subject: 'acc_2' }])
    await processorWith(drain).process({ data });
  expect(drain.mock.calls).toEqual([['acc_2']]);
});
