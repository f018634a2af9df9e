import { describe, expect, it } from 'vitest';
import { stack, api, NUMBER, TEXT, RECENT, ALL_TIME, SWITCH_OFF, open, expectBrokerTime } from './contract.js';
import { BUY } from './samples.js';

it.each([
  'account GET ',
  'pending_orders GET /orders',
  'place_order POST /orders',
  'check_order POST /orders/check',
  'modify_order PATCH /orders/{order}',
  'cancel_order DELETE /orders/{order}',
  'positions GET /positions',
  'set_position_levels PATCH /positions/{position}',
  'close_position POST /positions/{position}/close',
  'close_by POST /positions/{position}/close-by',
  'request GET /requests/{request}',
  'symbols GET /symbols',
  'symbol GET /symbols/{symbol}',
  'tick GET /symbols/{symbol}/tick',
  'history_deals GET /history/deals',
  'history_orders GET /history/orders',
  'kill_switch GET /kill-switch',
  'engage_kill_switch POST /kill-switch',
  'lift_kill_switch DELETE /kill-switch',
])('has the operation %s', (line) => {
  const [id, method, path] = line.split(' ');
  expect(api.operation(id)).toMatchObject({ method, path: `/v1/accounts/{account}${path}` });
});

describe('reads', () => {
  it('account', async () => {
    const { account, ok } = await open({ name: 'Main' });
    await ok('place_order', BUY);
    const view = await ok('account');
    expect(view).toEqual({
      id: account.id,
      workspace: stack.workspace,
      name: 'Main',
      driver: 'paper',
      login: NUMBER,
      server: 'Fillgate-Paper',
      status: 'connected',
      detail: null,
      connected: true,
      kill_switch: SWITCH_OFF,
      trade_allowed: true,
      company: TEXT,
      currency: 'USD',
      leverage: 100,
      margin_mode: 'hedging',
      trade_mode: 'demo',
      fifo_close: false,
      balance: 10_000,
      equity: 9999,
      credit: 0,
      margin: 110.01,
      margin_free: 9888.99,
      causes: [],
      server_time: NUMBER,
      server_time_utc: RECENT,
      figures_at: RECENT,
    });
    expect(account.id).toMatch(/^acc_[0-9a-z]{26}$/);
    expectBrokerTime(view.server_time * 1000, view.server_time_utc);
  });

  it('symbols, symbol and tick', async () => {
    const { ok } = await open();
    const contract = {
      name: 'EURUSD',
      description: TEXT,
      available: true,
      digits: 5,
      contract_size: 100_000,
      trading: 'full',
      volume_min: 0.01,
      volume_max: 100,
      volume_step: 0.01,
      currency_base: 'EUR',
      currency_profit: 'USD',
      currency_margin: 'EUR',
    };
    expect(await ok('symbols')).toContainEqual({ ...contract, path: TEXT, in_market_watch: expect.any(Boolean) });
    expect(await ok('symbol', { symbol: 'EURUSD' })).toEqual({
      ...contract,
      point: 0.00001,
      pip_size: 0.0001,
      tick_size: 0.00001,
      tick_value: 1,
      stops_level: 20,
      freeze_level: 0,
      trade_mode: 4,
      execution_mode: 2,
      execution: 'market',
      filling_mode: 3,
      filling_modes: ['fok', 'ioc'],
      order_mode: 127,
      order_types: ['market', 'limit', 'stop', 'stop_limit', 'sl', 'tp', 'close_by'],
      expiration_mode: 15,
      expirations: ['gtc', 'day', 'specified', 'specified_day'],
    });
    const tick = await ok('tick', { symbol: 'EURUSD' });
    expect(tick).toEqual({
      symbol: 'EURUSD',
      bid: 1.1,
      ask: 1.1001,
      last: NUMBER,
      volume: NUMBER,
      flags: NUMBER,
      time_msc: NUMBER,
      time_utc: RECENT,
    });
    expectBrokerTime(tick.time_msc, tick.time_utc);
  });

  it.each(['/x', '#', '.r', '%'])('a symbol that ends in %s, percent-encoded', async (symbol_suffix) => {
    const { ok } = await open({ symbol_suffix });
    const symbol = `EURUSD${symbol_suffix}`;
    expect(await ok('tick', { symbol })).toMatchObject({ symbol, bid: 1.1 });
    expect(await ok('symbol', { symbol })).toMatchObject({ name: symbol });
  });

  it('history_deals and history_orders', async () => {
    const { account, ok, ticketOf } = await open({ commission_per_lot: 7 });
    const position = await ticketOf({ ...BUY, magic: 7, comment: 'first' });
    await account.setPrice('EURUSD', 1.102, 1.1021);
    const closed = await ok('close_position', { position });

    const [deposit, opening, closing] = await ok('history_deals', ALL_TIME);
    expect(deposit).toMatchObject({ type: 'balance', profit: 10_000, symbol: '' });
    expect(opening).toEqual({
      ticket: NUMBER,
      order: position,
      position,
      symbol: 'EURUSD',
      type: 'buy',
      entry: 'in',
      reason: 'expert',
      volume: 0.1,
      price: 1.1001,
      profit: 0,
      commission: -0.7,
      swap: 0,
      fee: 0,
      magic: 7,
      comment: 'first',
      time_msc: NUMBER,
      time_utc: RECENT,
    });
    expect(closing).toMatchObject({ ticket: closed.result.deal, position, type: 'sell', entry: 'out', profit: 19 });
    expect((await ok('history_orders', ALL_TIME))[0]).toEqual({
      ticket: position,
      position,
      symbol: 'EURUSD',
      type: 'buy',
      state: 'filled',
      magic: 7,
      comment: 'first',
      volume_initial: 0.1,
      volume_current: 0,
      price_open: NUMBER,
      time_setup_msc: NUMBER,
      time_setup_utc: RECENT,
      time_done_msc: NUMBER,
      time_done_utc: RECENT,
    });

    const second = Math.floor(opening.time_msc / 1000);
    const day = opening.time_utc.slice(0, 10);
    for (const [from, to] of [
      [second, second],
      [opening.time_utc, opening.time_utc],
      [day, day],
    ]) {
      expect(await ok('history_deals', { from, to })).toContainEqual(opening);
    }
    expect(await ok('history_deals', { from: 0, to: second - 1 })).not.toContainEqual(opening);
    expect(await ok('history_deals', { from: second + 1, to: 4e9 })).not.toContainEqual(opening);
  });

  it.each([
    ['tick', { symbol: 'NOPE' }, 404, 'no_such_symbol'],
    ['symbol', { symbol: 'eurusd' }, 404, 'no_such_symbol'],
    ['request', { request: 'req_5f0c2a9e41d7b3a8c6e2f190' }, 404, 'no_such_request'],
    ['cancel_order', { order: 1 }, 404, 'no_such_order'],
    ['modify_order', { order: 1, price: 1 }, 404, 'no_such_order'],
    ['close_position', { position: 1 }, 404, 'no_such_position'],
    ['close_by', { position: 1, position_by: 2 }, 404, 'no_such_position'],
    ['set_position_levels', { position: 1, sl: 1 }, 404, 'no_such_position'],
    ['history_deals', { from: 2, to: 1 }, 422, 'invalid_request'],
    ['history_orders', { from: 0 }, 422, 'invalid_request'],
  ])('%s refuses %j with an error body and nothing more', async (id, fields, status, error) => {
    const { call } = await open();
    const answer = await call(id, fields);
    expect([answer.status, answer.body]).toEqual([status, { error, message: TEXT }]);
  });
});
