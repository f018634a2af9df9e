import { describe, expect, it } from 'vitest';
import { BUY, BUY_LIMIT } from '../api/samples.js';
import { act, expectUsable, fill, follow, press, section, see, useBrowser } from '../dashboard/browser.js';
import { accountClient, bodyOf, eventually, useStack } from '../support/index.js';
import { keyOf, seedPerson } from '../support/people.mjs';

const stack = await useStack();
const second = await stack.addGateway('api', { APPROVAL_DEADLINE_MS: 300 });
await stack.ready();
const owner = await seedPerson(stack);
const open = await useBrowser();

async function agentWith(budget: object) {
  const account = await stack.paperAccount({ name: 'Main' });
  const { id, key } = await keyOf(owner, { budget });
  const answer = (verb: string, { request }) =>
    bodyOf(owner.post(`/v1/accounts/${account.id}/requests/${request}/${verb}`));
  return { account, id, key, agent: account.as(key), answer };
}

describe('a budget', () => {
  it('holds across accounts and nodes, and a replay costs nothing', async () => {
    const { account, agent, id, key } = await agentWith({ max_entries_per_day: 5, max_lots_per_order: 0.5 });
    const elsewhere = accountClient(second.url, key, (await stack.paperAccount()).id);
    expect((await agent.placeOrder({ ...BUY, volume: 0.6 })).body).toMatchObject({
      error: 'limit_exceeded',
      rule: 'budget.max_lots_per_order',
      limit: 0.5,
      value: 0.6,
    });
    const { order } = (await bodyOf(account.placeOrder({ ...BUY_LIMIT, volume: 1 }))).result;
    expect((await agent.patch(`/orders/${order}`, { price: 1.099 })).body.rule).toBe('budget.max_lots_per_order');
    await Promise.all([1, 2, 3].map(() => bodyOf(agent.placeOrder(BUY, { key: 'first' }))));
    const answers = await Promise.all(
      Array.from({ length: 30 }, (_, index) => (index % 2 ? agent : elsewhere).placeOrder(BUY)),
    );
    expect(answers.filter(({ body }) => body.rule === 'budget.max_entries_per_day')).toHaveLength(26);

    expect((await agent.placeOrder(BUY, { key: 'first' })).body).toMatchObject({ state: 'completed', replayed: true });
    expect((await bodyOf(agent.post('/orders/check', BUY))).rule).toBe('budget.max_entries_per_day');
    expect((await bodyOf(agent.get('/risk'))).gauges['budget.max_entries_per_day']).toEqual({
      limit: 5,
      used: 5,
      left: 0,
    });
    await bodyOf(agent.close((await account.positions())[0].ticket));
    await bodyOf(owner.put(`/v1/keys/${id}/budget`, {}));
    await bodyOf(agent.placeOrder(BUY));
  });
});

describe('an entry above the size', () => {
  it('waits with a link, holds up nothing, and is sent once however often it is approved', async () => {
    const { account, agent, answer } = await agentWith({ approval_above_lots: 0.05 });
    const { status, body: waiting } = await agent.placeOrder(BUY, { key: 'large' });
    expect([status, waiting]).toMatchObject([
      202,
      { state: 'pending', approval_url: `${stack.url}/app/approve/${account.id}/${waiting.request}` },
    ]);
    await bodyOf(agent.close((await bodyOf(agent.placeOrder({ ...BUY, volume: 0.05 }))).result.position));
    expect((await agent.placeOrder(BUY, { key: 'large' })).body).toMatchObject({
      request: waiting.request,
      state: 'pending',
    });

    const answers = await Promise.all(Array.from({ length: 5 }, () => answer('approve', waiting)));
    expect(await account.settled(waiting.request)).toMatchObject({ state: 'completed' });
    expect([answers.length, await account.sends(), (await answer('decline', waiting)).state]).toEqual([
      5,
      3,
      'completed',
    ]);
  });

  it('goes through every other check when it is approved', async () => {
    const { account, agent, answer } = await agentWith({ approval_above_lots: 0 });
    const [first, other] = [await bodyOf(agent.placeOrder(BUY)), await bodyOf(agent.placeOrder(BUY))];
    await bodyOf(account.put('/limits', { max_total_lots: 0.05 }));
    expect((await answer('approve', first)).rule).toBe('max_total_lots');
    await bodyOf(owner.put(`/v1/accounts/${account.id}/limits`, {}));
    expect((await bodyOf(account.post('/kill-switch'))).flat).toBe(true);
    await bodyOf(account.delete('/kill-switch'));
    expect((await answer('approve', other)).result.error).toBe('kill_switch_engaged');
    expect(await account.sends()).toBe(0);
  });

  it('ends not_sent when it is declined or not answered, and stays so', async () => {
    const { account, agent, key, answer } = await agentWith({ approval_above_lots: 0 });
    const declined = await answer('decline', await bodyOf(agent.placeOrder(BUY)));
    const lapsed = await account.settled(
      (await bodyOf(accountClient(second.url, key, account.id).placeOrder(BUY))).request,
    );
    expect([await answer('approve', declined), await answer('approve', lapsed)]).toMatchObject([
      { state: 'not_sent', result: { error: 'declined' } },
      { state: 'not_sent', result: { error: 'not_approved' } },
    ]);
    expect(await account.sends()).toBe(0);
  });

  it('cannot be had by moving an order that was approved', async () => {
    const { agent, answer } = await agentWith({ approval_above_lots: 0 });
    const { result } = await answer('approve', await bodyOf(agent.placeOrder(BUY_LIMIT)));
    expect((await agent.patch(`/orders/${result.order}`, { price: 1.099 })).body).toHaveProperty('approval_url');
    expect((await agent.delete(`/orders/${result.order}`)).body.state).toBe('completed');
  });
});

describe('in the dashboard', () => {
  it('shows the risk and both prices, and a double click approves once', async () => {
    const { account, agent } = await agentWith({ approval_above_lots: 0 });
    const { approval_url } = await bodyOf(agent.placeOrder({ ...BUY, sl: 1.09 }));
    await account.setPrice('EURUSD', 1.105, 1.1051);
    const page = await open(approval_url, owner);
    for (const text of ['1.10010', '1.10510', '151.00 USD', 'Program: Agent']) await see(page, text);
    await expectUsable(page, 'approve');
    await page.setViewportSize({ width: 390, height: 800 });
    await page.getByRole('button', { name: 'Approve and send' }).dblclick();
    await see(page, 'Bought 0.1 lots');
    expect(await account.sends()).toBe(1);
    await page.close();
  });

  it('sets limits and hours, and shows a gauge for each loss limit', async () => {
    const account = await stack.paperAccount({ name: 'Funded' });
    const page = await open(`${stack.url}/app/accounts/${account.id}`, owner);
    await follow(page, 'Limits');
    for (const [group, values] of Object.entries({
      'Daily loss': { 'Daily loss limit': 'percent', 'Daily loss, %': '4' },
      Drawdown: { 'Drawdown limit': 'amount', 'Drawdown, USD': '1 000', 'The floor trails': 'equity' },
      Size: { 'Lots in all': '2' },
    })) {
      await fill(section(page, group), values);
      await press(section(page, group), 'Save');
      await see(section(page, group), /^Saved$/);
    }
    await see(page, '400.00 left of 400.00 USD');
    await bodyOf(account.placeOrder({ ...BUY, volume: 1, sl: 1.0965 }));
    await account.setPrice('EURUSD', 1.0967, 1.0968);
    await see(page, '60.00 left of 400.00 USD');
    await act(section(page, 'Trading hours'), 'Add hours');
    await see(page, '08:00 to 17:00');
    await eventually(async () =>
      expect(await bodyOf(account.get('/limits'))).toMatchObject({
        max_total_lots: 2,
        max_drawdown: { amount: 1000, trailing: 'equity' },
        trading_hours: [{ from: '08:00' }],
      }),
    );
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(await page.getByRole('progressbar').count()).toBe(3);
    await expectUsable(page, 'limits');
    await page.close();
  });
});
