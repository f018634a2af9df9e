import { describe, expect, it } from 'vitest';
import { PATIENT, dealsOf, noticesOf, open } from '../promises/trading.js';
import { bodyOf, useStack } from '../support/index.js';
import { BUY, CLOSE, EURUSD, KINDS, SELL, hookedAccount, secondsAgo, strategy, traceOf } from './alerts.js';

const stack = await useStack({ env: PATIENT });
const hooked = (options?) => hookedAccount(stack, options);
const DONE = { state: 'done' };
const refused = (reason) => ({ state: 'refused', reason });
const nothing = (reason) => ({ state: 'nothing_to_do', reason });

describe.concurrent('entries', () => {
  it('sizes by risk, sets the levels, and shows its sums', async () => {
    const { account, run } = await hooked({ settings: { magic: 77 } });
    const delivery = await run({ ...BUY, lots: undefined, risk: { percent: 1 }, sl: { pips: 25 }, tp: { percent: 1 } });
    expect(delivery).toMatchObject({ ...DONE, requests: [expect.stringMatching(/^req_/)] });
    expect(await account.positions()).toMatchObject([{ volume: 0.4, sl: 1.0976, tp: 1.1111, magic: 77 }]);
    expect(traceOf(delivery)).toMatch(/100 USD at risk \(1% of 10000\) \/ 250 lost per lot .* = 0.4 lots/);
    expect(await account.sends()).toBe(1);
  });

  it('refuses with the numbers, and sends nothing', async () => {
    const { account, run } = await hooked({
      settings: { maxLots: 50, symbols: ['EURUSD', 'BTCUSDT'] },
      stops_level: 50,
    });
    for (const [change, reason, told] of [
      [{ lots: 0.001 }, 'size_too_small', /0\.01/],
      [{ lots: 51 }, 'size_too_large', /50/],
      [{ lots: 20 }, 'no_margin', /22002.*10000/],
      [{ sl: { price: 1.2 } }, 'invalid_stops', /1\.2/],
      [{ sl: { points: 20 } }, 'invalid_stops', /at least 0\.0005/],
      [{ sl: { percent: 100 } }, 'invalid_stops', /no price/],
      [{ entry: { type: 'limit', price: 1.2 } }, 'invalid_entry', /below/],
      [{ symbol: 'BINANCE:BTCUSDT' }, 'unknown_symbol', /It has BTCUSD/],
      [{ symbol: 'GBPUSD' }, 'symbol_not_allowed', /GBPUSD/],
    ]) {
      expect(await run({ ...BUY, ...change })).toMatchObject({
        ...refused(reason),
        message: expect.stringMatching(told),
      });
    }
    expect(await account.sends()).toBe(0);
    expect(await noticesOf(stack, account)).toContain('delivery_failed');
  });

  it("finds a suffixed symbol, and takes a map's word and pip size over its own", async () => {
    const { account, run } = await hooked({ symbol_suffix: 'm' });
    expect(await run({ ...BUY, symbol: 'oanda:eurusd' })).toMatchObject(DONE);
    await bodyOf(account.put('/symbol-maps/TVC:EURO', { to: 'EURUSDm', pipSize: 0.001 }));
    expect(await run({ ...BUY, symbol: 'TVC:EURO', sl: { pips: 10 } })).toMatchObject(DONE);
    expect(await account.positions()).toMatchObject([{ symbol: 'EURUSDm' }, { symbol: 'EURUSDm', sl: 1.0901 }]);
  });

  it('tries again twice after a requote, and never after another rejection', async () => {
    const { account, run } = await hooked({ execution: 'instant' });
    await account.inject('requote', { count: 2 });
    expect(await run(BUY)).toMatchObject(DONE);
    await account.inject('requote', { count: 3 });
    expect(await run(BUY)).toMatchObject({ state: 'failed', reason: 'rejected' });
    await account.inject('reject');
    expect(await run(BUY)).toMatchObject({ state: 'failed', reason: 'rejected' });
    await account.inject('partial_fill');
    expect(await run(BUY)).toMatchObject({ state: 'partial', reason: 'partial_fill' });
    expect(await account.sends()).toBe(8);
  });

  it('sets the levels after the fill where the broker takes none on entry', async () => {
    const { account, run } = await hooked({ margin_mode: 'netting' });
    await account.inject('no_stops_on_entry');
    expect(await run({ ...BUY, sl: { pips: 20 } })).toMatchObject(DONE);
    expect(await run(BUY)).toMatchObject(DONE);
    expect(await account.positions()).toMatchObject([{ volume: 0.2, sl: 1.0981 }]);
  });

  it('closes a position whose stop cannot be set, and tells the owner', async () => {
    const { account, run, held } = await hooked();
    await account.inject('no_stops_on_entry');
    await account.inject('slow', { count: 2, ms: 1 });
    await account.inject('reject', { count: 3 });
    expect(await run({ ...BUY, sl: { pips: 20 } })).toMatchObject({ state: 'failed', reason: 'stops_not_set' });
    expect([await held(), (await dealsOf(account)).length]).toEqual([[], 2]);
    expect(await noticesOf(stack, account)).toContain('stops_not_set');
  });

  it.each(KINDS)('owns what a pending order opens, on a %s account', async (margin_mode) => {
    const { account, run, held, owned } = await hooked({ margin_mode });
    const entry = { type: 'limit', offset_pips: 10, expires: 3600 };
    expect(await run({ ...BUY, entry, sl: { pips: 50 } })).toMatchObject(DONE);
    expect(await run({ action: 'modify', ...EURUSD, entry: { offset_pips: 20 }, tp: { pips: 50 } })).toMatchObject(
      DONE,
    );
    expect((await owned()).orders).toMatchObject([{ type: 'buy_limit', price_open: 1.0981, sl: 1.0941, tp: 1.1031 }]);
    expect(await run(CLOSE)).toMatchObject(nothing('nothing_open'));

    await account.setPrice('EURUSD', 1.098, 1.0981);
    expect(await held()).toEqual(['buy 0.1']);
    expect(await run({ ...BUY, entry })).toMatchObject(DONE);
    expect(await run({ action: 'cancel', ...EURUSD })).toMatchObject(DONE);
    expect([await held(), await account.orders()]).toEqual([['buy 0.1'], []]);
    expect(await run(CLOSE)).toMatchObject(DONE);
    expect(await owned()).toMatchObject({ positions: [], orders: [], lanes: [] });
  });

  it('dry-runs a flip with the same plan, and sends nothing', async () => {
    const { account, hook, run, held } = await hooked({ margin_mode: 'netting' });
    await run(BUY);
    const dryRun = async (message) => hook.outcome((await hook.test(message)).id);
    const { deliveries } = await dryRun({ ...SELL, action: 'reverse', lots: 0.3, sl: { pips: 10 } });
    expect(deliveries).toMatchObject([{ ...DONE, requests: [] }]);
    expect(traceOf(deliveries[0])).toMatch(/Would close 0.1 lots[^]*Would sell 0.3 lots of EURUSD \(stop loss 1.101\)/);
    expect((await dryRun({ ...BUY, lots: 9.5 })).deliveries).toMatchObject([refused('no_margin')]);
    expect((await dryRun({ action: 'kill_switch' })).deliveries).toMatchObject([DONE]);
    expect([await held(), await account.sends()]).toEqual([['buy 0.1'], 1]);
  });
});

describe.concurrent('order and repeats', () => {
  it('makes one trade of four copies at once', async () => {
    const { account, hook } = await hooked();
    const answers = await Promise.all([1, 2, 3, 4].map(() => bodyOf(hook.fire({ ...BUY, event_id: 'one' }))));
    for (const { alert } of answers) await hook.outcome(alert);
    expect(await account.sends()).toBe(1);
  });

  it.each(KINDS)('keeps the order of a close and an open that come together, on a %s account', async (margin_mode) => {
    const { account, run, send, outcome, held } = await hooked({ margin_mode });
    await run(BUY);
    await account.inject('slow', { ms: 600 });
    const alerts = [await send(CLOSE), await send({ ...BUY, lots: 0.2 })];
    for (const alert of alerts) expect(await outcome(alert)).toMatchObject(DONE);
    expect((await dealsOf(account)).map(({ entry }) => entry)).toEqual(['in', 'out', 'in']);
    expect(await held()).toEqual(['buy 0.2']);
  });

  it('opens nothing when an exit has overtaken its entry, and closes nothing newer than a late exit', async () => {
    const { run, held } = await hooked();
    const [entryAt, exitAt] = [20, 10].map(secondsAgo);
    expect(await run({ ...CLOSE, sent_at: exitAt })).toMatchObject(nothing('nothing_open'));
    expect(await run({ ...BUY, sent_at: entryAt })).toMatchObject(refused('out_of_order'));
    expect(await run({ ...BUY, src: 'a', source_seq: 8 })).toMatchObject(DONE);
    expect(await run({ ...CLOSE, src: 'a', source_seq: 7 })).toMatchObject(nothing('nothing_open'));
    expect(await held()).toEqual(['buy 0.1']);
  });

  it("does not reopen a position when a strategy's exits arrive swapped", async () => {
    const { account, run, held } = await hooked({ settings: { lotsPerContract: 0.1 } });
    await run(strategy('flat', 0, 'long', 2));
    expect(await run(strategy('long', 1, 'flat', 0))).toMatchObject(DONE);
    expect(await run(strategy('long', 2, 'long', 1))).toMatchObject(nothing('nothing_open'));
    expect([await held(), await account.sends()]).toEqual([[], 2]);
  });
});

describe.concurrent.each(KINDS)('a strategy on a %s account', (margin_mode) => {
  it('keeps the ratio of its opening fill through adds, reductions and a flip', async () => {
    const { account, run, held } = await hooked({ margin_mode });
    const lots = async () =>
      (await account.positions()).reduce((total, { volume }) => total + Math.round(volume * 100), 0);
    await run(strategy('flat', 0, 'long', 3000, { lots: 0.1, sl: { pips: 30 } }));
    const added = await run(strategy('long', 3000, 'long', 9000));
    expect(traceOf(added)).toContain('9000 contracts x 0.0000333333 lots - 0.1 lots held = 0.2 lots.');
    expect(await lots()).toBe(30);
    if (margin_mode === 'netting') expect(await account.positions()).toMatchObject([{ sl: 1.0971 }]);
    await run(strategy('long', 9000, 'long', 4500));
    expect(await lots()).toBe(15);
    expect(await run(strategy('long', 4500, 'short', 1000, { lots: 0.2 }))).toMatchObject(DONE);
    expect(await held()).toEqual(['sell 0.2']);
  });

  it('does not double the next entry after a lost exit', async () => {
    const { run, held } = await hooked({ margin_mode });
    const [firstAt, exitAt, againAt] = [30, 20, 10].map(secondsAgo);
    await run(strategy('flat', 0, 'long', 1, { lots: 0.1, sent_at: firstAt }));
    const again = await run(strategy('flat', 0, 'long', 1, { lots: 0.1, sent_at: againAt }));
    expect(again).toMatchObject(nothing('already_there'));
    expect(traceOf(again)).toContain('disagree');
    // The exit turns up after all, when the strategy is long again.
    await run(strategy('long', 1, 'flat', 0, { sent_at: exitAt }));
    expect(await held()).toEqual(['buy 0.1']);
  });

  it('ignores adds after a stop-out, until it opens anew', async () => {
    const { account, run, held } = await hooked({ margin_mode, settings: { lotsPerContract: 0.1 } });
    await run(strategy('flat', 0, 'long', 1, { sl: { pips: 10 } }));
    await account.setPrice('EURUSD', 1.09, 1.0901);
    expect(await run(strategy('long', 1, 'long', 2))).toMatchObject(nothing('stopped_out'));
    expect(await run(strategy('long', 2, 'short', 1))).toMatchObject(DONE);
    expect(await held()).toEqual(['sell 0.1']);
  });

  it('reverses only once, and does the closing part of a stale one', async () => {
    const { run, held } = await hooked({ margin_mode });
    const reverse = { ...SELL, action: 'reverse' };
    await run(BUY);
    expect(await run(reverse)).toMatchObject(DONE);
    expect(await run(reverse)).toMatchObject(nothing('already_there'));
    expect(await held()).toEqual(['sell 0.1']);
    const stale = { ...reverse, side: 'buy', sent_at: secondsAgo(600) };
    expect(await run(stale)).toMatchObject({ state: 'partial', reason: 'stale' });
    expect(await held()).toEqual([]);
  });
});

describe.concurrent('lanes', () => {
  it('touches only its own on a hedging account', async () => {
    const { account, run, held } = await hooked();
    const manual = await open(account);
    await run({ ...BUY, lots: 0.2 });
    await run({ ...BUY, lots: 0.4, tag: 'b' });
    await run({ ...SELL, lots: 0.3, tag: 'b' });
    await run({ action: 'modify', ...EURUSD, sl: { pips: 10 } });
    expect((await account.positions()).map(({ sl }) => sl)).toEqual([0, 1.0991, 0, 0]);
    await run({ ...CLOSE, tag: 'b', side: 'buy', portion: { percent: 25 } });
    await run({ ...CLOSE, portion: { lots: 0.05 } });
    expect(await held()).toEqual(['buy 0.1', 'buy 0.15', 'buy 0.3', 'sell 0.3']);
    await run({ action: 'close_all', tag: 'b' });
    expect(await held()).toEqual(['buy 0.1', 'buy 0.15']);
    await run({ action: 'close_all' });
    expect(await account.positions()).toMatchObject([{ ticket: manual, volume: 0.1 }]);
  });

  it('shares no symbol on a netting account, and leaves what a person added', async () => {
    const { account, run, held, owned } = await hooked({ margin_mode: 'netting' });
    await run({ ...BUY, lots: 0.4 });
    expect(await run({ ...BUY, tag: 'b' })).toMatchObject(refused('symbol_shared'));
    await open(account);
    expect(await run(BUY)).toMatchObject(refused('symbol_shared'));
    await run({ ...CLOSE, portion: { percent: 50 } });
    expect((await owned()).positions).toMatchObject([{ volume: 0.3, owned_volume: 0.2 }]);
    await run(CLOSE);
    expect(await run(CLOSE)).toMatchObject(nothing('nothing_open'));
    expect(await held()).toEqual(['buy 0.1']);
  });

  it('closes the positions of a FIFO account oldest first, across lanes and sides', async () => {
    const { account, run, held } = await hooked({ fifo_close: true });
    for (const entry of [SELL, { ...BUY, tag: 'b' }, BUY]) await run(entry);
    expect(await run({ action: 'close_all' })).toMatchObject(DONE);
    expect([await held(), await account.sends()]).toEqual([[], 6]);
  });

  it('strands nothing when a map changes and the target is disabled', async () => {
    const { account, hook, run, held } = await hooked();
    await run(BUY);
    await bodyOf(account.put('/symbol-maps/EURUSD', { to: 'GBPUSD' }));
    await bodyOf(hook.patch(`/targets/${account.id}`, { enabled: false, settings: { symbols: ['XAUUSD'] } }));
    expect(await run(BUY)).toMatchObject(refused('target_disabled'));
    expect((await bodyOf(hook.post('/pause'))).stays_open).toMatchObject([{ symbol: 'EURUSD', account: account.id }]);
    await bodyOf(hook.post('/resume'));
    expect(await run(CLOSE)).toMatchObject(DONE);
    expect(await held()).toEqual([]);
  });

  it('lets go of a released lane', async () => {
    const { account, hook, run, held, owned } = await hooked();
    await run({ ...BUY, trailing: { distance: 500, start: 500 } });
    expect((await owned()).managed_stops).toMatchObject([{ trailing: { distance: 500 } }]);
    await bodyOf(account.post('/owned/release', { hook: hook.id, symbol: 'EURUSD' }));
    expect(await run(CLOSE)).toMatchObject(nothing('nothing_open'));
    expect([await held(), (await owned()).managed_stops]).toEqual([['buy 0.1'], []]);
  });

  it('names the position of a lane that is released just after its fill', async () => {
    const { account, hook, run } = await hooked();
    await run(BUY);
    const { released } = await bodyOf(account.post('/owned/release', { hook: hook.id, symbol: 'EURUSD' }));
    expect(released).toMatchObject({ positions: [(await account.positions())[0].ticket], unresolved: 0 });
  });

  it('says why an exit or a change found nothing, and takes a pair with a slash', async () => {
    const { run, held } = await hooked();
    const told = (outcome, text) => ({ ...outcome, message: expect.stringContaining(text) });
    const unknown = refused('unknown_symbol');
    expect(await run({ ...CLOSE, symbol: '{{ticker}}' })).toMatchObject(told(unknown, 'not filled in'));
    expect(await run({ ...BUY, symbol: 'EUR/USD', tag: 'EMA' })).toMatchObject(DONE);
    expect(await run({ ...CLOSE, symbol: 'EURUDS', tag: 'EMA' })).toMatchObject(told(unknown, 'It has EURUSD'));
    for (const alert of [CLOSE, { action: 'close_all' }, { action: 'modify', ...EURUSD, sl: { pips: 10 } }]) {
      expect(await run({ ...alert, tag: 'ema' })).toMatchObject(told(nothing('nothing_open'), 'EURUSD (tag `EMA`)'));
    }
    await run(BUY);
    await run({ ...CLOSE, tag: 'EMA' });
    await run({ ...CLOSE, symbol: 'eur/usd' });
    expect(await held()).toEqual([]);
  });

  it.each(KINDS)("lets TradersPost's add grow the side that is held, on a %s account", async (margin_mode) => {
    const { account, run } = await hooked({ margin_mode, hook: { format: 'traderspost' } });
    const add = { ticker: 'EURUSD', action: 'add', quantity: 0.2 };
    expect(await run(add)).toMatchObject(nothing('nothing_open'));
    await run({ ...add, action: 'sell', quantity: 0.1 });
    expect(await run(add)).toMatchObject(DONE);
    expect((await dealsOf(account)).map(({ type, volume }) => `${type} ${volume}`)).toEqual(['sell 0.1', 'sell 0.2']);
  });

  it('says what stays open when the account is stopped', async () => {
    const { account, hook, run } = await hooked();
    await run({ ...BUY, sl: { pips: 20 } });
    const { stays_open } = await bodyOf(account.post('/stop'));
    expect(stays_open).toMatchObject([{ hook: hook.id, symbol: 'EURUSD', positions: [expect.any(Number)] }]);
  });
});
