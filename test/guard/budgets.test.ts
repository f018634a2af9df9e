/** A budget binds the taking away of protection as it binds opening, and small orders add up. */
import { describe, expect, it } from 'vitest';
import { BUY, BUY_LIMIT } from '../api/samples.js';
import { KINDS } from '../hooks/alerts.js';
import { open, PATIENT, times } from '../promises/trading.js';
import { accountClient, apiClient, bodyOf, useStack } from '../support/index.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { ruleOf } from './limited.js';

const stack = await useStack({ env: PATIENT });
const second = await stack.addGateway('api');
await stack.ready();
const owner = await seedPerson(stack);

async function agentWith(budget: object, settings = {}) {
  const account = await stack.paperAccount(settings);
  const { key } = await keyOf(owner, { budget });
  const onRequest = ({ request }, rest: string) => `/v1/accounts/${account.id}/requests/${request}/${rest}`;
  return { account, key, agent: account.as(key), onRequest };
}
const waits = async (answer) => (await answer).body.approval_url !== undefined;

describe.concurrent("another's stop", () => {
  it('cannot be widened or removed past the lots of a budget, and can be tightened', async () => {
    const { account, agent } = await agentWith({ max_lots_per_order: 0.1 });
    const position = await open(account, { ...BUY, volume: 1, sl: 1.09 });
    const set = (levels: object) => ruleOf(agent.patch(`/positions/${position}`, levels));
    expect([await set({ sl: 0 }), await set({ sl: 1.08 })]).toEqual(Array(2).fill('budget.max_lots_per_order'));
    expect([await set({ sl: 1.09, tp: 1.12 }), await set({ sl: 1.095 })]).toEqual(['completed', 'completed']);
    expect(await account.positions()).toMatchObject([{ sl: 1.095, tp: 1.12 }]);
  });

  it("takes one of the day's entries to widen", async () => {
    const { account, agent } = await agentWith({ max_entries_per_day: 1 });
    const position = await open(account, { ...BUY, sl: 1.09 });
    const set = (sl: number) => ruleOf(agent.patch(`/positions/${position}`, { sl }));
    expect([await set(1.08), await set(1.085), await set(0)]).toEqual([
      'completed',
      'completed',
      'budget.max_entries_per_day',
    ]);
  });

  it('waits for a person to be widened, who sees it before and after', async () => {
    const { account, agent, onRequest } = await agentWith({ approval_above_lots: 0.15 });
    const [position] = await times(2, () => open(account, { ...BUY, sl: 1.09 }));
    const own = await open(agent, { ...BUY, sl: 1.09 });
    expect(await ruleOf(agent.patch(`/positions/${own}`, { sl: 1.085 }))).toBe('completed');

    const waiting = await bodyOf(agent.patch(`/positions/${position}`, { sl: 1.08 }));
    expect(await bodyOf(owner.get(onRequest(waiting, 'approval')))).toMatchObject({
      risk: 201,
      change: { of: 'position', type: 'buy', volume: 0.1, before: { sl: 1.09 }, after: { sl: 1.08 } },
    });
    expect((await bodyOf(owner.post(onRequest(waiting, 'approve')))).state).toBe('completed');
    expect(await account.positions()).toContainEqual(expect.objectContaining({ ticket: position, sl: 1.08 }));
  });
});

describe.concurrent.each(KINDS)('on a %s account, small orders', (margin_mode) => {
  it('wait for a person once they add up to more than the size, and not after they are closed', async () => {
    const { account, agent } = await agentWith({ approval_above_lots: 0.3 }, { margin_mode });
    await open(account, { ...BUY, volume: 1 });
    await account.inject('lag_positions', { ms: 1500 });
    const orders = [BUY, BUY_LIMIT, { ...BUY, symbol: 'GBPUSD' }, { ...BUY, volume: 0.01 }];
    const waited = [];
    for (const order of orders) waited.push(await waits(agent.placeOrder(order)));
    expect(waited).toEqual([false, false, false, true]);
    expect((await bodyOf(agent.post('/positions/close', { pending_orders: true }))).done).toBe(true);
    expect(await waits(agent.placeOrder({ ...BUY, volume: 0.3 }))).toBe(false);
  });

  it('cannot pass it by coming at once, on two nodes', async () => {
    const { account, agent, key } = await agentWith({ approval_above_lots: 0.5 }, { margin_mode });
    const elsewhere = accountClient(second.url, key, account.id);
    const waited = await times(16, (nth) => waits((nth % 2 ? agent : elsewhere).placeOrder(BUY)));
    expect([waited.filter((each) => !each).length, await account.sends()]).toEqual([5, 5]);
  });
});

it('keeps to a budget in money when orders and trades come at once, on two nodes and two accounts', async () => {
  const { account, key } = await agentWith({ max_risk: 105, currency: 'USD' });
  const netted = await stack.paperAccount({ margin_mode: 'netting' });
  const send = (nth: number) => {
    const [{ url }, { id }] = [nth % 2 ? stack : second, nth % 3 ? account : netted];
    const trade = { accounts: [id], symbol: 'EURUSD', side: 'buy', lots: 0.1, sl: { price: 1.0981 } };
    if (nth % 4 === 0) return apiClient(url, key).post('/v1/trades', trade);
    return accountClient(url, key, id).placeOrder({ ...BUY, sl: 1.0981 });
  };
  const statuses = await times(24, async (nth) => (await send(nth)).status);
  expect(statuses.toSorted()).toEqual([...Array(5).fill(200), ...Array(19).fill(422)]);
  expect((await account.sends()) + (await netted.sends())).toBe(5);
});

it('asks a person when a key has made too many orders to tell what it holds', async () => {
  const { account, agent } = await agentWith({ approval_above_lots: 1 });
  await open(agent, { ...BUY, volume: 0.9 });
  const { request, result } = await bodyOf(agent.placeOrder({ ...BUY_LIMIT, volume: 0.01 }));
  await bodyOf(agent.delete(`/orders/${result.order}`));
  const [cancelled] = await stack.sql('SELECT * FROM trade_requests WHERE id = ?', [request]);
  const copies = Array.from({ length: 1000 }, (_, nth) => ({
    ...cancelled,
    id: request.slice(0, -4) + String(nth).padStart(4, '0'),
    idempotency_key: null,
  }));
  await stack.sql('INSERT IGNORE INTO trade_requests (??) VALUES ?', [
    Object.keys(cancelled),
    copies.map(Object.values),
  ]);
  expect(await waits(agent.placeOrder({ ...BUY, volume: 0.9 }))).toBe(true);
  expect(await account.positions()).toHaveLength(1);
});

it('lifts a kill switch only if nobody else has engaged it', async () => {
  const { account, agent } = await agentWith({ max_lots_per_order: 0.1 });
  const liftAfter = async (...engagers) => {
    for (const engager of engagers) await bodyOf(engager.post('/kill-switch'));
    const { body } = await agent.delete('/kill-switch');
    await bodyOf(account.delete('/kill-switch'));
    return body.error ?? body.engaged;
  };
  expect(await liftAfter(account)).toBe('unbounded_required');
  expect(await liftAfter(account, agent)).toBe('unbounded_required');
  expect(await liftAfter(agent, account)).toBe('unbounded_required');
  expect(await liftAfter(agent, agent)).toBe(false);
});

it('shows a change to a pending order as it is, and as it would be', async () => {
  const { account, agent, onRequest } = await agentWith({ approval_above_lots: 0 });
  const { order } = (await bodyOf(account.placeOrder({ ...BUY_LIMIT, sl: 1.04, tp: 1.12 }))).result;
  const waiting = await bodyOf(agent.patch(`/orders/${order}`, { price: 1.06 }));
  expect(await bodyOf(owner.get(onRequest(waiting, 'approval')))).toMatchObject({
    risk: 200,
    change: {
      of: 'order',
      type: 'buy_limit',
      before: { price: 1.05, sl: 1.04 },
      after: { price: 1.06, sl: 1.04, tp: 1.12 },
    },
  });
});
