/** TradersPost's messages, from the hook's URL to the broker's books. */
import { describe, expect, it } from 'vitest';
import { PATIENT } from '../promises/trading.js';
import { bodyOf, useStack } from '../support/index.js';
import { DONE, KINDS, hookedAccount, refused, secondsAgo, untilPositions } from './alerts.js';

const stack = await useStack({ env: PATIENT });

describe.concurrent('a TradersPost alert', () => {
  async function traders(options = {}) {
    const hooked = await hookedAccount(stack, { hook: { format: 'traderspost' }, ...options });
    const run = (fields) => hooked.run({ ticker: 'EURUSD', ...fields });
    return { ...hooked, run, order: (action, sentiment, quantity) => run({ action, sentiment, quantity }) };
  }

  it('opens nothing without a stop that its sender gave under another name', async () => {
    const { account, hook } = await traders();
    const answer = await bodyOf(hook.fire({ ticker: 'EURUSD', action: 'buy', quantity: 0.3, sl: 1.094 }));
    expect([answer, await account.sends()]).toMatchObject([refused('invalid', /`sl`.*"stopLoss"/), 0]);
  });

  it('goes by `time` when an exit has overtaken its entry', async () => {
    const { run, held } = await traders();
    const [entryAt, exitAt] = [20, 10].map(secondsAgo);
    await run({ action: 'exit', time: exitAt });
    expect([await run({ action: 'buy', time: entryAt }), await held()]).toMatchObject([refused('out_of_order'), []]);
    expect(await run({ action: 'buy', time: secondsAgo(3600) })).toMatchObject(
      refused('stale', /time should be {{timenow}}/),
    );
  });

  it('cancels only the type of order that it names', async () => {
    const { account, run } = await traders();
    const types = async () => (await account.orders()).map(({ type }) => type);
    await run({ action: 'buy', orderType: 'limit', limitPrice: 1.05 });
    expect(await run({ action: 'cancel', cancelOrderType: 'stop' })).toMatchObject({ state: 'nothing_to_do' });
    await run({ action: 'buy', orderType: 'stop', stopPrice: 1.15, cancel: false });
    expect(await types()).toEqual(['buy_limit', 'buy_stop']);
    await run({ action: 'cancel', cancelOrderType: 'stop' });
    expect(await types()).toEqual(['buy_limit']);
  });

  it.each(KINDS)("counts the close in a flip's quantity, on a %s account", async (margin_mode) => {
    const { account, run, order, held } = await traders({ margin_mode });
    await order('buy', 'long', 1);
    expect([await order('sell', 'short', 2), await held()]).toMatchObject([DONE, ['sell 1']]);
    // The strategy knows nothing of the stop that closes this one.
    await run({ action: 'buy', sentiment: 'long', quantity: 1.5, stopLoss: { stopPrice: 1.099 } });
    expect(await held()).toEqual(['buy 0.5']);
    await account.setPrice('EURUSD', 1.098, 1.0981);
    await order('sell', 'short', 1);
    expect(await held()).toEqual(['sell 0.5']);
    await order('buy', 'flat', 0.5);
    await order('buy', 'long', 1);
    expect(await held()).toEqual(['buy 1']);
  });

  it('never leaves the lane flat while the sentiment says that it holds', async () => {
    const { order, held } = await traders({ settings: { multiplier: 0.1 } });
    await order('buy', 'long', 1);
    expect([await order('sell', 'long', 1), await held()]).toMatchObject([{ state: 'nothing_to_do' }, ['buy 0.1']]);
    await order('sell', 'short', 1);
    expect(await held()).toEqual(['sell 0.1']);
    // An add is passed over, as TradersPost does by default, so the lane holds 1 of the strategy's 3.
    await order('sell', 'short', 2);
    await order('buy', 'short', 2.5);
    expect(await held()).toEqual(['sell 0.05']);
  });

  it('sizes by worth, and adds a part of the position', async () => {
    const { run, held } = await traders();
    await run({ action: 'buy', quantityType: 'dollar_amount', quantity: 44_004 });
    await run({ action: 'add', quantityType: 'percent_of_position', quantity: 50 });
    expect(await held()).toEqual(['buy 0.4', 'buy 0.2']);
    await run({ action: 'exit' });
    await run({ action: 'sell', quantityType: 'percent_of_equity', quantity: 250 });
    expect(await held()).toEqual(['sell 0.22']);
  });

  it('trails a stop, and turns an exit that waits into a level or, once the price is there, a close', async () => {
    const { account, run } = await traders();
    await run({ action: 'buy', quantity: 0.1, stopLoss: { type: 'trailing_stop', trailAmount: 0.01 } });
    await account.setPrice('EURUSD', 1.12, 1.1201);
    await untilPositions(account, [{ sl: 1.11 }]);
    await run({ action: 'exit', orderType: 'limit', limitPrice: 1.15 });
    await run({ action: 'exit', orderType: 'stop', stopPrice: 1.115 });
    await untilPositions(account, [{ sl: 1.115, tp: 1.15 }]);
    await run({ action: 'exit', orderType: 'limit', limitPrice: 1.119 });
    await untilPositions(account, []);
  });

  it.each([
    ['a stop without a value', { stopLoss: { stopPrice: 'NaN' } }],
    ['a stop of 0', { stopLoss: { stopPrice: 0 } }],
    ['a field of another bridge', { sl: 1.2 }],
  ])('closes on a flip with %s, and sizes the next flip right', async (_fault, fields) => {
    const { run, order, held } = await traders();
    await order('buy', 'long', 1);
    const flip = await run({ action: 'sell', sentiment: 'short', quantity: 2, ...fields });
    expect([flip.reason, await held()]).toEqual(['invalid', []]);
    await order('buy', 'long', 2);
    expect(await held()).toEqual(['buy 1']);
  });

  it('counts an add in the position that a flip closes, though a stop has closed the lane', async () => {
    const { account, run, order, held } = await traders();
    await order('buy', 'long', 1);
    await run({ action: 'add', sentiment: 'long', quantity: 1 });
    await bodyOf(account.post('/positions/close'));
    await order('sell', 'short', 3);
    expect(await held()).toEqual(['sell 1']);
  });

  it('keeps its count when an exit arrives after the entry that followed it', async () => {
    const { account, run, held } = await traders();
    const order = (action, sentiment, quantity, agoS) => run({ action, sentiment, quantity, time: secondsAgo(agoS) });
    await order('buy', 'long', 1, 40);
    await order('sell', 'short', 1, 20);
    expect((await order('sell', 'flat', 1, 30)).message).toContain('fired before the entry');
    await bodyOf(account.post('/positions/close'));
    await order('buy', 'long', 2, 10);
    expect(await held()).toEqual(['buy 1']);
  });

  it('closes at once for a stop exit that the price has passed', async () => {
    const { account, run, held } = await traders();
    await run({ action: 'buy', quantity: 0.1 });
    await account.setPrice('EURUSD', 1.09, 1.0901);
    expect([await run({ action: 'exit', orderType: 'stop', stopPrice: 1.095 }), await held()]).toMatchObject([
      DONE,
      [],
    ]);
  });

  it('keeps the take-profit beside a partial limit exit, and does not drop one exit for another unasked', async () => {
    const { account, run } = await traders();
    await run({ action: 'buy', quantity: 1, takeProfit: { limitPrice: 1.15 } });
    const half = {
      action: 'exit',
      orderType: 'limit',
      quantity: 50,
      quantityType: 'percent_of_position',
      cancel: false,
    };
    expect(await run({ ...half, limitPrice: 1.11 })).toMatchObject(DONE);
    expect(await run({ ...half, limitPrice: 1.12 })).toMatchObject(refused('invalid_stops', /one at a time/));
    await account.setPrice('EURUSD', 1.115, 1.1151);
    await untilPositions(account, [{ volume: 0.5, tp: 1.15 }]);
  });
});
