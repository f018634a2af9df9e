import { describe, expect, it, onTestFinished } from 'vitest';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { BUY, BUY_LIMIT, PATIENT, begin, open, times, untilConnected, untilSends, untilStage } from './trading.js';

const stack = await useStack({ databaseProxy: true, env: PATIENT });

describe('P5, the way out is open', () => {
  async function pauseRedis() {
    const pid = Number(/process_id:(\d+)/.exec(await stack.redis.command('INFO', 'server'))[1]);
    process.kill(pid, 'SIGSTOP');
    onTestFinished(() => void process.kill(pid, 'SIGCONT'));
  }

  async function stopRedis() {
    await stack.redis.stop();
    onTestFinished(() => stack.redis.start());
  }

  it.each([
    ['paused', pauseRedis],
    ['down', stopRedis],
  ])('with Redis %s', async (_how, takeRedisAway) => {
    const account = await stack.paperAccount();
    const position = await open(account);
    await takeRedisAway();

    expect(await bodyOf(account.close(position))).toMatchObject({ state: 'completed' });
    expect(await bodyOf(account.placeOrder(BUY))).toMatchObject({ state: 'completed' });
    await bodyOf(account.placeOrder(BUY_LIMIT));
    expect(await bodyOf(account.post('/kill-switch'))).toMatchObject({ flat: true });
    expect(await account.sends()).toBe(6);
  });
});

describe('P1 and P2, neither doubled nor lost', () => {
  it.each(['cut', 'blackHole'])('with the link to MySQL %s, a trade gets 503 and a retry is safe', async (sever) => {
    const account = await stack.paperAccount();
    stack.databaseProxy[sever]();
    const { status, body } = await begin(account.placeOrder(BUY, { key: 'k' })).finally(stack.databaseProxy.restore);
    expect([status, body.error]).toEqual([503, 'engine_unavailable']);

    await eventually(() => open(account, BUY, { key: 'k' }));
    expect(await account.sends()).toBe(1);
  });

  it('records a fill whose answer came while MySQL was away', async () => {
    const account = await stack.paperAccount();
    await account.inject('slow', { ms: 2000 });
    const answer = begin(account.placeOrder(BUY, { key: 'k' }));
    await untilSends(account, 1);
    stack.databaseProxy.cut();
    await eventually(() => expect(stack.gateway.log).toContain(`The send queue of ${account.id} failed`)).finally(
      stack.databaseProxy.restore,
    );

    await untilStage(stack, account, 'k', 'completed');
    expect([200, 202]).toContain((await answer).status);
    expect(await account.sends()).toBe(1);
  });

  it('finishes what is in flight on SIGTERM', async () => {
    const account = await stack.paperAccount();
    await account.inject('slow', { ms: 2000 });
    const answer = begin(account.placeOrder(BUY, { key: 'k' }));
    await untilSends(account, 1);

    expect(await stack.gateway.stop()).toEqual({ code: 0, signal: null });
    expect(await answer).toMatchObject({ status: 200, body: { state: 'completed' } });
    await untilStage(stack, account, 'k', 'completed');
  });
});

describe('P4, never late', () => {
  const EXPIRED = { state: 'not_sent', result: { error: 'expired' } };

  it('ends entries that a frozen terminal holds up, and does not send them when it thaws', async () => {
    await stack.gateway.restart({ ENTRY_DEADLINE_MS: 2000 });
    const account = await stack.paperAccount();
    await account.inject('frozen');
    const handed = begin(account.placeOrder(BUY, { key: 'handed' }));
    await untilStage(stack, account, 'handed', 'sending');

    // This one was made later, so the first is overdue too by the time that it is.
    expect((await account.placeOrder(BUY).expect(503)).body).toMatchObject(EXPIRED);
    await account.clearFaults();
    expect(await handed).toMatchObject({ status: 503, body: { state: 'not_sent' } });
    await untilConnected(account);
    expect(await account.sends()).toBe(0);
  });

  it('does not send an entry that a paused host receives late', async () => {
    const account = await stack.paperAccount();
    stack.host.pause();
    onTestFinished(() => stack.host.resume());
    const handed = begin(account.placeOrder(BUY, { key: 'handed' }));
    const request = await untilStage(stack, account, 'handed', 'sending');
    for (const { body } of await times(3, () => account.placeOrder(BUY))) expect(body).toMatchObject(EXPIRED);

    stack.host.resume();
    await handed;
    expect(await account.settled(request)).toMatchObject({ state: 'not_sent' });
    expect(await account.sends()).toBe(0);
  });
});
