import { describe, expect, it } from 'vitest';
import { bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';
import {
  BUY,
  BUY_LIMIT,
  BUY_POUNDS,
  PATIENT,
  SELL,
  noticesOf,
  open,
  untilNotices,
  untilSends,
  untilState,
} from '../promises/trading.js';

const stack = await useSimulatedStack({ env: { ...PATIENT, SETTLING_TIME_MS: 2000, SEND_TIMEOUT_MS: 3000 } });

const UNCLEAR = ['timeout', 'connection', 'none', 'hang'];

async function meeting(faults, order = BUY, ms = undefined) {
  const account = await stack.paperAccount();
  for (const fault of [faults].flat()) await account.inject(fault, { ms });
  const { status, body } = await account.placeOrder(order, { key: 'k' });
  return { account, status, body, request: body.request };
}

describe.concurrent('P3, never a guess in disguise', () => {
  it('corrects a presumption when the order fills late, and tells the owner', async () => {
    const { account, request } = await meeting('late_fill', BUY, 10_000);
    expect(await account.settled(request)).toMatchObject({ state: 'not_executed', settlement: 'presumed' });
    expect(await untilState(account, request, 'executed')).toMatchObject({ settlement: 'evidence' });
    await untilNotices(stack, account, ['request_unknown', 'request_presumed', 'request_corrected']);
    expect(await account.sends()).toBe(1);
  });

  it('tells the owner of a late fill that has lost its tag', async () => {
    const account = await stack.paperAccount();
    await account.inject('comment_blank');
    await account.inject('late_fill', { ms: 10_000 });
    await account.placeOrder(BUY).expect(202);
    await untilNotices(stack, account, ['request_unknown', 'request_presumed', 'request_needs_person']);
  });

  it.each(UNCLEAR)('settles %s_executed from history', async (fault) => {
    const { account, request } = await meeting(`${fault}_executed`);
    const settled = await account.settled(request);
    const [{ ticket }] = await account.positions();
    expect(settled).toMatchObject({
      state: 'executed',
      settlement: 'evidence',
      result: { volume: 0.1, price: 1.1001, position: ticket },
    });
    await account.placeOrder(BUY, { key: 'k' }).expect(200);
    expect(await account.sends()).toBe(1);
  });

  it.each(UNCLEAR)('presumes %s_not_executed, says so, and does not retry', async (fault) => {
    const { account, status, body, request } = await meeting(`${fault}_not_executed`);
    expect([status, body.state, body.result]).toEqual([202, 'unknown', null]);
    expect(await account.settled(request)).toMatchObject({ state: 'not_executed', settlement: 'presumed' });
    await account.placeOrder(BUY, { key: 'k' }).expect(409);
    expect(await account.sends()).toBe(1);
  });

  it.each([
    ['placed_then_filled', 'executed', 1],
    ['placed_then_rejected', 'not_executed', 0],
  ])('follows %s past the settling time to its end', async (fault, state, positions) => {
    const { account, body, request } = await meeting(fault, BUY, 4000);
    expect(body).toMatchObject({ state: 'placed', settled_at: null });
    expect(await untilState(account, request, state)).toMatchObject({ settlement: 'evidence' });
    expect(await noticesOf(stack, account)).not.toContain('request_presumed');
    expect(await account.positions()).toHaveLength(positions);
  });

  it.each([
    ['executed', 200],
    ['not_executed', 409],
  ])('leaves an order with a blanked comment unknown until a person finds it %s', async (outcome, status) => {
    const { account, request } = await meeting(['comment_blank', 'timeout_executed']);
    await untilNotices(stack, account, ['request_unknown', 'request_needs_person']);
    const [{ ticket }] = await account.positions();
    expect(await bodyOf(account.get(`/requests/${request}`))).toMatchObject({ state: 'unknown', candidates: [ticket] });

    const busy = await account.placeOrder(SELL).expect(409);
    expect(busy.body).toMatchObject({ error: 'symbol_busy', blocking: [{ request, state: 'unknown' }] });
    await open(account, BUY_POUNDS);
    await account.close(ticket).expect(200);
    await account.post(`/requests/${request}/settle`, { outcome, reason: 'A key is no person' }).expect(403);

    await stack.cli('requests', 'settle', account.id, request, '--outcome', outcome, '--reason', 'Seen in MT5');
    const { body } = await account.placeOrder(BUY, { key: 'k' }).expect(status);
    expect(body).toMatchObject({ state: outcome, settlement: 'operator', result: { outcome, reason: 'Seen in MT5' } });
    await open(account, SELL);
    expect(await account.sends()).toBe(4);
  });

  it("does not take another request's untagged order for a candidate", async () => {
    const account = await stack.paperAccount();
    await account.inject('comment_replaced');
    await open(account);
    await account.inject('timeout_not_executed');
    const { request } = await bodyOf(account.placeOrder(BUY));
    expect(await account.settled(request)).toMatchObject({ settlement: 'presumed' });
  });

  it('presumes nothing while history cannot be read', async () => {
    const [blind, control] = await Promise.all([stack.paperAccount(), stack.paperAccount()]);
    await blind.inject('hang_not_executed');
    const answer = bodyOf(blind.placeOrder(BUY));
    await untilSends(blind, 1);
    await blind.inject('terminal_restart');
    const { request } = await answer;
    // A later request is presumed, so the settling time has passed for the first.
    await control.inject('timeout_not_executed');
    await control.settled((await bodyOf(control.placeOrder(BUY))).request);
    expect(await bodyOf(blind.get(`/requests/${request}`))).toMatchObject({ state: 'unknown' });
    await blind.clearFaults();
    expect(await blind.settled(request)).toMatchObject({ settlement: 'presumed' });
  });

  it('settles every other kind of request from the records', async () => {
    const account = await stack.paperAccount();
    const unclear = async (call) => {
      await account.inject('timeout_executed');
      const settled = await account.settled((await bodyOf(call)).request);
      expect(settled).toMatchObject({ state: 'executed', settlement: 'evidence' });
      return settled.result;
    };
    const { order } = await unclear(account.placeOrder(BUY_LIMIT));
    await unclear(account.patch(`/orders/${order}`, { price: 1.04 }));
    await unclear(account.delete(`/orders/${order}`));
    const [long, short] = [await open(account, { ...BUY, volume: 0.3 }), await open(account, SELL)];
    await unclear(account.patch(`/positions/${long}`, { sl: 1.05 }));
    expect(await unclear(account.post(`/positions/${long}/close-by`, { position_by: short }))).toMatchObject({
      volume: 0.1,
    });
    expect(await unclear(account.close(long))).toMatchObject({ volume: 0.2 });
    await eventually(async () => expect(await account.positions()).toEqual([]));
    expect(await account.sends()).toBe(8);
  });

  it('reports a partial fill as such, and does not send the rest', async () => {
    const { account, body } = await meeting('partial_fill');
    expect(body).toMatchObject({ state: 'partial', result: { volume: 0.05 } });
    expect(await account.sends()).toBe(1);
  });
});
