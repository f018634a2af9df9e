import { describe, expect, it } from 'vitest';
import { NUMBER, TEXT, RECENT, ALL_TIME, SWITCH_OFF, UNUSED, open } from './contract.js';
import { BUY, BUY_LIMIT } from './samples.js';

describe('trades', () => {
  it('place_order at the market, then request and positions', async () => {
    const { ok } = await open();
    const order = { ...BUY, type_filling: 'ioc', price: 1.1001, sl: 1.09, tp: 1.12, deviation: 5, magic: 42 };
    const placed = await ok('place_order', { ...order, comment: 'breakout' });
    expect(placed).toEqual({
      request: expect.stringMatching(/^req_/),
      state: 'completed',
      message: TEXT,
      source: 'rest',
      actor: { kind: 'api_key', id: TEXT },
      created_at: RECENT,
      handed_at: RECENT,
      settled_at: RECENT,
      sent: { ...UNUSED, ...order, action: 'deal', comment: 'breakout' },
      result: {
        retcode: 10009,
        retcode_name: 'TRADE_RETCODE_DONE',
        comment: TEXT,
        retcode_external: 0,
        order: NUMBER,
        deal: NUMBER,
        position: NUMBER,
        volume: 0.1,
        price: 1.1001,
        bid: 1.1,
        ask: 1.1001,
      },
    });
    expect(await ok('request', { request: placed.request })).toEqual(placed);

    const ticket = placed.result.position || placed.result.order;
    expect(await ok('positions')).toEqual([
      {
        ticket,
        identifier: ticket,
        symbol: 'EURUSD',
        type: 'buy',
        volume: 0.1,
        price_open: 1.1001,
        sl: 1.09,
        tp: 1.12,
        magic: 42,
        comment: 'breakout',
        price_current: 1.1,
        profit: -1,
        swap: 0,
        time_msc: NUMBER,
        time_utc: RECENT,
      },
    ]);
  });

  it('chooses the filling and the price, and takes null as left out', async () => {
    const { ok } = await open({ filling: 'ioc' });
    const nulls = Object.fromEntries(['type_filling', 'price', 'sl', 'magic', 'comment'].map((name) => [name, null]));
    expect((await ok('place_order', { ...BUY, ...nulls })).sent).toMatchObject({ type_filling: 'ioc', price: 1.1001 });
  });

  it('answers a refusal by the broker with the stored request', async () => {
    const { call, ok } = await open();
    const { status, body } = await call('place_order', { ...BUY, volume: 0.015 });
    expect(status).toBe(422);
    expect(body).toMatchObject({
      state: 'rejected',
      error: 'trade_rejected',
      result: { retcode: 10014, retcode_name: 'TRADE_RETCODE_INVALID_VOLUME' },
    });
    expect(await ok('request', { request: body.request })).toEqual(body);
  });

  it('check_order sends nothing, pass or fail', async () => {
    const { account, ok } = await open();
    expect(await ok('check_order', { ...BUY, type_filling: 'fok', comment: 'dry' })).toEqual({
      sent: { ...UNUSED, ...BUY, action: 'deal', price: 1.1001, comment: 'dry' },
      result: {
        passed: true,
        retcode: 0,
        retcode_name: 'OK',
        comment: TEXT,
        margin: 110.01,
        balance: 10_000,
        equity: NUMBER,
        profit: NUMBER,
        margin_free: NUMBER,
        margin_level: NUMBER,
      },
      sl: 0,
      risk: null,
      message: TEXT,
    });
    expect((await ok('check_order', { ...BUY, volume: 100 })).result).toMatchObject({ passed: false, retcode: 10019 });
    expect(await account.sends()).toBe(0);
  });

  it('a pending order: place_order, pending_orders, modify_order and cancel_order', async () => {
    const { ok } = await open();
    const terms = { ...BUY, type: 'buy_stop_limit', price: 1.12, stoplimit: 1.11, sl: 1.1, tp: 1.15 };
    const expiration = Date.parse('2099-01-15T14:00:00Z') / 1000;
    const placed = await ok('place_order', { ...terms, type_filling: 'return', expiration: '2099-01-15T12:00:00Z' });
    const lifetime = { type_time: 'specified', expiration };
    expect(placed.sent).toEqual({ ...UNUSED, ...terms, ...lifetime, action: 'pending', type_filling: 'return' });

    const { order } = placed.result;
    const listed = {
      ticket: order,
      symbol: 'EURUSD',
      type: 'buy_stop_limit',
      volume_initial: 0.1,
      volume_current: 0.1,
      price_open: 1.12,
      stoplimit: 1.11,
      sl: 1.1,
      tp: 1.15,
      magic: 0,
      comment: '',
      position: 0,
      ...lifetime,
      expiration_utc: '2099-01-15T12:00:00.000Z',
      time_setup_msc: NUMBER,
      time_setup_utc: RECENT,
    };
    expect(await ok('pending_orders')).toEqual([listed]);

    expect((await ok('modify_order', { order, price: 1.13, tp: 0 })).sent).toEqual({
      ...UNUSED,
      action: 'modify',
      order,
      symbol: 'EURUSD',
      price: 1.13,
      stoplimit: 1.11,
      sl: 1.1,
      ...lifetime,
    });
    expect(await ok('pending_orders')).toEqual([{ ...listed, price_open: 1.13, tp: 0 }]);

    expect((await ok('cancel_order', { order })).sent).toEqual({ ...UNUSED, action: 'remove', order });
    expect(await ok('pending_orders')).toEqual([]);
    expect(await ok('history_orders', ALL_TIME)).toMatchObject([{ ticket: order, state: 'canceled' }]);
  });

  it('set_position_levels keeps a level left out, and 0 removes one', async () => {
    const { ok, ticketOf } = await open();
    const position = await ticketOf({ ...BUY, sl: 1.09, tp: 1.12 });
    const { sent } = await ok('set_position_levels', { position, sl: 1.095 });
    expect(sent).toEqual({ ...UNUSED, action: 'sltp', position, symbol: 'EURUSD', sl: 1.095, tp: 1.12 });
    await ok('set_position_levels', { position, tp: 0 });
    expect(await ok('positions')).toMatchObject([{ sl: 1.095, tp: 0 }]);
  });

  it('adding to a netted position keeps its levels', async () => {
    const { ok } = await open({ margin_mode: 'netting' });
    await ok('place_order', { ...BUY, sl: 1.09, tp: 1.12 });
    await ok('place_order', BUY);
    expect(await ok('positions')).toMatchObject([{ volume: 0.2, sl: 1.09, tp: 1.12 }]);
  });

  it('close_position by volume, by percent and whole', async () => {
    const { account, ok, ticketOf } = await open();
    const position = await ticketOf({ ...BUY, volume: 0.5 });
    const terms = { position, volume: 0.15, type_filling: 'ioc', deviation: 3, magic: 9, comment: 'part' };
    const { sent } = await ok('close_position', terms);
    expect(sent).toEqual({ ...UNUSED, ...terms, action: 'deal', symbol: 'EURUSD', type: 'sell', price: 1.1 });
    expect((await ok('close_position', { position, percent: 50 })).result.volume).toBe(0.17);
    expect((await account.post(`/positions/${position}/close`)).body.result.volume).toBe(0.18);
    expect(await ok('positions')).toEqual([]);
  });

  it('close_by', async () => {
    const { ok, ticketOf } = await open();
    const both = {
      position: await ticketOf({ ...BUY, volume: 0.3 }),
      position_by: await ticketOf({ ...BUY, type: 'sell' }),
    };
    const { sent } = await ok('close_by', both);
    expect(sent).toEqual({ ...UNUSED, ...both, action: 'close_by', type: 'close_by', symbol: 'EURUSD' });
    expect(await ok('positions')).toMatchObject([{ ticket: both.position, volume: 0.2 }]);
  });

  it('kill_switch, engage_kill_switch and lift_kill_switch', async () => {
    const { account, call, ok, ticketOf } = await open();
    const [position, order] = [await ticketOf(BUY), await ticketOf(BUY_LIMIT)];
    expect(await ok('kill_switch')).toEqual(SWITCH_OFF);

    const outcome = await ok('engage_kill_switch', { deviation: 10 });
    const request = expect.objectContaining({ state: 'completed' });
    expect(outcome).toEqual({
      flat: true,
      cancelled: [{ order, request }],
      closed: [{ position, request }],
      unanswered: [],
      remaining: { positions: 0, orders: 0 },
      message: TEXT,
      kill_switch: { engaged: true, since: NUMBER, deviation: 10 },
    });
    expect(new Date(outcome.kill_switch.since * 1000).toJSON()).toEqual(RECENT);
    expect(await ok('kill_switch')).toEqual(outcome.kill_switch);
    expect(await call('place_order', BUY)).toMatchObject({ status: 423, body: { error: 'kill_switch_engaged' } });
    await account.post('/kill-switch').expect(200);
    await account.post('/kill-switch').type('json').send('null').expect(200);

    expect(await ok('lift_kill_switch')).toEqual(SWITCH_OFF);
    expect(await ok('lift_kill_switch')).toEqual(SWITCH_OFF);
    await ok('place_order', BUY);
  });

  it('keeps 16 safe characters of a comment', async () => {
    const { ok } = await open();
    expect((await ok('place_order', { ...BUY, comment: 'café: EMA 20/50 cross' })).sent.comment).toBe(
      'cafe__EMA_20_50_',
    );
    expect(await ok('positions')).toMatchObject([{ comment: 'cafe__EMA_20_50_' }]);
  });

  it('carries tickets and magic numbers above 2^53 as strings, and reserves no magic', async () => {
    const { account, ok, ticketOf } = await open({ large_tickets: true });
    const position = await ticketOf({ ...BUY, magic: '9223372036854775807' });
    const position_by = await ticketOf({ ...BUY, type: 'sell', magic: 2 ** 53 - 1 });
    expect(BigInt(position)).toBeGreaterThan(2n ** 53n);
    expect(await ok('positions')).toMatchObject([
      { ticket: position, identifier: TEXT, magic: '9223372036854775807' },
      { ticket: position_by, magic: 2 ** 53 - 1 },
    ]);

    const inexact = await account
      .post(`/positions/${position}/close-by`)
      .type('json')
      .send(`{"position_by":${position_by}}`);
    expect(inexact).toMatchObject({ status: 422, body: { message: expect.stringMatching(/^position_by .*string/) } });
    expect((await ok('close_by', { position, position_by })).sent).toMatchObject({ position, position_by });
  });
});
