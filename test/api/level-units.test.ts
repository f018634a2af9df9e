import { expect, it } from 'vitest';
import { PATIENT, open } from '../promises/trading.js';
import { accountClient } from '../support/client.mjs';
import { bodyOf, useStack } from '../support/index.js';

const stack = await useStack({ env: PATIENT });
const GOLD = { symbol: 'XAUUSD', type: 'buy', volume: 0.01 };

async function expectAskedAboutUnit(request, told: RegExp) {
  const { status, body } = await request;
  expect([status, body.message]).toEqual([422, expect.stringMatching(told)]);
  expect(body.message).toContain('another unit');
}

it('refuses a level that is a count of pips, wherever a level is given', async () => {
  const account = await stack.paperAccount();
  await account.setPrice('XAUUSD', 2400, 2400.2);
  const limit = { ...GOLD, type: 'buy_limit', price: 2300 };
  await expectAskedAboutUnit(
    account.placeOrder({ ...GOLD, sl: 25 }, { key: 'k' }),
    /stop loss at 25 would lie 99% below 2400/,
  );
  await expectAskedAboutUnit(account.placeOrder({ ...GOLD, type: 'sell', tp: 50 }), /take profit at 50/);
  await expectAskedAboutUnit(account.placeOrder({ ...limit, sl: 25 }), /below 2300/);
  await expectAskedAboutUnit(account.post('/orders/check', { ...GOLD, sl: 25 }), /stop loss at 25/);
  const sizing = { symbol: 'XAUUSD', side: 'buy', risk_amount: 5000, sl: 25 };
  await expectAskedAboutUnit(account.post('/orders/size', sizing), /stop at 25, 99% below 2400.2/);
  expect(await account.sends()).toBe(0);

  // The refusal has not used the key up.
  const position = await open(account, { ...GOLD, sl: 2375 }, { key: 'k' });
  await bodyOf(account.placeOrder(limit));
  const [{ ticket }] = await account.orders();
  await expectAskedAboutUnit(account.patch(`/positions/${position}`, { sl: 25 }), /stop loss at 25/);
  await expectAskedAboutUnit(account.patch(`/orders/${ticket}`, { sl: 25 }), /stop loss at 25/);
  expect([await account.positions(), await account.orders()]).toMatchObject([[{ sl: 2375 }], [{ sl: 0 }]]);
});

it('goes by a fresh price before it refuses', async () => {
  const account = await stack.paperAccount();
  await account.setPrice('XAUUSD', 500, 500.2);
  await open(account, { ...GOLD, sl: 490 });
  await account.setPrice('XAUUSD', 2400, 2400.2);
  await open(account, { ...GOLD, sl: 2375 });
});

it('replays an order with a stop without asking a frozen terminal for the price', async () => {
  const account = await stack.paperAccount({ prices: { XAUUSD: [2400, 2400.2] } });
  const order = { ...GOLD, sl: 2375.0000000000005 };
  await open(account, order, { key: 'k' });
  await account.inject('frozen');

  // A new process knows no price yet.
  const { url } = await stack.addGateway('api');
  const { body } = await accountClient(url, stack.key, account.id).placeOrder(order, { key: 'k' });
  expect(body).toMatchObject({ replayed: true, state: 'completed', sent: { sl: 2375 } });
});
