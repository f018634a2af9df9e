import { describe, expect, it } from 'vitest';
import {
  BUY,
  closeOf,
  failure,
  FILLED,
  openPosition,
  refused,
  spyOn,
  spyOnTerminal,
  trading,
} from '../../../test/host/harness.js';
import { LastReading } from '../core/last-reading.js';

const SELL = { ...BUY, type: 'sell' };
const QUOTE = { symbol: 'EURUSD', quote: { bid: 1.1, ask: 1.1001 } };

describe('completing a request', () => {
  it('takes price and filling from the market, for a check as for a send', async () => {
    const gateway = await trading({ filling: 'ioc', execution: 'market' });
    await gateway.call('paperPrice', QUOTE);

    const check = await gateway.call('check', { intent: BUY });
    expect(check).toMatchObject({ sent: { price: 1.1001, type_filling: 'ioc' }, result: { retcode: 0 } });
    expect(await gateway.brokerSends()).toBe(0);
    expect(await gateway.send()).toMatchObject({ ...FILLED, sent: check.sent });
  });

  it('waits for a first price', async () => {
    const gateway = await trading();
    await gateway.call('paperPrice', QUOTE);
    await gateway.fault('zero_tick', { count: 3 });
    expect(await gateway.send()).toMatchObject({ ...FILLED, sent: { price: 1.1001 } });
  });

  it('refuses a market entry without a price, but not an exit or an entry that brings its own', async () => {
    const gateway = await trading({ execution: 'market' });
    const [first, second] = [await openPosition(gateway), await openPosition(gateway)];
    const tick = spyOnTerminal('tick').mockResolvedValue(undefined);

    const [entry] = await Promise.all([
      gateway.send(),
      expect(gateway.call('check', { intent: BUY })).rejects.toMatchObject(failure('no_price')),
      expect(gateway.call('tick', { symbol: 'EURUSD' })).rejects.toMatchObject(failure('no_price')),
    ]);
    expect(entry).toEqual(refused('no_price'));
    expect(await gateway.send({ ...BUY, price: 1.1 })).toMatchObject(FILLED);
    expect(await gateway.send(closeOf(first))).toMatchObject({ ...FILLED, sent: { price: 0 } });
    tick.mockRejectedValue(new Error('no tick'));
    expect(await gateway.send(closeOf(second))).toMatchObject({ ...FILLED, sent: { price: 0 } });
  });

  it('leaves an unknown symbol for the broker to reject', async () => {
    const gateway = await trading();
    expect(await gateway.send({ ...BUY, symbol: 'NOPE' })).toMatchObject({ result: { retcode: 10013 }, position: '0' });
    expect(await gateway.brokerSends()).toBe(1);
  });

  it('refuses when a read fails, and does not take that for a closed position', async () => {
    const gateway = await trading();
    const position = await openPosition(gateway);
    spyOnTerminal('positions').mockRejectedValueOnce(new Error('None'));

    expect(await gateway.send(closeOf(position))).toEqual(refused('terminal_error'));
    expect(await gateway.brokerSends()).toBe(1);
  });

  it('shrinks a close to what is left, and drops one of a position that is gone', async () => {
    const gateway = await trading({ margin_mode: 'netting' });
    const position = await openPosition(gateway);
    const closes = [0.04, 0.1, 0.1].map((volume) => gateway.send(closeOf(position, { volume })));

    expect(await Promise.all(closes)).toMatchObject([
      { ...FILLED, before: { volume: 0.1 }, position: position.ticket, shown: true },
      { ...FILLED, before: { volume: 0.06 }, sent: { volume: 0.06 }, shown: true },
      refused('no_such_position'),
    ]);
    expect(await gateway.call('positions')).toEqual([]);
  });

  it("keeps a pending order's other terms on a modify, and refuses one that is gone", async () => {
    const gateway = await trading();
    await gateway.call('paperPrice', QUOTE);
    const placed = await gateway.send({ ...BUY, type: 'buy_limit', price: 1.05, sl: 1.04 });
    const target = { order: placed.result.order, symbol: 'EURUSD' };

    expect(placed.position).toBe('0');
    const modify = { kind: 'modify', ...target, tp: 1.2 };
    expect(await gateway.send(modify)).toMatchObject({ ...FILLED, sent: { price: 1.05, sl: 1.04, tp: 1.2 } });
    expect(await gateway.send({ kind: 'cancel', ...target })).toMatchObject(FILLED);
    expect(await gateway.send(modify)).toEqual(refused('no_such_order'));
  });

  it('asks once per run of the terminal whether the account nets', async () => {
    // The host also reads the account for its report, at times of its own.
    spyOn(LastReading.prototype, 'refresh').mockResolvedValue();
    const gateway = await trading();
    const [account, positions] = [spyOnTerminal('account'), spyOnTerminal('positions')];
    await gateway.send();
    await gateway.send();

    expect(account).toHaveBeenCalledTimes(1);
    expect(positions).not.toHaveBeenCalled();
  });
});

describe('after a fill', () => {
  it("names a netted position by its first order's ticket until one reverses it", async () => {
    const gateway = await trading({ margin_mode: 'netting' });
    const opened = await gateway.send();
    expect(opened.position).toBe(opened.result.order);
    expect(await gateway.send()).toMatchObject({ position: opened.position });
    expect(await gateway.send(SELL)).toMatchObject({ position: opened.position });

    const reversed = await gateway.send({ ...SELL, volume: 0.3 });
    expect(reversed.position).toBe(reversed.result.order);
    expect(await gateway.call('positions')).toMatchObject([{ ticket: reversed.position, type: 'sell' }]);
  });

  it('waits for a netted position to show, so that the next order keeps its stop', async () => {
    const gateway = await trading({ margin_mode: 'netting' });
    await gateway.call('paperPrice', QUOTE);
    spyOnTerminal('positions').mockResolvedValueOnce([]).mockResolvedValueOnce([]).mockResolvedValueOnce([]);

    const [first, second] = await Promise.all([gateway.send({ ...BUY, sl: 1.05 }), gateway.send()]);
    expect(second).toMatchObject({ sent: { sl: 1.05 }, position: first.position });
  });

  it('says so when a close does not show in time', async () => {
    const gateway = await trading();
    const position = await openPosition(gateway);
    await gateway.fault('lag_positions', { ms: 60_000 });
    expect(await gateway.send(closeOf(position))).toMatchObject({ ...FILLED, shown: false });
  });

  it('confirms a close-by with one more read', async () => {
    const gateway = await trading();
    const [long, short] = [await openPosition(gateway), await openPosition(gateway, SELL)];
    const positions = spyOnTerminal('positions');
    const intent = closeOf(long, { kind: 'close_by', position_by: short.ticket, identifier_by: short.identifier });

    expect(await gateway.send(intent)).toMatchObject({ ...FILLED, position: long.ticket, shown: true });
    expect(positions).toHaveBeenCalledTimes(2);
  });

  it('takes a missing deal and price from history, and records them', async () => {
    const gateway = await trading();
    await gateway.call('paperPrice', QUOTE);
    await gateway.fault('zero_deal');
    const frame = gateway.frame();
    const outcome = await gateway.call('send', frame);

    const [deal] = await gateway.call('historyDeals', { query: { position: outcome.position } });
    expect(outcome.result).toMatchObject({ deal: deal.ticket, price: 1.1001, volume: 0.1 });
    expect(await gateway.inquire(frame)).toEqual(outcome);
  });

  it('leaves the result as it is while history holds only part of the fill', async () => {
    const gateway = await trading();
    await gateway.fault('zero_deal');
    const send = spyOnTerminal('send');
    spyOnTerminal('historyDeals').mockImplementation(async () => {
      const { result } = await send.mock.results[0].value;
      return [{ ticket: '7', order: result.order, volume: 0.04, price: 1.1 }];
    });

    expect(await gateway.send()).toMatchObject({ result: { retcode: 10009, deal: '0', price: 0 } });
  });

  it('claims no position for an answer that proves nothing', async () => {
    const gateway = await trading();
    await gateway.fault('timeout_executed');
    expect(await gateway.send()).toMatchObject({ kind: 'answered', result: { retcode: 10012 }, position: '0' });
  });
});
