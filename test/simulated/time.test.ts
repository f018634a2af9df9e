import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { SimulatedTime } from '../support/simulated/time.mjs';

const DAY_MS = 86_400_000;

function timeline(untilIdle = () => nextTurn()) {
  const time = new SimulatedTime(0, untilIdle);
  const fired: string[] = [];
  const note = (name: string) => () => void fired.push(`${name} at ${time.nowMs()}`);
  return { time, fired, note };
}

it('fires timers when they are due, and those due together in the order in which they were set', async () => {
  const { time, fired, note } = timeline();
  time.after(30, note('late'));
  time.every(10, note('every'));
  time.after(10, note('once'));
  time.after(0, note('soonest'));
  await time.sleep(20);
  expect(fired).toEqual(['soonest at 1', 'every at 10', 'once at 10', 'every at 20']);
});

it('restarts a timer from now, even one that has fired, but not one that was cancelled', async () => {
  const { time, fired, note } = timeline();
  const timers = [time.after(5, note('fired')), time.after(10, note('waiting')), time.after(10, note('cancelled'))];
  const repeating = time.every(1, () => (note('first only')(), repeating.cancel()));
  timers[2].cancel();
  await time.sleep(7);
  for (const timer of timers) timer.restart();
  await time.sleep(100);
  expect(fired).toEqual(['first only at 1', 'fired at 5', 'fired at 12', 'waiting at 17']);
});

it('moves only as far as someone waits for it', async () => {
  const { time } = timeline();
  time.every(1, () => {});
  await time.during(new Promise((resolve) => time.after(25, resolve)));
  for (let turn = 0; turn < 20; turn++) await nextTurn();
  expect(time.nowMs()).toBe(25);
});

it('fires no timer while I/O is under way', async () => {
  let endIo;
  const io = new Promise((resolve) => (endIo = resolve));
  const { time, fired, note } = timeline(() => io.then(() => nextTurn()));
  time.after(1, note('timeout'));
  const slept = time.sleep(5);
  for (let turn = 0; turn < 20; turn++) await nextTurn();
  expect([time.nowMs(), fired]).toEqual([0, []]);
  endIo();
  await slept;
  expect(fired).toEqual(['timeout at 1']);
});

it('skips a day with each overdue timer firing once, and never goes back', async () => {
  const { time, fired, note } = timeline();
  const startedMs = time.monotonicMs();
  time.after(5000, note('once'));
  time.every(1000, note('every'));
  time.after(DAY_MS + 1, note('later'));
  await time.skipTo(DAY_MS);
  await time.skipTo(0);
  expect(fired).toEqual([`every at ${DAY_MS}`, `once at ${DAY_MS}`]);
  expect(time.monotonicMs() - startedMs).toBe(DAY_MS);
});
