import { describe, expect, it } from 'vitest';
import {
  ACCOUNT,
  BUY,
  connect,
  failure,
  FILLED,
  hold,
  OTHER_ACCOUNT,
  paperSpec,
  refused,
  runHost,
  spyOnTerminal,
  trading,
} from '../../../test/host/harness.js';
import { MAX_HISTORY_RECORDS } from '../../protocol/methods.js';
import { MAX_READS_IN_FLIGHT } from './hosted-account.js';

const start = (gateway, generation, restart = false) =>
  gateway.call('start', { generation, restart, spec: paperSpec() });

describe('starting and stopping', () => {
  it('restarts once for a generation, and leaves a running terminal alone otherwise', async () => {
    const gateway = await trading();
    const launch = spyOnTerminal('start');
    await Promise.all([start(gateway, 2, true), start(gateway, 2, true)]);

    expect(await start(gateway, 3)).toMatchObject({ generation: 3 });
    expect(launch).toHaveBeenCalledTimes(1);
  });

  it('ignores a command older than the last, and announces a state before answering', async () => {
    const gateway = await trading();
    const stopped = await gateway.call('stop', { generation: 5 });

    expect(stopped).toMatchObject({ status: 'stopped', generation: 5 });
    expect(gateway.heard.findLast(({ method }) => method === 'state').params).toEqual(stopped);
    expect(await start(gateway, 4)).toEqual(stopped);
    expect(await gateway.call('hello')).toMatchObject({ accounts: [stopped] });
  });

  it('keeps only the generation of a released account, and goes by it', async () => {
    const gateway = await trading();
    await gateway.call('release', { generation: 5 });

    const announced = gateway.heard.findLast(({ method }) => method === 'state').params;
    expect(announced).toMatchObject({ status: 'stopped', generation: 5, released: true });
    expect(await gateway.call('logs', { lines: 10 })).toEqual([]);
    expect(await gateway.call('recall')).toMatchObject([{ account: ACCOUNT, generation: 5, running: false }]);
    expect(await start(gateway, 4)).toMatchObject({ status: 'stopped', generation: 5 });
    expect(await gateway.call('hello')).toMatchObject({ accounts: [] });

    await start(gateway, 6);
    await gateway.untilStatus('connected');
    expect(gateway.heard.findLast(({ method }) => method === 'state').params).not.toHaveProperty('released');
    expect(await gateway.send()).toMatchObject(FILLED);
  });

  it('tries a failed start again under the same generation', async () => {
    const gateway = await connect(await runHost());
    spyOnTerminal('start').mockRejectedValueOnce(new Error('ENOENT'));
    await expect(start(gateway, 1)).rejects.toMatchObject(failure('terminal_error'));

    await gateway.start();
    expect(await gateway.send()).toMatchObject(FILLED);
  });

  it('lets a send in flight end before it stops, and refuses those behind it', async () => {
    const gateway = await trading();
    const terminal = hold('send');
    const [out, queued] = [gateway.send(), gateway.send()];
    await terminal.reached();
    const stopping = gateway.call('stop', { generation: 2 });

    expect(await queued).toEqual(refused('account_not_connected'));
    terminal.release();
    expect(await out).toMatchObject(FILLED);
    expect(await stopping).toMatchObject({ status: 'stopped' });
  });

  it("starts one account while another's start hangs", async () => {
    const gateway = await connect(await runHost());
    const terminal = hold('start');
    const starting = start(gateway, 1);
    await terminal.reached();

    await gateway.start({}, OTHER_ACCOUNT);
    expect(await gateway.send(BUY, { account: OTHER_ACCOUNT })).toMatchObject(FILLED);
    terminal.release();
    await starting;
  });
});

describe('reads', () => {
  it('fail for an account that is unknown, cut off or stopped, while its report does not', async () => {
    const gateway = await connect(await runHost());
    const expectNotConnected = () =>
      expect(gateway.call('orders')).rejects.toMatchObject(failure('account_not_connected'));
    await expectNotConnected();
    expect(await gateway.call('report')).toMatchObject({ state: { account: ACCOUNT, status: 'stopped' }, info: null });

    await gateway.start();
    const { info, serverTimeS, state } = await gateway.call('report');
    expect(info.balance).toBe(1e5);
    expect(serverTimeS - state.clock.offsetS).toBeCloseTo(Date.now() / 1000, -3);

    await gateway.fault('link_down');
    await gateway.untilStatus('disconnected');
    await expectNotConnected();
    expect(await gateway.send()).toEqual(refused('account_not_connected'));

    await gateway.call('stop', { generation: 2 });
    await expectNotConnected();
    expect(await gateway.call('report')).toMatchObject({ state: { status: 'stopped' }, info, serverTimeS });
  });

  it('report the last known figures when the terminal hangs', async () => {
    const gateway = await trading();
    const known = await gateway.call('report');
    hold('account');
    expect(await gateway.call('report')).toEqual(known);
  });

  it('pass their arguments to the terminal', async () => {
    const gateway = await trading();
    const deal = { symbol: 'EURUSD', side: 'buy', volume: 1, price: 1.1 };
    await gateway.call('paperPrice', { symbol: 'EURUSD', quote: { bid: 1.0999, ask: 1.1 } });
    const { position } = await gateway.send();

    expect(await gateway.call('tick', deal)).toMatchObject({ bid: 1.0999, ask: 1.1 });
    expect(await gateway.call('symbols')).toContainEqual(await gateway.call('symbol', deal));
    expect(await gateway.call('profit', { ...deal, closePrice: 1.101 })).toBe(100);
    expect(await gateway.call('margin', deal)).toBe(1100);
    expect(await gateway.call('candles', { ...deal, query: { timeframe: 'M5', count: 3 } })).toHaveLength(3);
    expect(await gateway.call('historyOrders', { query: { position } })).toMatchObject([{ ticket: position }]);
  });

  it('name what is wrong', async () => {
    const gateway = await trading();
    spyOnTerminal('historyDeals').mockResolvedValue(Array(MAX_HISTORY_RECORDS + 1).fill({}));

    await expect(gateway.call('symbol', { symbol: 'eurusd' })).rejects.toMatchObject(failure('no_such_symbol'));
    await expect(gateway.call('tick', { symbol: 'eurusd' })).rejects.toMatchObject(failure('no_such_symbol'));
    await expect(gateway.call('historyDeals', { query: { fromS: 0, toS: 1 } })).rejects.toMatchObject(
      failure('range_too_large'),
    );
  });

  it('are bounded, without holding back a send', async () => {
    const gateway = await trading();
    const terminal = hold('orders', MAX_READS_IN_FLIGHT);
    const reads = Array.from({ length: MAX_READS_IN_FLIGHT }, () => gateway.call('orders'));

    await expect(gateway.call('orders')).rejects.toMatchObject(failure('engine_busy'));
    expect(await gateway.send()).toMatchObject(FILLED);
    terminal.release();
    await Promise.all(reads);
    expect(await gateway.call('orders')).toEqual([]);
  });

  it('time out, and interrupt the terminal once unless an order is out', async () => {
    const gateway = await trading();
    await gateway.start({}, OTHER_ACCOUNT);
    const interrupt = spyOnTerminal('interrupt');
    const order = hold('send');
    const sending = gateway.send();
    await order.reached();

    hold('orders', 2);
    hold('symbol');
    const timesOut = (account) =>
      expect(gateway.call('orders', { account })).rejects.toMatchObject(failure('terminal_timeout'));
    const [preparing] = await Promise.all([
      gateway.send(BUY, { account: OTHER_ACCOUNT }),
      timesOut(ACCOUNT),
      timesOut(OTHER_ACCOUNT),
    ]);

    expect(preparing).toEqual(refused('terminal_error'));
    expect(interrupt).toHaveBeenCalledTimes(1);
    expect(interrupt.mock.contexts[0]).not.toBe(order.spy.mock.contexts[0]);
    order.release();
    expect(await sending).toMatchObject(FILLED);
  });
});
