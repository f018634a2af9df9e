import { describe, expect, it } from 'vitest';
import { bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';
import { BUY, BUY_LIMIT, BUY_POUNDS, PATIENT, SELL, begin, open, times, untilState } from '../promises/trading.js';

const stack = await useSimulatedStack({ env: PATIENT });

function closePositions(account, filter = {}, key = undefined) {
  const call = account.post('/positions/close', filter);
  return key ? call.set('Idempotency-Key', key) : call;
}
const ticketsOf = async (account) => (await account.positions()).map(({ ticket }) => ticket).sort();

describe.concurrent('close_positions', () => {
  it('closes by symbol, by side or all, cancels only if asked, and does not latch', async () => {
    const account = await stack.paperAccount();
    const [long, short, pounds] = [await open(account), await open(account, SELL), await open(account, BUY_POUNDS)];
    const { result } = await bodyOf(account.placeOrder(BUY_LIMIT));

    expect((await closePositions(account, { symbol: 'eurusd' })).body).toMatchObject({ error: 'no_such_symbol' });
    expect(await bodyOf(closePositions(account, { symbol: 'USDJPY' }))).toMatchObject({ done: true, closed: [] });
    expect(await bodyOf(closePositions(account, { symbol: 'GBPUSD' }))).toMatchObject({
      done: true,
      closed: [{ position: pounds }],
    });
    expect(await bodyOf(closePositions(account, { side: 'sell', pending_orders: true }))).toMatchObject({
      closed: [{ position: short }],
      cancelled: [],
    });
    expect(await bodyOf(closePositions(account))).toMatchObject({ closed: [{ position: long }], cancelled: [] });
    expect(await bodyOf(closePositions(account, { pending_orders: true }))).toMatchObject({
      done: true,
      cancelled: [{ order: result.order }],
    });

    const later = await open(account);
    expect(await ticketsOf(account)).toEqual([later]);
    expect(await account.sends()).toBe(9);
  });

  it('closes once for concurrent calls with one key, and on a replay nothing opened since', async () => {
    const account = await stack.paperAccount();
    await times(3, () => open(account));
    for (const outcome of await times(10, () => bodyOf(closePositions(account, {}, 'k')))) {
      expect([outcome.done, outcome.closed.length]).toEqual([true, 3]);
    }
    const later = await open(account);
    expect(await bodyOf(closePositions(account, {}, 'k'))).toMatchObject({ done: true, replayed: true });
    expect((await closePositions(account, { side: 'buy' }, 'k').expect(409)).body.error).toBe('key_reused');
    expect(await ticketsOf(account)).toEqual([later]);
    expect(await account.sends()).toBe(7);
  });

  it('leaves alone, behind an unknown close and on a replay, what was added to a netted position since', async () => {
    const account = await stack.paperAccount({ margin_mode: 'netting' });
    await open(account);
    await account.inject('late_fill', { ms: 4000 });
    const first = begin(closePositions(account, {}, 'k'));
    const held = 'SELECT id FROM trade_requests WHERE account_id = ? AND not_before IS NOT NULL';
    const [{ id }] = await eventually(async () => {
      const rows = await stack.sql(held, [account.id]);
      expect(rows).toHaveLength(1);
      return rows;
    });
    await open(account, { ...BUY, volume: 0.3 });
    expect((await untilState(account, id, 'not_sent')).result.error).toBe('position_changed');
    await first;

    expect(await bodyOf(closePositions(account, {}, 'k'))).toMatchObject({ done: true });
    expect(await account.positions()).toMatchObject([{ volume: 0.3 }]);
    expect(await account.sends()).toBe(3);
  });

  it('closes the rest of a partial fill, but does not retry a rejection', async () => {
    const account = await stack.paperAccount();
    await open(account, { ...BUY, magic: 7 });
    await account.inject('partial_fill');
    await account.inject('reject');
    for (const replayed of [undefined, true]) {
      const { body } = await closePositions(account, {}, 'k').expect(200);
      expect(body.replayed).toBe(replayed);
      expect([body.done, ...body.closed.map(({ request }) => request.state)]).toEqual([false, 'partial', 'rejected']);
    }
    expect(await account.positions()).toMatchObject([{ volume: 0.05, magic: 7 }]);
    expect(await account.sends()).toBe(3);
  });

  it('can be followed to the end when its time ran out behind an earlier close', async () => {
    const account = await stack.paperAccount();
    const position = await open(account);
    await account.inject('lag_positions', { ms: 300_000 });
    await bodyOf(account.close(position, { volume: 0.04 }));
    await closePositions(account, {}, 'k').expect(202);

    await account.clearFaults();
    await eventually(async () => expect(await bodyOf(closePositions(account, {}, 'k'))).toMatchObject({ done: true }));
    expect(await account.positions()).toEqual([]);
    expect(await account.sends()).toBe(3);
  });

  it("keeps a position's magic through a partial close or a close-by, unless the close has its own", async () => {
    const account = await stack.paperAccount();
    const long = await open(account, { ...BUY, volume: 1, magic: 7 });
    await bodyOf(account.close(long, { percent: 50 }));
    expect(await account.positions()).toMatchObject([{ volume: 0.5, magic: 7 }]);
    const short = await open(account, { ...SELL, magic: 8 });
    await bodyOf(account.post(`/positions/${short}/close-by`, { position_by: long }));
    expect(await account.positions()).toMatchObject([{ volume: 0.4, magic: 7 }]);
    await bodyOf(account.close(long, { volume: 0.1, magic: 0 }));
    expect(await account.positions()).toMatchObject([{ volume: 0.3, magic: 0 }]);
  });
});
