/** P9: under a limit on money, every lot has a stop, and each is priced by what it would really lose. */
import { describe, expect, it } from 'vitest';
import { BUY, BUY_LIMIT } from '../api/samples.js';
import { BUY as BUY_ALERT, DONE, hookedAccount, KINDS, untilPositions } from '../hooks/alerts.js';
import { PATIENT, open, untilFlat } from '../promises/trading.js';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { limitedOn, moveTo, riskOf, ruleOf } from './limited.js';

const stack = await useStack({ env: PATIENT });
const limited = (limits: object, settings = {}) => limitedOn(stack, limits, settings);
const balanceOf = async (account) => (await bodyOf(account.get())).balance;

describe.concurrent.each(['daily_loss', 'max_drawdown'])('under %s', (rule) => {
  const limits = { [rule]: { amount: 500 } };

  it('an entry without a stop is refused, and so is the removal of one', async () => {
    const account = await limited(limits);
    const { body } = await account.placeOrder({ ...BUY, volume: 0.01 }).expect(422);
    expect(body).toMatchObject({ rule, value: null, message: expect.stringMatching(/Without a stop loss/) });
    const position = await open(account, { ...BUY, sl: 1.09 });
    const { order } = (await bodyOf(account.placeOrder({ ...BUY_LIMIT, sl: 1.04 }))).result;
    for (const path of [`/positions/${position}`, `/orders/${order}`])
      expect(await ruleOf(account.patch(path, { sl: 0 }))).toBe(rule);
    expect([await ruleOf(account.placeOrder(BUY_LIMIT)), await account.sends()]).toEqual([rule, 2]);
  });

  it('a position without a stop makes the open risk null and bars entries, until it has one', async () => {
    const account = await limited(limits);
    const { position } = await account.manual({ action: 'open', ...BUY });
    expect((await riskOf(account)).open_risk).toBeNull();
    const { body } = await account.placeOrder({ ...BUY, sl: 1.099 });
    expect(body).toMatchObject({ rule, value: null, message: expect.stringMatching(/Another position .* no stop/) });
    await bodyOf(account.patch(`/positions/${position}`, { sl: 1.09 }));
    expect([(await riskOf(account)).open_risk, await ruleOf(account.placeOrder({ ...BUY, sl: 1.099 }))]).toEqual([
      100,
      'completed',
    ]);
  });

  it('an old order without a stop cannot be moved onto the market behind a far one', async () => {
    const account = await stack.paperAccount();
    const { order } = (await bodyOf(account.placeOrder({ ...BUY_LIMIT, volume: 5 }))).result;
    await bodyOf(account.put('/limits', limits));
    expect(await ruleOf(account.patch(`/orders/${order}`, { price: 1.099, sl: 1.01 }))).toBe(rule);
    expect(await ruleOf(account.patch(`/orders/${order}`, { sl: 1.01 }))).toBe('completed');
  });
});

describe.concurrent('default_stop', () => {
  it.each([
    [{ amount: 50 }, BUY, 1.0951],
    [{ percent: 1 }, { ...BUY, type: 'sell' }, 1.11],
    [{ amount: 50 }, { ...BUY_LIMIT, sl: 0 }, 1.045],
    [{ amount: 50 }, { ...BUY, sl: 1.09 }, 1.09],
  ])('%j gives %j the stop %d, as the check says', async (default_stop, order, sl) => {
    const account = await limited({ default_stop, require_stop: true, daily_loss: { amount: 500 } });
    expect(await bodyOf(account.post('/orders/check', order))).toMatchObject({ sl, result: { passed: true } });
    const { message } = await bodyOf(account.placeOrder(order));
    expect([...(await account.positions()), ...(await account.orders())]).toMatchObject([{ sl }]);
    expect(message.includes(`Its stop loss is ${sl}.`)).toBe(!order.sl);
  });

  it('loses no more than it says, with commission and where the loss is not even in the price', async () => {
    const account = await limited(
      { default_stop: { amount: 100 } },
      { commission_per_lot: 7, prices: { USDJPY: [150, 150.01] } },
    );
    const { sent } = await bodyOf(account.placeOrder({ ...BUY, symbol: 'USDJPY' }));
    await account.setPrice('USDJPY', sent.sl, Number((sent.sl + 0.01).toFixed(3)));
    expect(await account.positions()).toEqual([]);
    expect(await balanceOf(account)).toSatisfy((balance: number) => balance >= 9900 && balance < 9901);
  });

  it('refuses an entry so large that the nearest stop loses more', async () => {
    const account = await limited({ default_stop: { amount: 50 } }, { balance: 1e6, stops_level: 20 });
    expect((await account.placeOrder({ ...BUY, volume: 80 })).body).toMatchObject({
      rule: 'default_stop',
      limit: 50,
      value: 2400,
    });
  });

  it('serves alerts too', async () => {
    const { account, run } = await hookedAccount(stack);
    await bodyOf(account.put('/limits', { default_stop: { amount: 50 }, daily_loss: { amount: 500 } }));
    expect(await run(BUY_ALERT)).toMatchObject(DONE);
    expect(await account.positions()).toMatchObject([{ sl: 1.0951 }]);
  });
});

describe.concurrent.each(KINDS)('a %s broker that takes no stop on an entry', (margin_mode) => {
  const limits = { daily_loss: { amount: 500 }, default_stop: { amount: 50 } };

  it.each([
    [
      { ...BUY, sl: 1.09, tp: 1.12 },
      { sl: 1.09, tp: 1.12 },
    ],
    [BUY, { sl: 1.0951, tp: 0 }],
  ])('fills %j, and has the levels by the time of the answer', async (order, levels) => {
    const account = await limited(limits, { margin_mode });
    await account.inject('no_stops_on_entry');
    const { state, message, repair } = await bodyOf(account.placeOrder(order));
    expect(repair).toEqual({ kind: 'set_levels', done: true });
    expect([state, message]).toEqual(['completed', expect.stringContaining(`was set at ${levels.sl} after the fill`)]);
    expect([await account.positions(), await account.sends()]).toMatchObject([[levels], 2]);
  });

  it('has the position closed if the stop cannot be set, and the owner told', async () => {
    const account = await limited(limits, { margin_mode });
    await account.inject('no_stops_on_entry');
    await account.inject('zero_deal');
    await account.inject('reject', { count: 3 });
    const { request } = await bodyOf(account.placeOrder(BUY));
    await eventually(async () =>
      expect((await account.settled(request)).message).toMatch(/could not be set, so the position was closed/),
    );
    await untilFlat(account);
    expect(await stack.sql('SELECT kind FROM notices WHERE account_id = ?', [account.id])).toContainEqual({
      kind: 'stops_not_set',
    });
  });

  it('gets the stop of an entry that was unknown, and of an alert', async () => {
    const { account, run } = await hookedAccount(stack, { margin_mode });
    await bodyOf(account.put('/limits', limits));
    await account.inject('no_stops_on_entry');
    await account.inject('timeout_executed');
    await bodyOf(account.placeOrder({ ...BUY, sl: 1.09 }));
    await untilPositions(account, [{ sl: 1.09 }]);
    await bodyOf(account.post('/positions/close', {}));
    expect(await run({ ...BUY_ALERT, sl: { price: 1.095 } })).toMatchObject(DONE);
    expect(await account.positions()).toMatchObject([{ sl: 1.095 }]);
  });
});

describe.concurrent('commission', () => {
  const ONE_PERCENT = { symbol: 'EURUSD', side: 'buy', risk_percent: 1, sl_pips: 5 };

  it('is in the size, the check and the guard alike, so 1% on 5 pips loses at most 1%', async () => {
    const account = await limited({ max_risk_per_trade: { percent: 1 } }, { commission_per_lot: 7 });
    const size = await bodyOf(account.post('/orders/size', ONE_PERCENT));
    expect(size).toMatchObject({ volume: 1.75, loss_per_lot: 57, commission_per_lot: 7, risk: 99.75 });
    const order = { ...BUY, volume: size.volume, sl: size.sl };
    expect((await bodyOf(account.post('/orders/check', order))).risk).toBe(99.75);
    expect((await account.placeOrder({ ...order, volume: 2 })).body).toMatchObject({ limit: 100, value: 114 });
    await bodyOf(account.placeOrder(order));
    await moveTo(account, size.sl);
    expect([await account.positions(), await balanceOf(account)]).toEqual([[], 9900.25]);
  });

  it("is in an alert's size", async () => {
    const { account, run } = await hookedAccount(stack, { commission_per_lot: 7, settings: { maxLots: 5 } });
    expect(await run({ ...BUY_ALERT, lots: undefined, risk: { percent: 1 }, sl: { pips: 5 } })).toMatchObject(DONE);
    expect(await account.positions()).toMatchObject([{ volume: 1.75 }]);
  });
});
