import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { RETCODE } from '../../trading/retcodes.js';
import { MAX_FAULTS } from './faults.js';
import { ALL_TIME, START_BROKER_S, paperAccount, request } from './paper.fixture.js';

const SILENT = { kind: 'silent' };
const NOT_CONNECTED = { kind: 'refused', reason: 'account_not_connected' };
const answer = (retcode) => ({ kind: 'answered', result: { retcode, order: '0', deal: '0', volume: 0 } });
/** Nothing in the terminal waits for a timer of its own, so what has not ended after one turn is hanging. */
const hangs = (call) => Promise.race([call.then(() => false), nextTurn(true)]);

describe('a send', () => {
  it.each([
    ['timeout_executed', answer(RETCODE.TIMEOUT), 1],
    ['timeout_not_executed', answer(RETCODE.TIMEOUT), 0],
    ['connection_executed', answer(RETCODE.CONNECTION), 1],
    ['connection_not_executed', answer(RETCODE.CONNECTION), 0],
    ['none_executed', SILENT, 1],
    ['none_not_executed', SILENT, 0],
    ['requote', answer(RETCODE.REQUOTE), 0],
    ['reject', answer(RETCODE.REJECT), 0],
    ['zero_deal', { result: { retcode: RETCODE.DONE, deal: '0', price: 0, volume: 0.1 } }, 1],
  ])('meets %s once, and is counted', async (kind, reply, positions) => {
    const account = await paperAccount();
    account.inject(kind);
    expect(await account.terminal.send(request())).toMatchObject(reply);
    expect(await account.terminal.positions()).toHaveLength(positions);
    expect(account.terminal.paperState()).toMatchObject({ sends: 1, faults: [] });
  });

  it('meets faults one at a time, in the order in which they were added', async () => {
    const account = await paperAccount();
    account.inject('reject', undefined, 2);
    account.inject('requote');
    const retcodes = [
      await account.retcode(),
      await account.retcode(),
      await account.retcode(),
      await account.retcode(),
    ];
    expect(retcodes).toEqual([RETCODE.REJECT, RETCODE.REJECT, RETCODE.REQUOTE, RETCODE.DONE]);
  });

  it.each([
    ['hang_executed', 1],
    ['hang_not_executed', 0],
  ])('that meets %s holds up reads until it is interrupted', async (kind, count) => {
    const account = await paperAccount();
    account.inject(kind);
    const [sending, reading] = [account.terminal.send(request()), account.terminal.positions()];
    account.pass(3_600_000);
    expect([await hangs(sending), await hangs(reading)]).toEqual([true, true]);
    expect(account.terminal.paperState().sends).toBe(1);
    account.terminal.interrupt();
    expect(await sending).toEqual(SILENT);
    expect(await reading).toHaveLength(count);
  });

  it('that hangs ends with the terminal, and one behind it is not sent', async () => {
    const account = await paperAccount();
    account.inject('hang_executed');
    const sends = [account.terminal.send(request()), account.terminal.send(request())];
    await account.terminal.stop();
    expect(await Promise.all(sends)).toEqual([SILENT, NOT_CONNECTED]);
    await expect(account.terminal.account()).rejects.toMatchObject({ code: 'account_not_connected' });
    await account.terminal.start();
    expect(await account.terminal.positions()).toHaveLength(1);
  });

  it('that is slow executes late, at the price of that time, and does not hold up reads', async () => {
    const account = await paperAccount();
    account.inject('slow', 500);
    const sending = account.send();
    account.pass(499);
    expect(await hangs(sending)).toBe(true);
    expect(await account.terminal.positions()).toEqual([]);
    expect(account.terminal.paperState().sends).toBe(1);
    account.hold('EURUSD', 1.2);
    account.pass(1);
    expect(await sending).toMatchObject({ retcode: RETCODE.DONE, price: 1.2 });
  });

  it('that is slow loses only its answer when interrupted', async () => {
    const account = await paperAccount();
    account.inject('slow', 500);
    const sending = account.terminal.send(request());
    account.terminal.interrupt();
    expect(await sending).toEqual(SILENT);
    account.pass(500);
    expect(await account.terminal.positions()).toHaveLength(1);
  });

  it('that meets late_fill times out, and is in no list until it fills', async () => {
    const account = await paperAccount();
    account.inject('late_fill');
    expect(await account.retcode()).toBe(RETCODE.TIMEOUT);
    account.pass(119_999);
    expect(await account.lists()).toEqual({ positions: [], orders: [], historyOrders: [], deals: [] });
    account.pass(1);
    expect(await account.terminal.positions()).toHaveLength(1);
  });

  it.each([
    ['placed_then_filled', 'filled', 1],
    ['placed_then_rejected', 'rejected', 0],
  ])('that meets %s is a working order in between', async (kind, state, count) => {
    const account = await paperAccount();
    account.inject(kind, 300);
    const { retcode, order } = await account.send();
    expect(retcode).toBe(RETCODE.PLACED);
    expect(await account.lists()).toMatchObject({ positions: [], orders: [{ ticket: order, type: 'buy' }] });
    expect(await account.retcode({ action: 'remove', order })).toBe(RETCODE.INVALID_ORDER);
    account.pass(300);
    expect(await account.lists()).toMatchObject({ orders: [], historyOrders: [{ ticket: order, state }] });
    expect(await account.terminal.positions()).toHaveLength(count);
  });

  it('that is a placed close bars a second one, and then closes', async () => {
    const account = await paperAccount({ margin_mode: 'netting' });
    const position = await account.open();
    account.inject('placed_then_filled', 300);
    await account.close(position);
    expect((await account.close(position)).retcode).toBe(RETCODE.CLOSE_ORDER_EXIST);
    account.pass(300);
    expect(await account.lists()).toMatchObject({ positions: [], deals: [{}, { entry: 'out' }] });
  });

  it('that is a placed close is rejected if the stop got there first', async () => {
    const account = await paperAccount({ margin_mode: 'netting' });
    const position = await account.open({ sl: 1.09 });
    account.inject('placed_then_filled', 300);
    await account.close(position);
    account.hold('EURUSD', 1.09);
    account.pass(300);
    expect(await account.lists()).toMatchObject({ positions: [], historyOrders: [{}, {}, { state: 'rejected' }] });
  });

  it('that meets partial_fill fills about half and drops the rest', async () => {
    const account = await paperAccount();
    account.inject('partial_fill', undefined, 2);
    expect(await account.send({ volume: 0.29 })).toMatchObject({ retcode: RETCODE.DONE_PARTIAL, volume: 0.14 });
    expect(await account.lists()).toMatchObject({
      positions: [{ volume: 0.14 }],
      orders: [],
      historyOrders: [{ state: 'partial', volume_initial: 0.29, volume_current: 0.15 }],
    });
    expect(await account.send({ volume: 0.01 })).toMatchObject({ retcode: RETCODE.DONE, volume: 0.01 });
  });

  it('that meets several_deals still makes one position', async () => {
    const account = await paperAccount();
    account.inject('several_deals', undefined, 2);
    const position = await account.open({ sl: 1.09 });
    expect(position).toMatchObject({ volume: 0.1, price_open: 1.1001, sl: 1.09 });
    expect(await account.close(position)).toMatchObject({ retcode: RETCODE.DONE, volume: 0.1 });
    const { positions, deals } = await account.lists();
    expect(positions).toEqual([]);
    expect(deals.map((deal) => deal.volume)).toEqual([0.03, 0.03, 0.04, 0.03, 0.03, 0.04]);
  });

  it.each([
    ['lag_positions', [0, 0, 1, 1]],
    ['lag_history_orders', [1, 0, 0, 1]],
    ['lag_deals', [1, 0, 1, 0]],
    ['lag_all', [0, 0, 0, 0]],
  ])('that meets %s shows late', async (kind, lagging) => {
    const account = await paperAccount();
    const lengths = async () => Object.values(await account.lists()).map((list) => list.length);
    account.inject(kind, 400);
    expect(await account.retcode()).toBe(RETCODE.DONE);
    expect(await lengths()).toEqual(lagging);
    account.pass(400);
    expect(await lengths()).toEqual([1, 0, 1, 1]);
  });

  it('that lags leaves what it removed in the list, and hides no other send', async () => {
    const account = await paperAccount();
    const position = await account.open();
    const { order } = await account.place({ type: 'buy_limit', price: 1.09 });
    account.inject('lag_positions');
    account.inject('lag_orders');
    await account.close(position);
    await account.send({ action: 'remove', order });
    const other = await account.open();
    expect(await account.lists()).toMatchObject({ positions: [other, position], orders: [{ ticket: order }] });
    account.terminal.setFault(null);
    expect(await account.lists()).toMatchObject({ positions: [other], orders: [] });
  });
});

describe('a read', () => {
  it('that meets read_none fails rather than pass for an empty list', async () => {
    const account = await paperAccount();
    account.inject('read_none');
    await expect(account.terminal.positions()).rejects.toMatchObject({ code: 'terminal_error' });
    expect(await account.terminal.positions()).toEqual([]);
  });

  it('meets history_empty and zero_tick only if it is of their kind', async () => {
    const account = await paperAccount();
    account.inject('history_empty');
    account.inject('zero_tick');
    await account.open();
    expect(await account.terminal.historyDeals(ALL_TIME)).toEqual([]);
    expect(await account.terminal.historyDeals(ALL_TIME)).toHaveLength(2);
    expect(await account.terminal.tick('EURUSD')).toMatchObject({ bid: 0, ask: 0, time_msc: 0 });
    expect(await account.terminal.tick('EURUSD')).toMatchObject({ bid: 1.1 });
  });
});

describe('the condition', () => {
  it.each([
    ['comment_cut', '0123456789abcdef'],
    ['comment_replaced', 'dealer'],
    ['comment_blank', ''],
  ])('%s changes the comment on every record', async (kind, comment) => {
    const account = await paperAccount();
    account.inject(kind);
    await account.send({ comment: '0123456789abcdefghij' });
    const records = [{ comment }];
    expect(await account.lists()).toMatchObject({ positions: records, historyOrders: records, deals: records });
  });

  it('no_stops_on_entry allows levels only after the fill', async () => {
    const account = await paperAccount();
    account.inject('no_stops_on_entry');
    expect(await account.retcode({ sl: 1.09 })).toBe(RETCODE.INVALID_STOPS);
    const { ticket } = await account.open();
    expect(await account.retcode({ action: 'sltp', position: ticket, sl: 1.09 })).toBe(RETCODE.DONE);
  });

  it('market_closed stops trades and stops, and a check does not reveal it', async () => {
    const account = await paperAccount();
    await account.open({ sl: 1.09 });
    account.inject('market_closed', 5000);
    expect(await account.retcode()).toBe(RETCODE.MARKET_CLOSED);
    expect((await account.terminal.check(request())).retcode).toBe(0);
    account.hold('EURUSD', 1.08);
    expect(await account.terminal.positions()).toHaveLength(1);
    account.pass(5000);
    expect(await account.terminal.positions()).toEqual([]);
    expect(account.terminal.paperState().faults).toEqual([]);
  });

  it("clock_shift moves the broker's clock by an hour", async () => {
    const account = await paperAccount();
    expect(account.terminal.state.clock).toEqual({ offsetS: 10_800, zone: 'new_york_close' });
    account.inject('clock_shift');
    expect(account.terminal.state.clock).toEqual({ offsetS: 14_400 });
    expect((await account.terminal.tick('EURUSD')).time_msc).toBe((START_BROKER_S + 3600) * 1000);
  });

  it('wrong_account keeps sends from the broker', async () => {
    const account = await paperAccount();
    account.inject('wrong_account');
    expect(await account.terminal.send(request())).toEqual(NOT_CONNECTED);
    expect(account.terminal.paperState().sends).toBe(0);
  });

  it.each([
    ['algo_trading_off', RETCODE.CLIENT_DISABLES_AT],
    ['investor_login', RETCODE.TRADE_DISABLED],
  ])('%s bars trading and says what to do', async (kind, retcode) => {
    const account = await paperAccount();
    account.inject(kind);
    expect(await account.retcode()).toBe(retcode);
    expect((await account.terminal.account()).trade_allowed).toBe(false);
    expect(account.terminal.state).toMatchObject({ status: 'connected', detail: expect.stringContaining(kind) });
    account.terminal.setFault(null);
    expect(await account.retcode()).toBe(RETCODE.DONE);
  });

  it.each([
    ['link_down', 'disconnected'],
    ['terminal_restart', 'starting'],
  ])('%s shows as %s, and its end is announced', async (kind, status) => {
    const account = await paperAccount();
    const statuses = [];
    account.listener.stateChanged.mockImplementation(() => statuses.push(account.terminal.state.status));
    account.inject(kind, 1000);
    expect(await account.terminal.send(request())).toEqual(NOT_CONNECTED);
    await expect(account.terminal.orders()).rejects.toMatchObject({ code: 'account_not_connected' });
    account.pass(1000);
    expect(statuses).toEqual([status, 'connected']);
  });

  it('frozen hangs every call, and an interrupt ends only those then waiting', async () => {
    const account = await paperAccount();
    account.inject('frozen', 1000);
    const [sending, reading] = [account.terminal.send(request()), account.terminal.positions()];
    expect([await hangs(sending), await hangs(reading)]).toEqual([true, true]);
    account.terminal.interrupt();
    await expect(reading).rejects.toMatchObject({ code: 'terminal_timeout' });
    expect(await sending).toEqual(SILENT);

    const later = account.terminal.positions();
    expect(await hangs(later)).toBe(true);
    account.pass(1000);
    expect(await later).toEqual([]);
    expect(account.terminal.paperState().sends).toBe(0);
  });
});

describe('the bound', () => {
  it('on faults refuses one more', async () => {
    const account = await paperAccount();
    for (let count = 0; count < MAX_FAULTS; count++) account.inject('reject');
    expect(() => account.inject('reject')).toThrow(expect.objectContaining({ code: 'bad_command' }));
  });

  it('on delayed work refuses more of it, and no other send', async () => {
    const account = await paperAccount();
    account.inject('late_fill', 1000, 101);
    for (let count = 0; count < 100; count++) await account.send({ volume: 0.01 });
    expect(await account.retcode()).toBe(RETCODE.TOO_MANY_REQUESTS);
    expect(await account.retcode()).toBe(RETCODE.DONE);
  });
});
