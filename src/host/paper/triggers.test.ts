import { describe, expect, it } from 'vitest';
import { START_BROKER_S, paperAccount } from './paper.fixture.js';

const HOUR_S = 3600;

describe('a pending order', () => {
  it('that has no levels takes away those of the netted position that it adds to', async () => {
    const account = await paperAccount({ margin_mode: 'netting' });
    await account.open({ sl: 1.05, tp: 1.2 });
    await account.place({ type: 'buy_limit', price: 1.09 });
    account.hold('EURUSD', 1.09);
    expect(await account.terminal.positions()).toMatchObject([{ volume: 0.2, sl: 0, tp: 0 }]);
  });

  it.each([
    ['buy_limit', 1.09, [1.0899, 1.09001], [1.0899, 1.09]],
    ['buy_stop', 1.11, [1.1099, 1.10999], [1.1099, 1.11]],
    ['sell_limit', 1.11, [1.10999, 1.1101], [1.11, 1.1101]],
    ['sell_stop', 1.09, [1.09001, 1.0901], [1.09, 1.0901]],
  ])('%s at %d fires on its own side of the spread', async (type, price, short, reached) => {
    const account = await paperAccount();
    const { order } = await account.place({ type, price, magic: '5' });
    account.hold('EURUSD', ...short);
    expect(await account.lists()).toMatchObject({ positions: [], orders: [{ ticket: order }] });
    account.hold('EURUSD', ...reached);
    expect(await account.lists()).toMatchObject({
      positions: [{ ticket: order, type: type.split('_')[0], price_open: price, magic: '5' }],
      orders: [],
      historyOrders: [{ type, state: 'filled', position_id: order }],
    });
  });

  it.each([
    ['buy', 1.11, 1.105],
    ['sell', 1.09, 1.095],
  ])('%s_stop_limit becomes a limit order first', async (side, price, stoplimit) => {
    const account = await paperAccount();
    const { order } = await account.place({ type: `${side}_stop_limit`, price, stoplimit });
    account.hold('EURUSD', price);
    const limit = { ticket: order, type: `${side}_limit`, price_open: stoplimit, price_stoplimit: 0 };
    expect(await account.lists()).toMatchObject({ positions: [], orders: [limit] });
    account.hold('EURUSD', stoplimit);
    expect(await account.lists()).toMatchObject({ positions: [{ type: side, price_open: stoplimit }], orders: [] });
  });

  it('is filled and stopped by one gap', async () => {
    const account = await paperAccount();
    await account.place({ type: 'buy_limit', price: 1.09, sl: 1.085 });
    account.hold('EURUSD', 1.08, 1.0801);
    expect(await account.lists()).toMatchObject({
      positions: [],
      deals: [{ price: 1.0801 }, { price: 1.08, reason: 'sl' }],
    });
  });

  it('nets against the position that is there when it fires', async () => {
    const account = await paperAccount({ margin_mode: 'netting' });
    await account.place({ type: 'sell_stop', price: 1.09 });
    await account.send({ volume: 0.3 });
    account.hold('EURUSD', 1.09);
    expect(await account.terminal.positions()).toMatchObject([{ type: 'buy', volume: 0.2 }]);
  });

  it('is rejected if the margin is lacking when it fires', async () => {
    const account = await paperAccount();
    await account.place({ type: 'buy_limit', price: 1.09, volume: 50 });
    account.hold('EURUSD', 1.09);
    expect(await account.lists()).toMatchObject({ orders: [], deals: [], historyOrders: [{ state: 'rejected' }] });
  });

  // It is 15:00 at the broker.
  it.each([
    ['specified', START_BROKER_S + 60, 60],
    ['day', 0, 9 * HOUR_S - 1],
    ['specified_day', START_BROKER_S + 10 * HOUR_S, 33 * HOUR_S - 1],
  ])("of type_time %s expires by the broker's clock", async (type_time, expiration, lastsS) => {
    const account = await paperAccount();
    await account.place({ type: 'buy_limit', price: 1.09, type_time, expiration });
    account.pass(lastsS * 1000);
    expect(await account.terminal.orders()).toMatchObject([{ type_time, time_expiration: START_BROKER_S + lastsS }]);
    account.pass(1000);
    expect(await account.lists()).toMatchObject({ orders: [], historyOrders: [{ state: 'expired' }] });
  });
});

describe('a position', () => {
  it.each([
    ['buy', 'sl', 1.085, [1.08, 1.0801], 1.08, '[sl 1.08500]'],
    ['buy', 'tp', 1.11, [1.11, 1.1101], 1.11, '[tp 1.11000]'],
    ['sell', 'sl', 1.11, [1.1099, 1.11], 1.11, '[sl 1.11000]'],
    ['sell', 'tp', 1.09, [1.0879, 1.088], 1.088, '[tp 1.09000]'],
  ])('to %s is closed by its %s at the market', async (type, reason, level, quote, price, comment) => {
    const account = await paperAccount();
    const { identifier } = await account.open({ type, [reason]: level, magic: '5' });
    account.hold('EURUSD', ...quote);
    expect(await account.lists()).toMatchObject({
      positions: [],
      historyOrders: [{}, { reason, comment, position_id: identifier }],
      deals: [{}, { entry: 'out', reason, comment, price, magic: '5', position_id: identifier }],
    });
  });

  it('is stopped out, the worst loser first, until the margin level is above 50%', async () => {
    const account = await paperAccount();
    const small = await account.open({ volume: 2 });
    const large = await account.open({ volume: 6 });
    account.hold('EURUSD', 1.0932);
    expect(await account.terminal.positions()).toHaveLength(2);
    account.hold('EURUSD', 1.093);
    expect(await account.lists()).toMatchObject({
      positions: [{ ticket: small.ticket }],
      deals: [{}, {}, { position_id: large.identifier, reason: 'so', comment: '[so 49.09%]', profit: -4260 }],
    });
  });

  it('is closed by a moving price while the terminal is stopped', async () => {
    const account = await paperAccount();
    account.terminal.setPrice('EURUSD', null);
    const { bid } = await account.terminal.tick('EURUSD');
    await account.open({ sl: bid - 0.0002, tp: bid + 0.0002 });
    await account.terminal.stop();
    for (let minute = 0; minute < 60; minute++) account.pass(60_000);

    await account.terminal.start();
    const { positions, deals } = await account.lists();
    expect(positions).toEqual([]);
    expect(deals[1].time_msc).toBeLessThan((START_BROKER_S + HOUR_S) * 1000);
  });

  it('is reported as activity when it changes, and only then', async () => {
    const account = await paperAccount();
    await account.open({ sl: 1.09 });
    account.hold('EURUSD', 1.095);
    await account.send({ volume: 0 });
    expect(account.listener.activity).toHaveBeenCalledTimes(1);
    account.hold('EURUSD', 1.09);
    expect(account.listener.activity).toHaveBeenCalledTimes(2);
  });
});
