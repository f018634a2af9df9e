import { describe, expect, it } from 'vitest';
import { completeRequest } from './complete-request.js';

const position = { ticket: '13', identifier: '11', type: 'buy', volume: 0.3, sl: 1.09, tp: 1.12 };
const order = { ticket: '20', price_open: 1.05, price_stoplimit: 0, sl: 1.04, tp: 1.06 };
const market = {
  symbol: { execution_mode: 2, filling_mode: 2 },
  tick: { bid: 1.1, ask: 1.1001 },
  positions: [position],
  orders: [{ ...order, type_time: 'specified', time_expiration: 2e9 }],
  netting: false,
};
const complete = (intent, changes) => completeRequest({ symbol: 'EURUSD', ...intent }, { ...market, ...changes });
const place = { kind: 'place', type: 'buy', volume: 0.1, comment: '' };
const target = { position: '11', identifier: '11', side: 'buy' };

describe('placing', () => {
  it('takes price and filling from the market, unless they are given', () => {
    expect(complete(place).request).toMatchObject({ action: 'deal', price: 1.1001, type_filling: 'ioc', sl: 0 });
    expect(complete({ ...place, type: 'sell', price: 0 }).request.price).toBe(1.1);
    const given = { price: 1.2, type_filling: 'fok' };
    expect(complete({ ...place, ...given }).request).toMatchObject(given);
  });

  it('lets a pending order work until it is filled', () => {
    const { request } = complete({ ...place, type: 'buy_limit', price: 1.05 });
    expect(request).toMatchObject({ action: 'pending', price: 1.05, type_filling: 'return' });
  });

  it('keeps the levels of a netted position that it adds to, unless told to remove one', () => {
    expect(complete(place, { netting: true }).request).toMatchObject({ sl: 1.09, tp: 1.12 });
    expect(complete({ ...place, tp: 0 }, { netting: true }).request).toMatchObject({ sl: 1.09, tp: 0 });
    expect(complete({ ...place, type: 'sell' }, { netting: true }).request).toMatchObject({ sl: 0, tp: 0 });
  });

  it.each([
    [{ sl: 1.08 }, 1.09, 1.12],
    [{ sl: 0 }, 1.09, 1.12],
    [{ sl: 1.095, tp: 1.13 }, 1.095, 1.13],
    [{ type: 'buy_limit', price: 1.095 }, 1.09, 1.12],
    [{ type: 'buy_stop', price: 1.11, sl: 1.05 }, 1.09, 1.12],
    // The position reaches these levels before the order fills.
    [{ type: 'buy_limit', price: 1.08, sl: 1.07 }, 1.07, 1.12],
    [{ type: 'buy_stop', price: 1.13 }, 1.09, 0],
  ])('gives the add %j the stop %d and the target %d', (terms, sl, tp) => {
    const symbol = { ...market.symbol, stops_level: 0, point: 0.00001 };
    expect(complete({ ...place, ...terms }, { netting: true, symbol }).request).toMatchObject({ sl, tp });
  });

  it('sends an order that may only reduce against the position, or not at all', () => {
    const reducing = { ...place, type: 'sell', reduce_only: true };
    expect(complete(reducing, { netting: true }).request).toMatchObject({ type: 'sell', position: '13' });
    expect(complete({ ...reducing, volume: 0.4 }, { netting: true })).toEqual({ gone: 'no_such_position' });
  });

  it('leaves an unknown symbol for the broker to refuse', () => {
    expect(complete(place, { symbol: undefined, tick: undefined }).request).toMatchObject({ price: 0 });
  });
});

describe('a position', () => {
  it('is closed under its current ticket, by no more than it holds', () => {
    const { request } = complete({ kind: 'close', ...target, volume: 1 });
    expect(request).toMatchObject({ action: 'deal', type: 'sell', position: '13', volume: 0.3, price: 1.1 });
  });

  it('is gone once it has changed sides', () => {
    expect(complete({ kind: 'close', ...target, side: 'sell', volume: 1 })).toEqual({ gone: 'no_such_position' });
  });

  it('keeps the level that a change leaves out', () => {
    const { request } = complete({ kind: 'levels', ...target, sl: 1.095 });
    expect(request).toMatchObject({ action: 'sltp', position: '13', sl: 1.095, tp: 1.12 });
  });

  it('is closed by another only while both are there', () => {
    const intent = { kind: 'close_by', ...target, position_by: '30', identifier_by: '30' };
    const positions = [position, { ticket: '31', identifier: '30', type: 'sell' }];
    expect(complete(intent, { positions }).request).toMatchObject({ position: '13', position_by: '31' });
    expect(complete(intent)).toEqual({ gone: 'no_such_position' });
  });
});

describe('a pending order', () => {
  it('keeps all that a change leaves out', () => {
    const { request } = complete({ kind: 'modify', order: '20', sl: 0 });
    expect(request).toMatchObject({ price: 1.05, sl: 0, tp: 1.06, type_time: 'specified', expiration: 2e9 });
  });

  it('drops its expiration when it no longer needs one', () => {
    expect(complete({ kind: 'modify', order: '20', type_time: 'gtc' }).request.expiration).toBe(0);
  });

  it('cannot be changed once it is gone, and is cancelled by its ticket alone', () => {
    expect(complete({ kind: 'modify', order: '21' })).toEqual({ gone: 'no_such_order' });
    expect(complete({ kind: 'cancel', order: '21' }).request).toMatchObject({ action: 'remove', order: '21' });
  });
});
