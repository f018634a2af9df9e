import { describe, expect, it } from 'vitest';
import { bodyOf, eventually, shiftedClock, useStack } from '../support/index.js';
import { BUY, BUY_LIMIT, PATIENT, SELL, open, times, untilConnected, untilState } from './trading.js';

const stack = await useStack({ env: PATIENT });

function expectOneRequest(answers) {
  expect(answers.filter(({ status }) => status !== 200).map(({ body }) => body)).toEqual([]);
  expect(new Set(answers.map(({ body }) => body.request)).size).toBe(1);
  expect(answers.filter(({ body }) => !body.replayed)).toHaveLength(1);
}

describe('P1, never twice', () => {
  it('makes one order of 200 concurrent calls with one key', async () => {
    const account = await stack.paperAccount();
    expectOneRequest(await times(200, () => account.placeOrder(BUY, { key: 'once' })));
    expect(await account.sends()).toBe(1);
    expect(await account.positions()).toMatchObject([{ volume: 0.1 }]);
  });

  it.each([
    ['a close', {}, []],
    ['a partial close', { volume: 0.01 }, [{ volume: 0.09 }]],
  ])('makes %s once of 200 concurrent calls with one key', async (_what, body, left) => {
    const account = await stack.paperAccount({ margin_mode: 'netting' });
    const position = await open(account);
    expectOneRequest(await times(200, () => account.close(position, body, { key: 'once' })));
    expect(await account.sends()).toBe(2);
    expect(await account.positions()).toMatchObject(left);
  });

  it('closes a netted position once, though 30 calls have different keys', async () => {
    const account = await stack.paperAccount({ margin_mode: 'netting' });
    const position = await open(account);
    const answers = await times(30, (nth) => account.close(position, {}, { key: `close ${nth}` }));
    const refusals = answers.filter(({ status }) => status !== 200).map(({ body }) => body.result?.error ?? body.error);
    expect(refusals).toHaveLength(29);
    expect(refusals.filter((error) => error !== 'symbol_busy' && error !== 'no_such_position')).toEqual([]);
    expect(await account.sends()).toBe(2);
  });

  it('replays after the position closed, under the kill switch and after a restart', async () => {
    const account = await stack.paperAccount();
    const order = await bodyOf(account.placeOrder(BUY, { key: 'in' }));
    const close = await bodyOf(account.close(order.result.position, {}, { key: 'out' }));
    const expectReplays = async () => {
      const again = [account.placeOrder(BUY, { key: 'in' }), account.close(order.result.position, {}, { key: 'out' })];
      expect(await Promise.all(again.map(bodyOf))).toMatchObject(
        [order, close].map(({ request, result }) => ({ request, result, replayed: true })),
      );
    };

    await expectReplays();
    await bodyOf(account.post('/kill-switch'));
    await expectReplays();
    await Promise.all([stack.host.kill(), stack.gateway.kill()]);
    await stack.gateway.start();
    await expectReplays();
    await stack.host.start();
    await untilConnected(account);
    expect(await account.sends()).toBe(2);
  });

  it('replays a rejection rather than trying again', async () => {
    const account = await stack.paperAccount();
    await account.inject('reject');
    await account.placeOrder(BUY, { key: 'k' }).expect(422);
    const { body } = await account.placeOrder(BUY, { key: 'k' }).expect(422);
    expect(body).toMatchObject({ state: 'rejected', replayed: true });
    expect(await account.sends()).toBe(1);
  });

  it('refuses a key for another trade, but not for a fresher quote', async () => {
    const account = await stack.paperAccount();
    const first = await bodyOf(account.placeOrder(BUY, { key: 'k' }));
    const others = [SELL, { ...BUY, volume: 0.2 }, BUY_LIMIT].map((order) => account.placeOrder(order, { key: 'k' }));
    for (const call of [...others, account.close(first.result.position, {}, { key: 'k' })]) {
      const { body } = await call.expect(409);
      expect(body).toMatchObject({ error: 'key_reused', message: expect.stringContaining(first.request) });
    }
    const requoted = await bodyOf(account.placeOrder({ ...BUY, price: 1.2, deviation: 5 }, { key: 'k' }));
    expect(requoted.request).toBe(first.request);
    expect(await account.sends()).toBe(1);
  });

  it('compares keys as bytes, each account by itself', async () => {
    const [account, other] = await times(2, () => stack.paperAccount());
    for (const key of ['key', 'KEY', 'ke_', 'ke%', 'k ey', 'k  ey', '0', '00']) await open(account, BUY, { key });
    await open(other, BUY, { key: 'key' });
    expect([await account.sends(), await other.sends()]).toEqual([8, 1]);

    // HTTP trims a header, so only a tool call can carry a trailing space.
    await stack.sql("UPDATE trade_requests SET idempotency_key = 'spaced ' WHERE account_id = ?", [other.id]);
    await open(other, BUY, { key: 'spaced' });
    expect(await other.sends()).toBe(2);
  });

  it("answers from the host's journal when MySQL has lost the request", async () => {
    const account = await stack.paperAccount();
    const position = await open(account, BUY, { key: 'k' });
    await stack.sql('DELETE FROM trade_requests WHERE account_id = ?', [account.id]);
    expect(await open(account, BUY, { key: 'k' })).toBe(position);
    expect(await account.sends()).toBe(1);
  });

  // Last, as it leaves the gateway's clock ahead.
  it('frees a key at gateway and host after retention, and keeps what is unresolved', async () => {
    const [settled, unresolved] = await times(2, () => stack.paperAccount());
    const closeAll = (account) => account.post('/positions/close', {}).set('Idempotency-Key', 'all');
    const old = await bodyOf(settled.placeOrder(BUY, { key: 'k' }));
    await bodyOf(closeAll(settled));

    await open(unresolved);
    await open(unresolved);
    await unresolved.inject('comment_blank');
    await unresolved.inject('reject');
    await unresolved.inject('timeout_executed');
    const { closed } = await bodyOf(closeAll(unresolved));
    const unknown = closed[1].request.request;
    await eventually(async () => expect((await untilState(unresolved, unknown, 'unknown')).candidates).toHaveLength(1));
    await open(unresolved);

    await stack.gateway.restart(shiftedClock(8 * 86_400_000));
    await eventually(() => settled.get(`/requests/${old.request}`).expect(404));
    const kept = () => stack.sql('SELECT stage FROM trade_requests WHERE account_id = ? ORDER BY id', [unresolved.id]);
    await eventually(async () => expect(await kept()).toEqual([{ stage: 'rejected' }, { stage: 'unknown' }]));

    expect(await open(settled, BUY, { key: 'k' })).not.toBe(old.result.position);
    expect(await bodyOf(closeAll(settled))).not.toHaveProperty('replayed');
    expect(await settled.sends()).toBe(4);
    expect(await bodyOf(closeAll(unresolved))).toMatchObject({ replayed: true });
    expect(await unresolved.sends()).toBe(5);
  });
});
