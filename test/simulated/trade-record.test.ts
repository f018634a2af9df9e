/** What the record says of trades on the paper broker, and to whom. Troubled histories are in trade-record-history. */
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { BUY as ALERT, hookedAccount, untilPositions } from '../hooks/alerts.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { Clock, apiClient, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';
import { NETTING, close, copyingOn, holds, moveTo, open, setLevels } from './copying.js';
import { recordOn, terminalOf } from './recording.js';

const stack = await useSimulatedStack({ at: '2051-01-03T10:00:00Z', env: { RATE_LIMIT_PER_MINUTE: 1e6 } });
const { account: newAccount, copier, asPerson } = copyingOn(stack);
const { read, pageOf, tradesOf, detailOf, performanceOf, untilTrades, untilRecorded } = recordOn(stack);

const DAY_MS = 86_400_000;
const BUY = { symbol: 'EURUSD', type: 'buy', volume: 1 };
const inS = (seconds: number) => new Date(Clock.nowMs() + seconds * 1000).toISOString();
const openTrade = (account, words: object) =>
  bodyOf(stack.api.post('/v1/trades', { accounts: [account.id], symbol: 'EURUSD', side: 'buy', lots: 1, ...words }));

/** By hand, from and back to a bid of 1.1. One lot makes 10 for each pip. */
async function tradeFor(account, pips: number, more = {}) {
  const position = await open(account, 1, more);
  await moveTo([account], (11_001 + pips) / 1e4);
  await close(account, position);
  await moveTo([account], 1.1);
}

describe('a trade', () => {
  it('names its source', async () => {
    const { account, hook, run } = await hookedAccount(stack, { hook: { name: 'Breakout' }, balance: 100_000 });
    const { id: key, key: secret } = await keyOf(await asPerson(), { name: 'Scalper' });
    await run({ ...ALERT, tag: 'fast' });
    await run({ ...ALERT, tag: 'Fast' });
    await bodyOf(account.as(secret).placeOrder({ ...BUY, magic: 7 }));
    const trigger = { when: { at: inS(2) }, then: { action: 'open', symbol: 'EURUSD', side: 'buy', lots: 1 } };
    const { id: triggerId } = await bodyOf(account.as(secret).post('/triggers', { ...trigger, note: 'London open' }));
    await untilPositions(account, [{}, {}, {}, {}]);
    await open(account, 1);
    await open(account, 1, { magic: 42 });

    const trades = (await tradesOf(account)).toReversed();
    expect(trades.map(({ source }) => source)).toEqual([
      { kind: 'hook', id: hook.id, tag: 'fast', name: 'Breakout (fast)' },
      { kind: 'hook', id: hook.id, tag: 'Fast', name: 'Breakout (Fast)' },
      { kind: 'rest', id: key, magic: 7, name: 'Scalper (magic 7)' },
      { kind: 'trigger', id: key, trigger: triggerId, name: 'Scalper' },
      { kind: 'manual', name: 'By hand' },
      { kind: 'other', magic: 42, name: 'Another program (magic 42)' },
    ]);
    expect(trades[3].note).toBe('London open');
    expect(await tradesOf(account, { strategy: trades[0].strategy })).toEqual([trades[0]]);
    expect((await performanceOf(account)).by_strategy).toHaveLength(6);
  });

  it('that is a copy names its copier', async () => {
    const [leader, follower] = [await newAccount(), await newAccount()];
    const { id } = await copier(leader, [follower], { name: 'Mirror' });
    const position = await open(leader, 1, { sl: 1.0981 });
    await holds(follower, [1]);
    await close(leader, position);
    const source = { kind: 'copier', id, name: 'Mirror' };
    await untilTrades(follower, [{ source, ended_by: source, first_risk: 200, net: -10, r: -0.05 }]);
  });

  it('says how it ended', async () => {
    const account = await newAccount({ balance: 10_000 });
    await open(account, 1, { sl: 1.099 });
    await moveTo([account], 1.0988);
    await open(account, 1, { tp: 1.1 });
    await moveTo([account], 1.1);
    await bodyOf(account.close(await open(account, 1)));
    const [long, short] = [await open(account, 1), await open(account, -0.4)];
    await bodyOf(account.post(`/positions/${long}/close-by`, { position_by: short }));
    await close(account, long);
    await open(account, 8);
    await moveTo([account], 1.09);

    expect((await tradesOf(account)).toReversed()).toMatchObject([
      { ending: 'stop_loss', ended_by: null, first_risk: 110, net: -130, r: -1.18 },
      { ending: 'take_profit', ended_by: null, net: 110, r: null },
      { ending: 'closed', ended_by: { kind: 'rest' }, source: { kind: 'manual' }, net: -10 },
      { ending: 'close_by', side: 'sell', lots: 0.4, net: 0 },
      { ending: 'closed', ended_by: { kind: 'manual' }, lots: 1, partial_exits: 1, net: -10 },
      { ending: 'stop_out', ended_by: null, net: -8080 },
    ]);
  });

  it('that is reversed on a netting account becomes two, each with its own commission', async () => {
    const account = await newAccount({ ...NETTING, commission_per_lot: 7 });
    await openTrade(account, { sl: { price: 1.0981 }, tag: 'trend', note: 'Higher low' });
    await moveTo([account], 1.1041);
    await open(account, -3);

    const [short, long] = await tradesOf(account);
    expect(long).toMatchObject({
      source: { kind: 'rest', tag: 'trend' },
      note: 'Higher low',
      first_risk: 200,
      profit: 400,
      commission: -7,
      net: 393,
      r: 1.97,
      ending: 'reversed',
      ended_by: { kind: 'manual' },
    });
    expect(short).toMatchObject({ state: 'open', side: 'sell', open_lots: 2, net: -14, source: { name: 'By hand' } });
  });

  it("shows its exit plan's partial exits, and keeps its first stop when that is moved", async () => {
    const { account, run } = await hookedAccount(stack, { swap_long: -6 });
    await run({ ...ALERT, lots: 1, sl: { pips: 20 }, tp: [{ pips: 10, part: 25 }], trailing: { distance: 20 } });
    await moveTo([account], 1.1031);
    await untilPositions(account, [{ volume: 0.75, sl: 1.1011 }]);
    await account.rollover();
    await moveTo([account], 1.1011);

    // 30 pips on 0.25 lots and 10 on 0.75, less a night's swap on 0.75.
    const [trade] = await tradesOf(account);
    expect(trade).toMatchObject({
      first_stop: 1.0981,
      first_risk: 200,
      partial_exits: 1,
      swap: -4.5,
      net: 145.5,
      r: 0.73,
    });
    expect((await detailOf(trade)).fills).toMatchObject([
      { effect: 'opens', lots: 1, by: { kind: 'hook' } },
      { effect: 'closes', lots: 0.25, net: 75, by: { kind: 'managed_stop' } },
      { effect: 'closes', lots: 0.75, net: 70.5, cause: 'stop_loss', by: null },
    ]);
  });

  it('has the stop that was set just after its fill, and not one that came much later', async () => {
    const { account, run } = await hookedAccount(stack);
    await account.inject('no_stops_on_entry');
    await run({ ...ALERT, lots: 1, sl: { price: 1.098 } });
    const [prompt, tardy] = [await open(account, 1), await open(account, 1)];
    await setLevels(account, prompt, { sl: 1.097 });
    await stack.time.sleep(5000);
    await setLevels(account, prompt, { sl: 1.099 });
    await stack.time.skipTo(inS(3600));
    await eventually(() => setLevels(account, tardy, { sl: 1.099 }));
    expect((await tradesOf(account)).map(({ first_risk }) => first_risk)).toEqual([null, 310, 210]);
  });

  it("of a yen pair has its first risk at the stop's own exchange rate", async () => {
    const account = await newAccount({ prices: { USDJPY: [149.99, 150] } });
    await open(account, 0.29, { symbol: 'USDJPY', sl: 149.5 });
    await account.setPrice('USDJPY', 149.5, 149.51);
    // 0.5 × 29,000 yen / 149.5.
    expect(await tradesOf(account)).toMatchObject([{ first_risk: 96.99, net: -96.99, r: -1 }]);
  });

  it('that is recorded before its request is settled gets its source then, though its comment is gone', async () => {
    const account = await newAccount();
    const terminal = await terminalOf(account);
    let answer;
    const answered = new Promise((resolve) => (answer = resolve));
    const send = terminal.send.bind(terminal);
    vi.spyOn(terminal, 'send').mockImplementationOnce((order) => send(order).finally(() => answered));
    await account.inject('comment_replaced');
    const opening = openTrade(account, { tag: 'slow', note: 'Retest' });
    await untilTrades(account, [{ comment: 'dealer', source: { kind: 'other' } }]);
    answer();
    await opening;
    await untilTrades(account, [{ source: { kind: 'rest', tag: 'slow' }, note: 'Retest' }]);
  });

  it('whose answer was lost has its source if its tag is found, and is not guessed at otherwise', async () => {
    const account = await newAccount();
    for (const fault of ['comment_cut', 'comment_replaced']) {
      await account.inject(fault);
      await account.inject('timeout_executed');
      await openTrade(account, { tag: 'lost' });
    }
    await stack.time.sleep(5000);
    await untilTrades(account, [{ source: { kind: 'other' } }, { source: { kind: 'rest', tag: 'lost' } }]);
  });
});

describe('a pending order', () => {
  const LIMIT = { entry: { type: 'limit', price: 1.099 }, sl: { price: 1.097 } };

  it('that is taken off for a blackout and put back stays its maker’s', async () => {
    const [account, person] = [await newAccount(), await asPerson()];
    await openTrade(account, { ...LIMIT, tag: 'dip', note: 'Support' });
    await open(account, 2, { type: 'buy_limit', price: 1.099 });
    await open(account, 3, { type: 'buy_limit', price: 1.099, magic: 42 });
    const setBlackouts = (blackouts) => bodyOf(person.patch(`/v1/accounts/${account.id}/limits`, { blackouts }));
    const untilAll = (state: string) =>
      eventually(async () => {
        const rows = await stack.sql('SELECT state FROM pulled_orders WHERE account_id = ?', [account.id]);
        expect(rows).toEqual([{ state }, { state }, { state }]);
      });
    await setBlackouts([{ from: inS(0), to: inS(3600) }]);
    await untilAll('off');
    await setBlackouts(null);
    await untilAll('back');
    await moveTo([account], 1.0989);

    expect((await tradesOf(account)).toSorted((a, b) => a.lots - b.lots)).toMatchObject([
      { source: { kind: 'rest', tag: 'dip' }, note: 'Support', first_risk: 200 },
      { source: { kind: 'manual' } },
      { source: { kind: 'other', magic: 42 } },
    ]);
  });

  it('that fills after its request was deleted keeps its source, as an old trade does', async () => {
    const account = await newAccount();
    await openTrade(account, { tag: 'swing', note: 'Weekly low', sl: { price: 1.05 } });
    await openTrade(account, { ...LIMIT, tag: 'dip', note: 'Support' });
    await untilRecorded(account, 1);
    await stack.time.sleep(5000);
    await stack.time.skipTo(Clock.nowMs() + 9 * DAY_MS);
    for (const table of ['trade_requests', 'deliveries'])
      await stack.sql(`DELETE FROM ${table} WHERE account_id = ?`, [account.id]);
    await eventually(() => moveTo([account], 1.0989));

    await untilTrades(account, [
      { source: { tag: 'dip' }, note: 'Support', first_risk: 200 },
      { source: { tag: 'swing' }, note: 'Weekly low', first_risk: 5010 },
    ]);
  });

  it('that was cancelled at once leaves no origin behind for good', async () => {
    const account = await newAccount();
    const untilOrigins = (count: number) =>
      eventually(async () =>
        expect(await stack.sql('SELECT 1 FROM order_origins WHERE account_id = ?', [account.id])).toHaveLength(count),
      );
    const { result } = await bodyOf(account.placeOrder({ ...BUY, type: 'buy_limit', price: 1.09 }));
    await bodyOf(account.delete(`/orders/${result.order}`));
    await stack.time.sleep(5000);
    await stack.time.skipTo(Clock.nowMs() + 8 * DAY_MS);
    await untilOrigins(1);

    await stack.time.skipTo(Clock.nowMs() + 31 * DAY_MS);
    await eventually(() => open(account, 1));
    await untilOrigins(0);
  });
});

describe('the list', () => {
  it('takes a strategy and a symbol as people type them, and refuses a near miss', async () => {
    const account = await newAccount();
    await open(account, 1, { magic: 42 });
    await open(account, 2, { symbol: 'GBPUSD' });
    const ask = (path: string, filter: object) => stack.api.get(path).query({ account: account.id, ...filter });

    expect((await bodyOf(ask('/v1/trades', { strategy: 'by  HAND' }))).items).toMatchObject([{ lots: 2 }]);
    expect(await bodyOf(ask('/v1/performance', { symbol: 'eur/usd' }))).toMatchObject({ dealt_lots: 1 });
    expect((await bodyOf(ask('/v1/trades', { symbol: 'XAUUSD' }))).items).toEqual([]);
    for (const path of ['/v1/trades', '/v1/performance', '/v1/execution']) {
      expect(await ask(path, { symbol: 'EURUSD.r' })).toMatchObject({
        status: 404,
        body: { message: 'symbol has no trade under this name. These have: "EURUSD".' },
      });
      expect((await ask(path, { strategy: '42' })).body.message).toContain('"Another program (magic 42)"');
    }
  });

  it('pages through several accounts, open trades first, undisturbed by new ones, and filters', async () => {
    const [one, other] = [await newAccount(), await newAccount()];
    await open(one, 0.5, { symbol: 'XAUUSD' });
    for (const pips of [1, 2, 3]) await tradeFor(pips === 2 ? other : one, pips);
    const between = inS(1);
    await stack.time.sleep(2000);
    await tradeFor(other, 4, { magic: 42 });
    const list = (query = {}) => read('/v1/trades', { accounts: [one.id, other.id], ...query });
    const netsOf = ({ items }) => items.map(({ net }) => net);

    const first = await list({ limit: 2 });
    expect(netsOf(first)).toEqual([0, 40]);
    expect(netsOf(await list({ symbol: 'xauusd' }))).toEqual([0]);
    expect(netsOf(await list({ state: 'closed', source: 'manual' }))).toEqual([30, 20, 10]);
    expect(netsOf(await list({ state: 'open' }))).toEqual([0]);
    expect(netsOf(await list({ from: between }))).toEqual([0, 40]);
    await stack.time.sleep(1000);
    expect(netsOf(await list({ to: new Date(Date.parse(between) - 1000).toISOString() }))).toEqual([30, 20, 10]);

    await tradeFor(one, 5);
    const second = await list({ limit: 3, before: first.next });
    expect([netsOf(second), second.next]).toEqual([[30, 20, 10], null]);
  });

  it('keeps notes, each once, which a key deletes only if they are its own', async () => {
    const [account, person] = [await newAccount(), await asPerson()];
    const position = await open(account, 1);
    const [trade] = await tradesOf(account);
    const path = `/v1/trades/${trade.id}/notes`;
    const agent = apiClient(stack.url, (await keyOf(person)).key);
    for (const text of ['Too early <b>', ' Too early\n<b> ']) await bodyOf(agent.post(path, { text }));
    await bodyOf(person.post(path, { text: 'Agreed' }));
    await close(account, position);

    const { notes, state } = await read(`/v1/trades/${trade.id}`, {}, agent);
    expect([state, ...notes]).toMatchObject([
      'closed',
      { text: 'Too early <b>', author: 'Agent', yours: true },
      { yours: false },
    ]);
    expect((await agent.post(path, { text: ' ' })).status).toBe(422);
    expect((await agent.delete(`${path}/${notes[1].id}`)).body.error).toBe('person_required');
    expect((await bodyOf(agent.delete(`${path}/${notes[0].id}`))).notes).toMatchObject([{ text: 'Agreed' }]);
  });
});

describe('several accounts', () => {
  it('are added together only if they have one currency and one kind of money', async () => {
    const { api, paperAccount } = await stack.newWorkspace();
    const accounts = [
      await paperAccount(),
      await paperAccount(),
      await paperAccount(),
      await paperAccount({ currency: 'EUR' }),
    ];
    for (const [nth, account] of accounts.entries()) await tradeFor(account, [1, 2, 4, 99][nth]);
    await untilRecorded(accounts[2], 1);
    await stack.sql("UPDATE account_records SET money = 'real', revision = revision + 1 WHERE account_id = ?", [
      accounts[2].id,
    ]);

    // 990 dollars are 891.89 euros at the bid of 1.11, and 891.81 at the ask.
    expect(await read('/v1/performance', {}, api)).toMatchObject({
      money: 'real',
      net: 40,
      others: [
        { money: 'paper', currency: 'USD', net: 30, trades: 2, transfers: 20_000 },
        { money: 'paper', currency: 'EUR', net: expect.closeTo(891.85, 1), trades: 1 },
      ],
    });
  });

  it('are hidden from another workspace, and from a key that is limited to others', async () => {
    const { id: workspace, api: owner, paperAccount } = await stack.newWorkspace();
    const [shown, hidden] = [await paperAccount(), await paperAccount()];
    await tradeFor(shown, 1);
    await tradeFor(hidden, 2);
    const [{ id }] = (await read('/v1/trades', { account: hidden.id }, owner)).items;
    const { key } = await keyOf(await seedPerson(stack, { workspace }), { accounts: [shown.id] });
    const [limited, stranger] = [apiClient(stack.url, key), (await stack.newWorkspace()).api];

    expect(await read('/v1/trades', {}, limited)).toMatchObject({ items: [{ net: 10 }] });
    expect(await read('/v1/performance', {}, limited)).toMatchObject({ net: 10, accounts: [{ id: shown.id }] });
    expect(await read('/v1/trades', {}, stranger)).toEqual({ items: [], next: null });
    expect(await read('/v1/performance', {}, stranger)).toMatchObject({ net: 0, currency: null, accounts: [] });
    for (const api of [limited, stranger]) {
      const answers = [
        await api.get(`/v1/trades/${id}`),
        await api.post(`/v1/trades/${id}/notes`, { text: 'Mine' }),
        await api.get(`/v1/trades?account=${hidden.id}`),
        await api.get(`/v1/performance?accounts=${hidden.id}`),
      ];
      expect(answers.map(({ body }) => body.error)).toEqual([
        'no_such_trade',
        'no_such_trade',
        'no_such_account',
        'no_such_account',
      ]);
    }
  });

  it('lose the record of one that is removed, and no other', async () => {
    const [kept, removed] = [await newAccount(), await stack.paperAccount()];
    for (const account of [kept, removed]) await tradeFor(account, 1);
    const [trade] = await tradesOf(removed);
    await bodyOf(stack.api.post(`/v1/trades/${trade.id}/notes`, { text: 'Gone soon' }));
    await bodyOf((await asPerson()).delete(`/v1/accounts/${removed.id}`));
    expect((await stack.api.get(`/v1/trades/${trade.id}`)).status).toBe(404);

    await stack.time.skipTo(inS(601));
    const rowsIn = (table) => stack.sql(`SELECT 1 FROM ${table} WHERE account_id = ?`, [removed.id]);
    const tables = ['account_records', 'trades', 'fills', 'result_days', 'trade_notes'];
    await eventually(async () => expect((await Promise.all(tables.map(rowsIn))).flat()).toEqual([]));
    await untilTrades(kept, [{ net: 10 }]);
  });
});

it("adds up to the broker's balance after a random history", async () => {
  const account = await newAccount({ ...NETTING, commission_per_lot: 3.5, swap_long: -6.37, swap_short: 1.21 });
  const moves = [
    (size) => open(account, size / 100),
    (size) => open(account, -size / 100),
    (size) => bodyOf(account.placeOrder({ ...BUY, type: size % 2 ? 'buy' : 'sell', volume: size / 100 })),
    (size) => moveTo([account], (110_000 + size) / 1e5),
    (size) => (size % 3 ? account.rollover() : account.transfer({ amount: size - 150.25 })),
    (size) => (size % 2 ? pageOf(account) : stack.time.sleep(10 * size)),
  ];
  const move = fc.tuple(fc.constantFrom(...moves), fc.integer({ min: 1, max: 300 }));
  for (const [make, size] of fc.sample(move, { seed: 19, numRuns: 70, unbiased: true })) await make(size);

  const cents = (amounts: number[]) => amounts.reduce((sum, amount) => sum + Math.round(amount * 100), 0);
  const [trades, { balance }] = [await tradesOf(account, { limit: 200 }), await bodyOf(account.get(''))];
  const { net, transfers, trades: ended } = await bodyOf(account.get('/performance'));
  expect(cents([...trades.map((trade) => trade.net), transfers])).toBe(cents([balance]));
  expect(cents([net, transfers])).toBe(cents([balance]));
  expect(trades.filter(({ state }) => state === 'closed')).toHaveLength(ended);
  expect(trades.filter(({ ending }) => ending === 'reversed').length).toBeGreaterThan(2);
});
