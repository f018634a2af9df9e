import { describe, expect, it } from 'vitest';
import { RETCODE } from '../../trading/retcodes.js';
import { ALL_TIME, START_BROKER_S, paperAccount } from './paper.fixture.js';

describe('a new account', () => {
  it('is a dollar demo account whose history begins with its deposit', async () => {
    const { terminal } = await paperAccount();
    expect(await terminal.account()).toMatchObject({
      login: '1001',
      server: 'Fillgate-Paper',
      currency: 'USD',
      trade_mode: 'demo',
      trade_allowed: true,
      balance: 10_000,
      margin_free: 10_000,
    });
    expect(await terminal.historyDeals(ALL_TIME)).toMatchObject([
      { type: 'balance', order: '0', symbol: '', profit: 10_000, time_msc: START_BROKER_S * 1000 },
    ]);
  });

  it('knows its symbols only with their suffix', async () => {
    const account = await paperAccount({ symbol_suffix: 'm' });
    expect(await account.terminal.symbol('EURUSD')).toBeUndefined();
    expect(await account.retcode()).toBe(RETCODE.INVALID);
    expect(await account.open({ symbol: 'EURUSDm' })).toMatchObject({ price_open: 1.1001 });
    expect(await account.terminal.margin({ symbol: 'EURGBPm', side: 'sell', volume: 1, price: 0.85 })).toBe(1100);
  });

  it('can number its tickets beyond what a double holds', async () => {
    const account = await paperAccount({ large_tickets: true });
    const [first, second] = [await account.send(), await account.send()];
    expect(BigInt(first.deal)).toBeGreaterThan(2n ** 53n);
    expect(BigInt(first.order)).toBeGreaterThan(2n ** 53n);
    expect(BigInt(second.order) - BigInt(first.order)).toBe(1n);
  });
});

describe('hedging', () => {
  it('opens a position for every order, buys at the ask and sells at the bid', async () => {
    const account = await paperAccount();
    const buy = await account.send({ magic: '42', comment: 'first' });
    await account.send({ type: 'sell' });
    expect(buy).toMatchObject({ retcode: RETCODE.DONE, volume: 0.1, price: 1.1001, bid: 1.1, ask: 1.1001 });
    expect(await account.lists()).toMatchObject({
      positions: [
        { ticket: buy.order, identifier: buy.order, price_current: 1.1, profit: -1, magic: '42', comment: 'first' },
        { type: 'sell', price_open: 1.1, price_current: 1.1001, profit: -1 },
      ],
      historyOrders: [{ ticket: buy.order, state: 'filled', volume_current: 0, position_id: buy.order }, {}],
      deals: [{ ticket: buy.deal, order: buy.order, entry: 'in', reason: 'expert', magic: '42', comment: 'first' }, {}],
    });
  });

  it('keeps ticket, open price and levels through a partial close', async () => {
    const account = await paperAccount();
    const position = await account.open({ volume: 0.3, sl: 1.09, tp: 1.12 });
    account.hold('EURUSD', 1.101, 1.1011);
    await account.close(position, { volume: 0.1, magic: '9' });
    expect(await account.terminal.positions()).toMatchObject([
      { ticket: position.ticket, volume: 0.2, price_open: 1.1001, sl: 1.09, tp: 1.12, magic: '9' },
    ]);
    expect(await account.terminal.account()).toMatchObject({ balance: 10_009, equity: 10_027, margin: 220.02 });
  });

  it('closes one position by another, each at the open price of the other', async () => {
    const account = await paperAccount();
    account.hold('XAUUSD', 1826.22);
    const sold = await account.open({ symbol: 'XAUUSD', type: 'sell', volume: 0.01 });
    account.hold('XAUUSD', 1831.13);
    const bought = await account.open({ symbol: 'XAUUSD', volume: 0.03 });

    const { order } = await account.send({ action: 'close_by', position: sold.ticket, position_by: bought.ticket });
    const { positions, historyOrders, deals } = await account.lists();
    expect(deals.slice(2)).toMatchObject([
      { order, entry: 'out_by', type: 'buy', volume: 0.01, price: 1831.13, profit: -4.91, position_id: sold.ticket },
      { order, entry: 'out_by', type: 'sell', volume: 0.01, price: 1826.22, profit: 0, position_id: bought.ticket },
    ]);
    expect(historyOrders[2]).toMatchObject({ type: 'close_by', state: 'filled', position_by_id: bought.ticket });
    expect(positions).toMatchObject([{ ticket: bought.ticket, volume: 0.02 }]);
  });
});

describe('netting', () => {
  it('averages when adding, and reverses in one deal under a new ticket', async () => {
    const account = await paperAccount({ margin_mode: 'netting' });
    account.hold('EURUSD', 1.1);
    const { order: first } = await account.send({ volume: 1 });
    account.hold('EURUSD', 1.103);
    await account.send({ volume: 2 });
    expect(await account.terminal.positions()).toMatchObject([{ ticket: first, volume: 3, price_open: 1.102 }]);

    account.hold('EURUSD', 1.105);
    const { order: reversal } = await account.send({ type: 'sell', volume: 4 });
    expect(await account.terminal.positions()).toMatchObject([
      { ticket: reversal, identifier: first, type: 'sell', volume: 1, price_open: 1.105 },
    ]);
    expect(await account.terminal.historyDeals({ position: first })).toMatchObject([
      { entry: 'in' },
      { entry: 'in' },
      { entry: 'inout', volume: 4, profit: 900 },
    ]);
    expect(await account.terminal.account()).toMatchObject({ balance: 10_900, margin: 1105 });
    expect(await account.retcode({ position: first })).toBe(RETCODE.POSITION_CLOSED);
  });

  it('replaces the levels when adding or reversing, and leaves them when reducing', async () => {
    const account = await paperAccount({ margin_mode: 'netting' });
    const after = async (fields) => (await account.send(fields), account.terminal.positions());
    await account.send({ volume: 1, sl: 1.09, tp: 1.12, magic: '1' });
    expect(await after({ type: 'sell', sl: 1.2, magic: '2' })).toMatchObject([
      { volume: 0.9, price_open: 1.1001, sl: 1.09, tp: 1.12, magic: '2' },
    ]);
    expect(await after({ sl: 1.08, magic: '3' })).toMatchObject([{ volume: 1, sl: 1.08, tp: 0, magic: '3' }]);
    expect(await after({ type: 'sell', volume: 1.5, tp: 1.05 })).toMatchObject([{ volume: 0.5, sl: 0, tp: 1.05 }]);
    expect(await after({ volume: 0.5 })).toEqual([]);
  });

  it('charges commission only on the lots that a deal opens', async () => {
    const account = await paperAccount({ margin_mode: 'netting', commission_per_lot: 7 });
    await account.send({ volume: 1 });
    await account.send({ type: 'sell', volume: 1.5 });
    await account.send({ volume: 0.5 });
    expect((await account.lists()).deals.map((deal) => deal.commission)).toEqual([-7, -3.5, 0]);
    expect((await account.terminal.account()).balance).toBe(10_000 - 10.5 - 15);
  });
});

describe('history', () => {
  it('is found by a range that includes both its seconds, or by position', async () => {
    const account = await paperAccount();
    const orders = [];
    for (let count = 0; count < 4; count++) {
      account.pass(1250);
      orders.push((await account.send()).order);
    }
    const range = { fromS: START_BROKER_S + 2, toS: START_BROKER_S + 3 };
    expect((await account.terminal.historyDeals(range)).map((deal) => deal.order)).toEqual(orders.slice(1, 3));
    expect((await account.terminal.historyOrders(range)).map((order) => order.ticket)).toEqual(orders.slice(1, 3));
    expect(await account.terminal.historyOrders({ position: orders[3] })).toMatchObject([{ ticket: orders[3] }]);
    expect(await account.terminal.historyDeals({ position: '1' })).toEqual([]);
  });

  it('stays searchable when the clock goes back', async () => {
    const account = await paperAccount();
    account.inject('clock_shift', 1000);
    const early = await account.send();
    account.pass(1000);
    const late = await account.send();
    const at = (timeS) => account.terminal.historyDeals({ fromS: timeS, toS: timeS });
    expect(await at(START_BROKER_S + 3600)).toMatchObject([{ ticket: early.deal }]);
    expect(await at(START_BROKER_S + 1)).toMatchObject([{ ticket: late.deal }]);
  });
});
