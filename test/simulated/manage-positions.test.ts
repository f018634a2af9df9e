/** manage_positions, the one plan that a position has, and how positions show it. */
import { describe, expect, it } from 'vitest';
import { BUY, DONE, EURUSD, KINDS, hookedAccount, refused, untilPositions } from '../hooks/alerts.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { Clock, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({ at: '2051-01-03T10:00:00Z' });
const owner = await stack.io.track(seedPerson(stack));

const WINNERS = { winners: true, break_even: {} };
const TRAIL = { trailing: { distance: 30 } };
const manage = (account, words: object) => account.post('/positions/manage', words);
const byHand = async (account, trade = {}) =>
  (await account.manual({ action: 'open', symbol: 'EURUSD', type: 'buy', volume: 1, ...trade })).position;
const bid = (account, price: number, symbol = 'EURUSD') =>
  account.setPrice(symbol, price, Number((price + 0.0001).toFixed(5)));
const openTrade = (account, words: object) =>
  bodyOf(stack.api.post('/v1/trades', { accounts: [account.id], symbol: 'EURUSD', side: 'buy', lots: 1, ...words }));
const inMinutes = (minutes: number) => new Date(Clock.nowMs() + minutes * 60_000).toISOString();
const plansOn = ({ id }) => stack.sql('SELECT target FROM exit_plans WHERE account_id = ?', [id]);

describe.concurrent('moving winners to break-even', () => {
  it('covers the costs, leaves losers and better stops alone, and has happened when it answers', async () => {
    const account = await stack.paperAccount({ commission_per_lot: 7 });
    const [winner, protectedAlready] = [await byHand(account), await byHand(account)];
    await byHand(account, { type: 'sell' });
    await bid(account, 1.1019);
    // Five points of profit are less than the commission.
    await byHand(account);
    await bid(account, 1.10205);
    await account.manual({ action: 'levels', position: protectedAlready, sl: 1.101 });

    const answer = await bodyOf(manage(account, WINNERS));
    expect(answer).toMatchObject({
      state: 'done',
      message: '2 positions. Stop moved: 1. Stop left where it was: 1.',
      positions: [
        { position: winner, outcome: 'done', stop: 'moved' },
        { position: protectedAlready, outcome: 'done', stop: 'stays', sl: 1.101 },
      ],
    });
    const stop = answer.positions[0].sl;
    expect((await account.positions()).map(({ sl }) => sl)).toEqual([stop, 1.101, 0, 0]);
    expect(await account.sends()).toBe(1);

    await bid(account, stop);
    await eventually(async () => {
      const deals = await bodyOf(account.get(`/positions/${winner}/deals`));
      expect(deals).toHaveLength(2);
      const net = deals.reduce((total, { profit, commission }) => total + profit + commission, 0);
      expect(net).toBeGreaterThanOrEqual(0);
      expect(net).toBeLessThanOrEqual(7.01);
    });
  });

  it('says at which price a stop that is too near will move, and moves it there', async () => {
    const account = await stack.paperAccount({ stops_level: 100 });
    await byHand(account);
    await bid(account, 1.1005);
    expect((await bodyOf(manage(account, WINNERS))).positions).toMatchObject([
      { stop: 'waits', sl: 0, message: expect.stringContaining('1.1001, once the price reaches 1.1011.') },
    ]);
    await bid(account, 1.1011);
    await untilPositions(account, [{ sl: 1.1001 }]);
  });

  it('says so when the market is closed, and moves the stop once it is open', async () => {
    const account = await stack.paperAccount();
    await byHand(account);
    await bid(account, 1.102);
    await account.inject('market_closed');
    expect((await bodyOf(manage(account, WINNERS))).positions).toMatchObject([
      { stop: 'waits', sl: 0, message: expect.stringMatching(/not moved there yet.*MARKET_CLOSED.*keeps trying/) },
    ]);
    await account.clearFaults();
    await untilPositions(account, [{ sl: 1.1001 }]);
  });

  it('answers a repeat with the first call, which later winners are no part of', async () => {
    const account = await stack.paperAccount();
    await byHand(account);
    const call = (words: object) => manage(account, words).set('Idempotency-Key', 'once');
    const first = await bodyOf(call(WINNERS));
    expect(first).toMatchObject({ state: 'nothing_to_do', positions: [] });
    await bid(account, 1.102);
    expect(await bodyOf(call(WINNERS))).toMatchObject({
      instruction: first.instruction,
      replayed: true,
      positions: [],
    });
    expect((await call(TRAIL)).body.error).toBe('key_reused');
    expect(await plansOn(account)).toEqual([]);
  });
});

describe.concurrent.each(KINDS)('on a %s account', (margin_mode) => {
  it('a hand trade takes half at 1R, trails, and closes at its time', async () => {
    const account = await stack.paperAccount({ margin_mode, symbol_suffix: 'm' });
    await byHand(account, { symbol: 'EURUSDm', sl: 1.0981 });
    const close_at = inMinutes(0.25);
    await bodyOf(manage(account, { symbol: 'eur/usd', tp: [{ r: 1, part: 50 }], ...TRAIL, close_at }));
    expect(await account.positions()).toMatchObject([
      {
        plan: { trailing: { distance: 30 }, ladder: [{ price: 1.1021, part: 50 }], close_at, by: { kind: 'api_key' } },
      },
    ]);
    await bid(account, 1.1021, 'EURUSDm');
    await untilPositions(account, [{ volume: 0.5, sl: 1.0991 }]);
    await untilPositions(account, []);
    await eventually(async () => expect(await plansOn(account)).toEqual([]));
  });

  it('changes the plan of open_trade, whose other rules stay and whose rungs close once', async () => {
    const account = await stack.paperAccount({ margin_mode });
    await openTrade(account, {
      sl: { pips: 50 },
      tp: [20, 40].map((pips) => ({ pips, part: 25 })),
      trailing: { distance: 90 },
    });
    await bid(account, 1.1021);
    await untilPositions(account, [{ volume: 0.75 }]);

    expect((await bodyOf(manage(account, { trailing: 'clear', break_even: {} }))).positions).toMatchObject([
      { stop: 'moved', sl: 1.1001, plan: { trailing: null, ladder: [{ price: 1.1021 }, { price: 1.1041 }] } },
    ]);
    await bid(account, 1.12);
    await untilPositions(account, [{ volume: 0.5 }]);
    await stack.time.sleep(2500);
    expect(await account.positions()).toMatchObject([{ volume: 0.5, sl: 1.1001 }]);

    await bodyOf(manage(account, { break_even: 'clear', tp: 'clear' }));
    expect((await account.positions())[0]).not.toHaveProperty('plan');
  });

  it("refuses a clash with a hook's plan by name, and still moves the stop", async () => {
    const { account, run, hook } = await hookedAccount(stack, {
      margin_mode,
      hook: { name: `Breakout ${margin_mode}` },
    });
    await account.setPrice('GBPUSD', 1.3, 1.3001);
    await byHand(account, { symbol: 'GBPUSD' });
    await run({ ...BUY, trailing: { distance: 50 } });
    await untilPositions(account, [{}, { sl: 1.095, plan: { by: { kind: 'hook', id: hook.id } } }]);

    const message = expect.stringContaining(`the hook "Breakout ${margin_mode}"`);
    const positions = (await account.positions()).map(({ ticket }) => ticket);
    for (const choice of [{ positions }, EURUSD])
      expect(await manage(account, { ...choice, ...TRAIL })).toMatchObject({
        status: 409,
        body: { error: 'plan_clash', message },
      });
    expect(await plansOn(account)).toHaveLength(1);
    expect(
      (await bodyOf(manage(account, { symbol: 'EURUSD', sl: { pips: 20 }, tp: { pips: 90 } }))).positions,
    ).toMatchObject([
      { stop: 'moved', sl: 1.0981, tp: 1.1091, plan: { trailing: { distance: 50 }, by: { kind: 'hook' } } },
    ]);

    await bodyOf(hook.delete());
    expect((await manage(account, { ...EURUSD, ...TRAIL })).body.message).toContain(
      `the former hook "Breakout ${margin_mode}"`,
    );
    await bodyOf(account.post('/owned/release-stops', { position: (await account.positions())[1].identifier }));
    expect(await bodyOf(manage(account, TRAIL))).toMatchObject(DONE);
  });

  it("moves the other winners to break-even when one follows a hook's plan", async () => {
    const { account, run } = await hookedAccount(stack, { margin_mode, hook: { name: `Trend ${margin_mode}` } });
    await run({ ...BUY, trailing: { distance: 50 } });
    await bid(account, 1.3, 'GBPUSD');
    await byHand(account, { symbol: 'GBPUSD' });
    await Promise.all([bid(account, 1.102), bid(account, 1.302, 'GBPUSD')]);
    await untilPositions(account, [{ sl: 1.097 }, {}]);

    const clash = { reason: 'plan_clash', message: expect.stringContaining(`the hook "Trend ${margin_mode}"`) };
    expect(await manage(account, WINNERS)).toMatchObject({
      status: 207,
      body: {
        state: 'partial',
        positions: [
          { outcome: 'refused', ...clash },
          { outcome: 'done', stop: 'moved' },
        ],
      },
    });
    expect(await account.positions()).toMatchObject([{ sl: 1.097, plan: { break_even: null } }, { sl: 1.3001 }]);
  });

  it("keeps a hook from changing someone else's plan, but not from its stop or its close", async () => {
    const { account, run } = await hookedAccount(stack, { margin_mode });
    await run({ ...BUY, lots: 1 });
    const { key } = await keyOf(owner, { name: `Chat ${margin_mode}` });
    await bodyOf(manage(account.as(key), { trailing: { distance: 80 } }));

    const modify = { action: 'modify', ...EURUSD };
    const clash = refused('plan_clash', new RegExp(`key "Chat ${margin_mode}"`));
    expect(await run({ ...modify, break_even: { trigger: 5 } })).toMatchObject(clash);
    expect(await run({ ...modify, trailing: 'clear' })).toMatchObject(clash);
    if (margin_mode === 'netting') expect(await run({ ...BUY, ...TRAIL })).toMatchObject(clash);
    expect(await run({ ...modify, sl: { pips: 20 } })).toMatchObject(DONE);
    expect(await account.positions()).toMatchObject([
      { sl: 1.0981, plan: { trailing: { distance: 80 }, break_even: null } },
    ]);
    expect(await run({ ...modify, sl: { pips: 30 }, ...TRAIL })).toMatchObject(clash);
    expect(await run({ ...modify, sl: { pips: 10 }, ...TRAIL })).toMatchObject({ ...clash, state: 'partial' });
    expect(await account.positions()).toMatchObject([{ sl: 1.0991, plan: { trailing: { distance: 80 } } }]);
    expect(await run({ action: 'close', ...EURUSD })).toMatchObject(DONE);
    await eventually(async () => expect(await plansOn(account)).toEqual([]));
  });

  it("lets a hook's limit exit through on a position that has someone else's plan", async () => {
    const { account, run } = await hookedAccount(stack, { margin_mode, hook: { format: 'traderspost' } });
    const signal = (fields: object) => run({ ticker: 'EURUSD', ...fields });
    await signal({ action: 'buy', quantity: 1 });
    await bid(account, 1.102);
    await bodyOf(manage(account, WINNERS));
    expect(await signal({ action: 'exit', orderType: 'limit', limitPrice: 1.11 })).toMatchObject(DONE);
    await untilPositions(account, [{ sl: 1.1001, tp: 1.11 }]);
    expect(await signal({ action: 'exit', orderType: 'limit', limitPrice: 1.1015 })).toMatchObject(DONE);
    await untilPositions(account, []);
  });
});

describe.concurrent('a plan', () => {
  it('covers the lots that a person added to a netted position, as one plan', async () => {
    const account = await stack.paperAccount({ margin_mode: 'netting' });
    await openTrade(account, { trailing: { distance: 90 } });
    await byHand(account);
    await bodyOf(manage(account, { tp: [{ pips: 20, part: 50 }] }));
    await bid(account, 1.1021);
    await untilPositions(account, [{ volume: 1, sl: 1.0931 }]);
    await stack.time.sleep(2500);
    expect(await account.positions()).toMatchObject([{ volume: 1 }]);
  });

  it("outlives the key that made it, and the release of a hook's lane", async () => {
    const { account, run, hook } = await hookedAccount(stack);
    await run(BUY);
    const { id, key } = await keyOf(owner);
    await bodyOf(manage(account.as(key), TRAIL));
    await bodyOf(owner.delete(`/v1/keys/${id}`));
    await bodyOf(account.post('/owned/release', { hook: hook.id, symbol: 'EURUSD' }));
    await bid(account, 1.11);
    await untilPositions(account, [{ sl: 1.107, plan: { by: { id } } }]);
  });

  it('cannot be put to rest by a key that may not trade, and is named when its account is stopped', async () => {
    const account = await stack.paperAccount();
    const position = await byHand(account);
    await bodyOf(manage(account, { close_at: inMinutes(600) }));
    const manager = account.as((await keyOf(owner, { scopes: ['read', 'manage'] })).key);
    for (const answer of [await manager.post('/stop'), await manager.delete('')])
      expect(answer.body.error).toBe('missing_scope');
    expect((await bodyOf(account.post('/stop'))).stays_open).toMatchObject([
      { symbol: 'EURUSD', positions: [position] },
    ]);
  });
});

const overviewOf = async ({ id }) => (await bodyOf(stack.api.get(`/v1/overview/summary?account=${id}`))).accounts[0];

describe.concurrent.each(KINDS)('the ladder of an order that is moved on a %s account', (margin_mode) => {
  const LIMIT = { entry: { type: 'limit', price: 1.09 }, sl: { pips: 25 } };

  it('keeps its distance from the entry, and shows where it is', async () => {
    const account = await stack.paperAccount({ margin_mode });
    const { accounts } = await openTrade(account, { ...LIMIT, tp: [{ r: 1, part: 50 }] });
    await bodyOf(account.patch(`/orders/${accounts[0].trade.order}`, { price: 1.092, sl: 1.0895 }));
    expect((await overviewOf(account)).orders).toMatchObject([{ plan: 'Closes 50% at 1.0945' }]);
    await bid(account, 1.0919);
    await untilPositions(account, [{ volume: 1, plan: { ladder: [{ price: 1.0945 }] } }]);
    await bid(account, 1.0944);
    await stack.time.sleep(2500);
    expect(await account.positions()).toMatchObject([{ volume: 1 }]);
    await bid(account, 1.0945);
    await untilPositions(account, [{ volume: 0.5 }]);
  });

  it('keeps a rung at a price, unless the entry has passed it', async () => {
    const account = await stack.paperAccount({ margin_mode });
    const tp = [1.091, 1.097].map((price) => ({ price, part: 25 }));
    const { accounts } = await openTrade(account, { ...LIMIT, tp });
    await bodyOf(account.patch(`/orders/${accounts[0].trade.order}`, { price: 1.095 }));
    await bid(account, 1.0949);
    await stack.time.sleep(2500);
    expect(await account.positions()).toMatchObject([{ volume: 1, plan: { ladder: [{ price: 1.097 }] } }]);
    await bid(account, 1.097);
    await untilPositions(account, [{ volume: 0.75 }]);
  });
});

describe.concurrent('an answer', () => {
  it.each([
    ['trailing', TRAIL.trailing, 1.102, 1.1, 'trailing stop'],
    // Past the entry, but short of the costs.
    ['break_even', {}, 1.10017, 1.10012, 'break-even'],
  ])('does not call a stop moved that %s would put back', async (rule, terms, held, price, name) => {
    const account = await stack.paperAccount({ commission_per_lot: 7 });
    const position = await byHand(account);
    await bid(account, 1.105);
    await bodyOf(manage(account, { [rule]: terms }));
    const problem = `The plan's ${name} would at once move the stop to ${held}.`;
    for (const sl of [{ price }, 'clear'])
      expect((await manage(account, { sl })).body).toMatchObject({
        state: 'not_done',
        message: expect.stringContaining(`${problem} This position was not changed. Give ${rule} "clear" in the same`),
        positions: [{ outcome: 'refused', sl: held }],
      });
    expect((await bodyOf(account.patch(`/positions/${position}`, { sl: price }))).message).toContain(problem);
    await untilPositions(account, [{ sl: held }]);

    const answer = await bodyOf(manage(account, { sl: { price }, [rule]: 'clear' }));
    expect(answer.message).toBe(`The stop has moved to ${price}.`);
    await stack.time.sleep(2500);
    expect(await account.positions()).toMatchObject([{ sl: price }]);
  });

  it('shows the steps that are done as done, and names a new target and the ladder that it replaces', async () => {
    const account = await stack.paperAccount();
    const tp = [1, 2].map((r) => ({ r, part: 25 }));
    await openTrade(account, { sl: { pips: 20 }, tp, break_even: { trigger: 10 } });
    const plan = async () => (await overviewOf(account)).positions[0].plan;
    expect(await plan()).toBe('Break-even at +10 pips. Closes 25% at 1.1021. Closes 25% at 1.1041');
    await bid(account, 1.1021);
    await untilPositions(account, [
      { volume: 0.75, sl: 1.1001, plan: { break_even: { done: true }, ladder: [{ done: true }, { price: 1.1041 }] } },
    ]);
    await eventually(async () =>
      expect(await plan()).toBe('The stop is at break-even or better. Has closed 25% at 1.1021. Closes 25% at 1.1041'),
    );
    expect((await bodyOf(manage(account, { tp: [{ r: 4 }] }))).message).toBe(
      'Its take profit is 1.1081. This replaces its ladder of 25% at 1.1021, 25% at 1.1041. ' +
        'Its plan: The stop is at break-even or better.',
    );
  });

  it('says what a ladder really closes of lots that cannot be split', async () => {
    const account = await stack.paperAccount();
    const tp = [1, 2].map((r) => ({ r, part: 50 }));
    const closes =
      'Of 0.01 lots, the ladder closes nothing at 1.1021 and 0.01 at the take profit, 1.1041. No part can be under 0.01 lots.';
    for (const test of [true, false])
      expect((await openTrade(account, { lots: 0.01, sl: { pips: 20 }, tp, test })).message).toContain(closes);
    expect((await bodyOf(manage(account, { tp }))).message).toContain(closes);
  });
});

describe.concurrent('a call', () => {
  it('that is wrong is refused whole, and says where', async () => {
    const account = await stack.paperAccount();
    const [position] = [await byHand(account), await byHand(account, { type: 'sell' })];
    for (const [words, error, told] of [
      [{ positions: [position, 987], ...TRAIL }, 'no_such_position', /ticket 987/],
      [{ symbol: 'EURUDS', ...TRAIL }, 'no_such_symbol', /EURUSD/],
      [{ sl: { price: 1.09 } }, 'invalid_request', /^sl is a price.*a buy of EURUSD and a sell of EURUSD/],
      [{ winners: true }, 'invalid_request', /at least one of sl/],
      [{ positions: [], ...TRAIL }, 'invalid_request', /positions/],
      [{ close_at: inMinutes(-1) }, 'invalid_request', /close_at has passed/],
    ])
      expect((await manage(account, words)).body).toMatchObject({ error, message: expect.stringMatching(told) });
    expect([await plansOn(account), await account.sends()]).toEqual([[], 0]);
  });

  it('changes the positions that it can, leaves orders alone, and says which it could not', async () => {
    const account = await stack.paperAccount();
    await byHand(account);
    await bid(account, 1.095);
    await byHand(account);
    await bodyOf(account.placeOrder({ symbol: 'EURUSD', type: 'buy_limit', volume: 1, price: 1.05 }));
    expect(await manage(account, { side: 'long', sl: { pips: 20 } })).toMatchObject({
      status: 207,
      body: {
        positions: [
          { outcome: 'refused', reason: 'invalid_stops', sl: 0 },
          { outcome: 'done', stop: 'moved', sl: 1.0931 },
        ],
      },
    });
    expect(await account.orders()).toMatchObject([{ sl: 0 }]);
  });

  it('fails at once in a closed market, so that the next one is not held up', async () => {
    const account = await stack.paperAccount();
    await byHand(account);
    await account.inject('market_closed');
    expect(await manage(account, { sl: { pips: 50 } })).toMatchObject({
      status: 422,
      body: { positions: [{ outcome: 'refused', reason: 'market_closed' }] },
    });
    await account.clearFaults();
    await account.inject('lag_positions', { ms: 1000 });
    expect((await bodyOf(manage(account, { sl: { pips: 20 } }))).positions).toMatchObject([
      { stop: 'moved', sl: 1.0981 },
    ]);
  });

  it('with a budget can tighten, and take nothing away', async () => {
    const account = await stack.paperAccount();
    await byHand(account, { sl: 1.098 });
    const close_at = inMinutes(600);
    await bodyOf(manage(account, { ...TRAIL, break_even: { trigger: 20 }, close_at }));
    const agent = account.as((await keyOf(owner, { budget: { max_lots_per_order: 1 } })).key);
    const before = await account.positions();
    const cleared = ['sl', 'trailing', 'break_even', 'close_at'].map((name) => ({ [name]: 'clear' }));
    const loosened = [{ sl: { pips: 50 } }, { trailing: { distance: 31 } }, { break_even: { trigger: 21 } }];
    for (const words of [...cleared, ...loosened, { close_at: inMinutes(601) }])
      expect((await manage(agent, words)).body.positions).toMatchObject([
        { outcome: 'refused', reason: 'limit_exceeded' },
      ]);
    expect(await account.positions()).toEqual(before);

    const tighter = { sl: { pips: 10 }, trailing: { distance: 25 }, break_even: {}, close_at: inMinutes(500) };
    expect(await bodyOf(manage(agent, tighter))).toMatchObject({ ...DONE, positions: [{ sl: 1.0991 }] });
  });

  it("is held to the account's limits", async () => {
    const account = await stack.paperAccount();
    await byHand(account, { sl: 1.098 });
    await bodyOf(account.put('/limits', { require_stop: true }));
    expect((await manage(account, { sl: 'clear' })).body).toMatchObject({
      state: 'not_done',
      positions: [{ outcome: 'refused', reason: 'limit_exceeded', sl: 1.098 }],
    });
  });
});

it("deletes a removed account's plans, whose closing time then does nothing", async () => {
  const [removed, kept] = [await stack.paperAccount(), await stack.paperAccount()];
  for (const account of [removed, kept]) {
    await byHand(account);
    await bodyOf(manage(account, { close_at: inMinutes(0.25) }));
  }
  await bodyOf(removed.delete(''));
  await untilPositions(kept, []);
  await stack.time.skipTo(Clock.nowMs() + 660_000);
  await eventually(async () => expect(await plansOn(removed)).toEqual([]));
  expect(await stack.sql('SELECT id FROM trade_requests WHERE account_id = ?', [removed.id])).toEqual([]);
});
