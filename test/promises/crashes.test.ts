import { rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { bodyOf, useStack } from '../support/index.js';
import { BUY, PATIENT, open, pauseWorkerInHandOver, times, untilConnected, untilSends, untilStage } from './trading.js';

const stack = await useStack({ workers: 1, env: { ...PATIENT, ANSWER_WAIT_MS: 500, SETTLING_TIME_MS: 1000 } });
const [worker] = stack.workers;

/** The request ends as expected, a retry of its key gets it back, and the broker saw no more than it had to. */
async function expectOutcome(account, outcome, sends) {
  const { body } = await account.placeOrder(BUY, { key: 'k' });
  expect(body.replayed).toBe(true);
  expect(await account.settled(body.request)).toMatchObject(outcome);
  await untilConnected(account);
  expect(await account.sends()).toBe(sends);
  expect(await account.positions()).toHaveLength(sends);
}

describe('P1 and P2, neither doubled nor lost', () => {
  it('when the worker is killed before it takes the request, or just before or after the send', async () => {
    const [waiting, before, after] = await times(3, () => stack.paperAccount());
    await after.inject('slow', { ms: 4000 });
    await after.placeOrder(BUY, { key: 'k' }).expect(202);
    await untilSends(after, 1);
    const { answer } = await pauseWorkerInHandOver(stack, before, 'k');
    await worker.kill();
    await waiting.placeOrder(BUY, { key: 'k' }).expect(202);
    await answer;

    await worker.start();
    await expectOutcome(waiting, { state: 'completed' }, 1);
    await expectOutcome(before, { state: 'not_sent', result: { error: 'withdrawn' } }, 0);
    await expectOutcome(after, { state: 'completed' }, 1);
    await open(before);
  });

  it.each([
    ['kept', false],
    ['wiped', true],
  ])('when the host is killed on either side of the send, and its journal %s', async (_what, wipe) => {
    const [before, after] = await times(2, () => stack.paperAccount());
    await after.inject('hang_executed');
    await after.placeOrder(BUY, { key: 'k' }).expect(202);
    await untilSends(after, 1);
    stack.host.pause();
    await before.placeOrder(BUY, { key: 'k' }).expect(202);
    await untilStage(stack, before, 'k', 'sending');

    await stack.host.kill();
    if (wipe) rmSync(stack.host.journalPath, { recursive: true });
    await stack.host.start();
    // A later boot cannot vouch that the request never went out.
    await expectOutcome(before, { state: 'not_executed', settlement: 'presumed' }, 0);
    await expectOutcome(after, { state: 'executed', settlement: 'evidence' }, 1);
  });

  it('when Redis is flushed with requests waiting', async () => {
    const account = await stack.paperAccount();
    worker.pause();
    const answers = await times(5, (nth) => account.placeOrder(BUY, { key: `k${nth}` }).expect(202));
    await stack.redis.flush();
    worker.resume();
    for (const { body } of answers) expect(await account.settled(body.request)).toMatchObject({ state: 'completed' });
    await stack.redis.flush();
    expect(await bodyOf(account.placeOrder(BUY, { key: 'k0' }))).toMatchObject({ replayed: true });
    expect(await account.sends()).toBe(5);
  });
});

it('P6: a worker paused across the kill switch sends no entry, even once it is lifted', async () => {
  const account = await stack.paperAccount();
  const { request, answer } = await pauseWorkerInHandOver(stack, account, 'k');
  const queued = await bodyOf(account.placeOrder(BUY));
  expect(await bodyOf(account.post('/kill-switch'))).toMatchObject({ flat: false, unanswered: [request] });
  await bodyOf(account.delete('/kill-switch'));
  worker.resume();
  await answer;

  await expectOutcome(account, { state: 'not_sent' }, 0);
  expect(await account.settled(queued.request)).toMatchObject({ result: { error: 'kill_switch_engaged' } });
  expect(await account.sends()).toBe(0);
});

it('P5: a worker without Redis still sends the exits that another process took', async () => {
  const account = await stack.paperAccount();
  const position = await open(account);
  await stack.redis.stop();
  const { request } = await bodyOf(account.close(position));
  expect(await account.settled(request)).toMatchObject({ state: 'completed' });
  await stack.redis.start();
});

it('P1: a paused worker that wakes after another has settled its request sends nothing', async () => {
  const account = await stack.paperAccount();
  const { request, answer } = await pauseWorkerInHandOver(stack, account, 'k');
  const second = await stack.addGateway('worker');
  expect(await account.settled(request)).toMatchObject({ state: 'not_sent' });
  worker.resume();
  await Promise.all([answer, second.kill()]);

  // The first worker is alone now and sends in order, so this follows whatever it does with its old frame.
  await open(account);
  expect(await account.sends()).toBe(1);
});
