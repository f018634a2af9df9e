import { expect, it, vi } from 'vitest';
import { SendQueue } from './send-queue.js';

it('piles no wake-ups on a Redis that has stopped answering, and goes back to it when it does', async () => {
  let answer;
  const add = vi.fn(() => new Promise((resolve) => (answer = resolve)));
  const drain = vi.fn();
  const background = { takesOn: () => true, run: (_name, task) => task() };
  const queue = Object.assign(new SendQueue({ drain }, { isUp: true }, background), { queue: { add } });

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
