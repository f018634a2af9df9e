import { describe, expect, it } from 'vitest';
import { RETCODE } from '../../trading/retcodes.js';
import { START_BROKER_S, paperAccount, request } from './paper.fixture.js';

const limit = { action: 'pending', type: 'buy_limit', type_filling: 'return', price: 1.09 };
const stopLimit = { ...limit, type: 'buy_stop_limit', price: 1.11 };

describe('a request at 1.10000 / 1.10010', () => {
  it.each([
    [{ symbol: 'eurusd' }, 'INVALID'],
    [{ type: 'buy_limit' }, 'INVALID_ORDER'],
    [{ volume: 0 }, 'INVALID_VOLUME'],
    [{ volume: 0.015 }, 'INVALID_VOLUME'],
    [{ volume: 100.01 }, 'INVALID_VOLUME'],
    [{ volume: 0.1 + 0.2 }, 'DONE'],
    [{ volume: 9.09 }, 'DONE'],
    [{ volume: 9.1 }, 'NO_MONEY'],
    [{ type_filling: 'ioc' }, 'DONE'],
    [{ type_filling: 'return' }, 'INVALID_FILL'],
    [{ price: 5 }, 'DONE'],
    [{ sl: 1.0998 }, 'DONE'],
    [{ sl: 1.09981 }, 'INVALID_STOPS'],
    [{ sl: 1.090001 }, 'INVALID_STOPS'],
    [{ tp: 1.1002 }, 'DONE'],
    [{ tp: 1.10019 }, 'INVALID_STOPS'],
    [{ type: 'sell', sl: 1.1003, tp: 1.0999 }, 'DONE'],
    [{ type: 'sell', sl: 1.10029 }, 'INVALID_STOPS'],
    [{ type: 'sell', tp: 1.09991 }, 'INVALID_STOPS'],
    [{ position: '1' }, 'POSITION_CLOSED'],
    [{ action: 'sltp', position: '1' }, 'POSITION_CLOSED'],
    [{ action: 'remove', order: '1' }, 'INVALID'],
    [{ ...limit, type: 'buy' }, 'INVALID_ORDER'],
    [{ ...limit, type_filling: 'boc' }, 'INVALID_FILL'],
    [{ ...limit, price: 1.0999 }, 'DONE'],
    [{ ...limit, price: 1.09991 }, 'INVALID_PRICE'],
    [{ ...limit, type: 'buy_stop' }, 'INVALID_PRICE'],
    [{ ...limit, type: 'sell_limit' }, 'INVALID_PRICE'],
    [{ ...limit, type: 'sell_stop', price: 1.09981 }, 'INVALID_PRICE'],
    [{ ...limit, symbol: 'US500', price: 1000.1 }, 'INVALID_PRICE'],
    [{ ...limit, sl: 1.0898, tp: 1.0902, volume: 100 }, 'DONE'],
    [{ ...limit, sl: 1.095 }, 'INVALID_STOPS'],
    [stopLimit, 'INVALID_PRICE'],
    [{ ...stopLimit, stoplimit: 1.111 }, 'INVALID_PRICE'],
    [{ ...stopLimit, stoplimit: 1.105, sl: 1.107 }, 'INVALID_STOPS'],
    [{ ...limit, type_time: 'specified' }, 'INVALID_EXPIRATION'],
    [{ ...limit, type_time: 'specified', expiration: START_BROKER_S - 1 }, 'INVALID_EXPIRATION'],
    [{ ...limit, type_time: 'specified_day', expiration: START_BROKER_S - 1 }, 'DONE'],
    [{ ...limit, type_time: 'specified_day', expiration: 1e308 }, 'INVALID_EXPIRATION'],
  ])('%j gives %s, as its check foretells', async (fields, name) => {
    const account = await paperAccount();
    expect((await account.terminal.check(request(fields))).retcode).toBe(name === 'DONE' ? 0 : RETCODE[name]);
    expect(await account.retcode(fields)).toBe(RETCODE[name]);
  });

  it.each([1e308, -1e308, -1, 1e-300, Infinity, NaN])('refuses the number %d wherever it stands', async (absurd) => {
    const account = await paperAccount({ execution: 'instant' });
    expect(await account.retcode({ volume: absurd })).toBe(RETCODE.INVALID_VOLUME);
    expect(await account.retcode({ price: absurd })).toBe(RETCODE.INVALID_PRICE);
    expect(await account.retcode({ price: 1.1001, sl: absurd })).toBe(RETCODE.INVALID_STOPS);
    expect(await account.retcode({ price: 1.1001, tp: absurd })).toBe(RETCODE.INVALID_STOPS);
    expect(await account.retcode({ ...limit, price: absurd })).toBe(RETCODE.INVALID_PRICE);
    expect(await account.retcode({ ...stopLimit, stoplimit: absurd })).toBe(RETCODE.INVALID_PRICE);
  });

  it.each([{ comment: 'x'.repeat(30) }, { expiration: -1 }])('%j never leaves the terminal', async (fields) => {
    const account = await paperAccount();
    expect(await account.terminal.send(request(fields))).toEqual({ kind: 'refused', reason: 'bad_command' });
    await expect(account.terminal.check(request(fields))).rejects.toMatchObject({ code: 'bad_command' });
    expect(account.terminal.paperState().sends).toBe(0);
    expect(await account.retcode({ comment: 'x'.repeat(29) })).toBe(RETCODE.DONE);
  });
});

describe('closing', () => {
  it('takes no more than the position holds, on its own symbol and the other side, once', async () => {
    const account = await paperAccount();
    const position = await account.open();
    expect((await account.close(position, { volume: 0.11 })).retcode).toBe(RETCODE.INVALID_CLOSE_VOLUME);
    expect((await account.close(position, { type: 'buy' })).retcode).toBe(RETCODE.INVALID);
    expect((await account.close(position, { symbol: 'GBPUSD' })).retcode).toBe(RETCODE.INVALID);
    expect((await account.close(position)).retcode).toBe(RETCODE.DONE);
    expect((await account.close(position)).retcode).toBe(RETCODE.POSITION_CLOSED);
  });

  it('and hedging stay possible without free margin', async () => {
    const account = await paperAccount();
    const position = await account.open({ volume: 9 });
    account.hold('EURUSD', 1.098, 1.0981);
    expect(await account.retcode({ volume: 0.01 })).toBe(RETCODE.NO_MONEY);
    expect(await account.retcode({ type: 'sell' })).toBe(RETCODE.DONE);
    expect((await account.close(position, { volume: 0.01 })).retcode).toBe(RETCODE.DONE);
  });

  it('goes oldest first within a symbol on a FIFO account', async () => {
    const account = await paperAccount({ fifo_close: true });
    await account.open({ symbol: 'GBPUSD' });
    const [older, newer] = [await account.open(), await account.open()];
    await account.send({ action: 'sltp', position: older.ticket, sl: 1.05 });
    expect((await account.close(newer)).retcode).toBe(RETCODE.FIFO_CLOSE);
    expect((await account.close(older)).retcode).toBe(RETCODE.DONE);
    expect((await account.close(newer)).retcode).toBe(RETCODE.DONE);
  });

  it('by another position needs the opposite side of the same symbol, and hedging', async () => {
    const account = await paperAccount();
    const closeBy = { action: 'close_by', position: (await account.open()).ticket };
    for (const fields of [{}, { symbol: 'GBPUSD', type: 'sell' }]) {
      const { ticket } = await account.open(fields);
      expect(await account.retcode({ ...closeBy, position_by: ticket })).toBe(RETCODE.INVALID);
    }
    expect(await account.retcode({ ...closeBy, position_by: '1' })).toBe(RETCODE.POSITION_CLOSED);
    expect(await (await paperAccount({ margin_mode: 'netting' })).retcode(closeBy)).toBe(RETCODE.INVALID_ORDER);
  });
});

describe('changing', () => {
  it("a position's levels removes the one left out", async () => {
    const account = await paperAccount();
    const sltp = { action: 'sltp', position: (await account.open({ sl: 1.09, tp: 1.12 })).ticket };
    expect(await account.retcode({ ...sltp, sl: 1.09, tp: 1.12 })).toBe(RETCODE.NO_CHANGES);
    expect(await account.retcode({ ...sltp, sl: 1.11 })).toBe(RETCODE.INVALID_STOPS);
    expect(await account.send({ ...sltp, sl: 1.095 })).toMatchObject({ retcode: RETCODE.DONE, order: '0', deal: '0' });
    expect(await account.terminal.positions()).toMatchObject([{ sl: 1.095, tp: 0 }]);
  });

  it('a pending order keeps its volume and type, until it is cancelled', async () => {
    const account = await paperAccount();
    const { order } = await account.send({ ...limit, sl: 1.08 });
    const modify = { action: 'modify', order, type: 'sell_stop', volume: 5 };
    expect(await account.retcode({ ...modify, price: 1.09, sl: 1.08 })).toBe(RETCODE.NO_CHANGES);
    expect(await account.retcode({ ...modify, price: 1.2 })).toBe(RETCODE.INVALID_PRICE);
    expect(await account.retcode({ ...modify, price: 1.095 })).toBe(RETCODE.DONE);
    const changed = { ticket: order, type: 'buy_limit', volume_current: 0.1, price_open: 1.095, sl: 0 };
    expect(await account.terminal.orders()).toMatchObject([{ ...changed, state: 'placed' }]);

    expect(await account.retcode({ action: 'remove', symbol: '', order })).toBe(RETCODE.DONE);
    expect(await account.terminal.orders()).toEqual([]);
    expect(await account.terminal.historyOrders({ position: '0' })).toMatchObject([{ ...changed, state: 'canceled' }]);
  });
});

describe('the setting', () => {
  it('filling allows that one only', async () => {
    const account = await paperAccount({ filling: 'ioc' });
    expect(await account.terminal.symbol('XAUUSD')).toMatchObject({ filling_mode: 2, execution_mode: 2 });
    expect(await account.retcode({ type_filling: 'fok' })).toBe(RETCODE.INVALID_FILL);
    expect(await account.retcode({ type_filling: 'ioc' })).toBe(RETCODE.DONE);
  });

  it('instant execution requotes a price beyond the deviation', async () => {
    const account = await paperAccount({ execution: 'instant' });
    expect(await account.retcode()).toBe(RETCODE.INVALID_PRICE);
    expect(await account.send({ price: 1.1, deviation: 9 })).toMatchObject({ retcode: RETCODE.REQUOTE, ask: 1.1001 });
    expect(await account.send({ price: 1.1, deviation: 10 })).toMatchObject({ retcode: RETCODE.DONE, price: 1.1001 });
  });

  it('stops_level moves the least distance', async () => {
    const account = await paperAccount({ stops_level: 100 });
    expect(await account.retcode({ sl: 1.09901 })).toBe(RETCODE.INVALID_STOPS);
    expect(await account.retcode({ sl: 1.099 })).toBe(RETCODE.DONE);
  });

  it('freeze_level locks what the market is about to reach', async () => {
    const account = await paperAccount({ freeze_level: 50 });
    const position = await account.open({ sl: 1.09 });
    const { order } = await account.send(limit);
    account.hold('EURUSD', 1.0904, 1.0905);
    expect((await account.close(position)).retcode).toBe(RETCODE.FROZEN);
    expect(await account.retcode({ action: 'sltp', position: position.ticket })).toBe(RETCODE.FROZEN);
    expect(await account.retcode({ action: 'modify', order, price: 1.08 })).toBe(RETCODE.FROZEN);
    expect(await account.retcode({ action: 'remove', order })).toBe(RETCODE.FROZEN);
    account.hold('EURUSD', 1.09051);
    expect((await account.close(position)).retcode).toBe(RETCODE.DONE);
    expect(await account.retcode({ action: 'remove', order })).toBe(RETCODE.DONE);
  });
});
