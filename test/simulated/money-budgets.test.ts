/** A credential's budget holds for every way in which it trades, in lots and in money. */
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { limitedOn, moveTo, riskOf, ruleOf } from '../guard/limited.js';
import { BUY, CLOSE, DONE, KINDS, hookedAccount } from '../hooks/alerts.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { Clock, apiClient, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({ at: '2051-01-03T10:00:00Z' });
let person = await seedPerson(stack);

/** EURUSD is at 1.1000 / 1.1001, where a lot makes or loses 10 dollars a pip. This loses 200 dollars a lot. */
const buy = (volume: number, more = {}) => ({ symbol: 'EURUSD', type: 'buy', volume, sl: 1.0981, ...more });
const limit = (volume: number, more = {}) => buy(volume, { type: 'buy_limit', price: 1.099, sl: 1.097, ...more });
const [RISK, LOSS] = ['budget.max_risk', 'budget.max_daily_loss'];

async function agentWith(budget: object, settings = {}) {
  const account = await stack.paperAccount(settings);
  const { key, id } = await keyOf(person, { budget: { currency: 'USD', ...budget } });
  const agent = account.as(key);
  return {
    account,
    agent,
    key,
    setBudget: (changed: object) => bodyOf(person.put(`/v1/keys/${id}/budget`, changed)),
    used: async (rule = RISK) => (await riskOf(agent)).gauges[rule]?.used,
    open: async (order: object) => (await bodyOf(agent.placeOrder(order))).result,
    trade: async (words: object, accounts = [account]) => {
      const body = { accounts: accounts.map((each) => each.id), symbol: 'EURUSD', side: 'buy', ...words };
      return (await apiClient(stack.url, key).post('/v1/trades', body)).body;
    },
  };
}

const untilOpen = (account, count: number) =>
  eventually(async () => expect(await account.positions()).toHaveLength(count));

const untilFired = (account) =>
  eventually(async () => {
    for (const { outcome } of (await bodyOf(account.get('/triggers'))).items)
      expect(['done', 'not_done']).toContain(outcome?.state);
  });

async function skipTo(at: number | string) {
  await stack.time.skipTo(at);
  await stack.time.sleep(5000);
  person = await seedPerson(stack);
}

async function skipDays(days: number) {
  const today = Clock.nowMs() - (Clock.nowMs() % 86_400_000);
  await skipTo(today + days * 86_400_000 + 36_000_000);
}

describe.each(KINDS)('the most at risk, on a %s account,', (margin_mode) => {
  it("adds up positions and orders on all accounts, and leaves out other people's", async () => {
    const { account, agent, key, used, open } = await agentWith({ max_risk: 300 }, { margin_mode });
    await account.manual({ action: 'open', symbol: 'GBPUSD', type: 'buy', volume: 3 });
    await open(buy(0.5));
    await bodyOf((await stack.paperAccount()).as(key).placeOrder(limit(0.75)));
    expect((await riskOf(agent)).gauges[RISK]).toEqual({ limit: 300, used: 250, left: 50, currency: 'USD' });

    const refusal = { error: 'limit_exceeded', rule: RISK, limit: 300, value: 302 };
    const { status, body } = await agent.placeOrder(buy(0.26));
    expect([status, body]).toMatchObject([422, refusal]);
    expect(body.message).toContain('may have 300 USD at risk at its stops, and this makes 302 USD');
    expect(await bodyOf(agent.post('/orders/check', buy(0.26)))).toMatchObject(refusal);
    await open(buy(0.25));
    expect(await used()).toBe(300);
    expect((await riskOf(agent)).entries_barred_by).toMatchObject([{ reason: RISK }]);
  });

  it('is freed by a close and a tighter stop, and not by a price that moves against it', async () => {
    const { account, agent, used, open } = await agentWith({ max_risk: 200 }, { margin_mode });
    const { position } = await open(buy(1));
    await moveTo(account, 1.0985);
    expect(await used()).toBe(200);
    await bodyOf(agent.close(position, { volume: 0.4 }));
    expect(await used()).toBe(120);
    await moveTo(account, 1.102);
    await bodyOf(agent.patch(`/positions/${position}`, { sl: 1.1005 }));
    expect(await used()).toBe(0);
  });

  it('binds a wider stop and a moved order, and follows the order when it fills', async () => {
    const { account, agent, used, open } = await agentWith({ max_risk: 300 }, { margin_mode });
    const { order } = await open(limit(1));
    const modify = (terms: object) => ruleOf(agent.patch(`/orders/${order}`, terms));
    expect([await modify({ sl: 1.0959 }), await modify({ sl: 0 }), await modify({ sl: 1.0965 })]).toEqual([
      RISK,
      RISK,
      'completed',
    ]);
    expect([await modify({ price: 1.0996 }), await modify({ price: 1.0995 })]).toEqual([RISK, 'completed']);
    await skipTo(Clock.nowMs() + 400_000);
    await moveTo(account, 1.0994);
    await untilOpen(account, 1);
    expect(await used()).toBe(300);

    const set = (sl: number) => ruleOf(agent.patch(`/positions/${order}`, { sl }));
    expect([await set(1.0964), await set(0), await set(1.098), await set(1.097)]).toEqual([
      RISK,
      RISK,
      'completed',
      'completed',
    ]);
    expect(await used()).toBe(250);
  });

  it.each(['lag_positions', 'lag_deals', 'lag_all', 'timeout_executed', 'late_fill', 'placed_then_filled'])(
    'counts an order once through %s',
    async (fault) => {
      const { account, agent, used } = await agentWith({ max_risk: 250 }, { margin_mode });
      await account.setPrice('GBPUSD', 1.25, 1.2501);
      await account.inject(fault, { ms: 15_000 });
      await agent.placeOrder(buy(1));
      expect(await used()).toBe(200);
      expect(await ruleOf(agent.placeOrder({ symbol: 'GBPUSD', type: 'sell', volume: 1, sl: 1.251 }))).toBe(RISK);
      await stack.time.sleep(16_000);
      expect(await used()).toBe(200);
    },
  );
});

describe('risk that cannot be measured', () => {
  it('refuses an entry without a stop, unless the account gives it one', async () => {
    const { agent, key, used } = await agentWith({ max_daily_loss: 100 });
    const { body } = await agent.placeOrder(buy(0.1, { sl: undefined }));
    expect(body).toMatchObject({ rule: LOSS, value: null, message: expect.stringContaining('Without a stop loss') });
    const guarded = await limitedOn(stack, { default_stop: { amount: 50 } });
    expect(await ruleOf(guarded.as(key).placeOrder(buy(0.1, { sl: undefined })))).toBe('completed');
    expect(await used(LOSS)).toBe(50);
  });

  it('refuses entries while a person has removed a stop, and lets every exit pass', async () => {
    const { account, agent, open } = await agentWith({ max_risk: 1000 });
    const [{ position }, { order }] = [await open(buy(1)), await open(limit(1))];
    await account.manual({ action: 'levels', position: String(position), sl: 0 });
    const cause = expect.stringContaining(`on account ${account.id} has no stop loss`);
    expect((await agent.placeOrder(buy(0.01))).body).toMatchObject({ rule: RISK, value: null, message: cause });
    const { gauges, entries_barred_by } = await riskOf(agent);
    expect([gauges, entries_barred_by]).toMatchObject([{}, [{ reason: 'unbounded_risk', message: cause }]]);

    await bodyOf(agent.patch(`/orders/${order}`, { sl: 1.098 }));
    await bodyOf(agent.delete(`/orders/${order}`));
    await bodyOf(agent.close(position, { volume: 0.5 }));
    await bodyOf(agent.patch(`/positions/${position}`, { sl: 1.09 }));
    expect(await ruleOf(agent.placeOrder(buy(0.01)))).toBe('completed');
  });

  it('refuses entries while an account with its trades is away, but not for one on which they have ended', async () => {
    const { account, agent, key, used, open } = await agentWith({ max_risk: 1000 });
    const other = (await stack.paperAccount()).as(key);
    const { position } = await open(buy(1));
    await bodyOf(account.post('/stop'));
    const { body } = await other.placeOrder(buy(0.1));
    expect(body).toMatchObject({ rule: RISK, message: expect.stringContaining(`${account.id} could not be read`) });

    await bodyOf(account.post('/start'));
    await eventually(() => bodyOf(agent.close(position)));
    expect(await used()).toBe(0);
    await bodyOf(account.post('/stop'));
    expect(await ruleOf(other.placeOrder(buy(0.1)))).toBe('completed');
  });

  it('does not forget a loss because the history comes back empty once', async () => {
    const { account, agent, used, open } = await agentWith({ max_daily_loss: 250 });
    await open(buy(1));
    await skipTo(Clock.nowMs() + 400_000);
    await moveTo(account, 1.0981);
    await account.inject('history_empty', { count: 5 });
    const entry = buy(1, { sl: 1.0962 });
    expect((await agent.placeOrder(entry)).body).toMatchObject({ rule: LOSS, value: null });
    await account.clearFaults();
    expect(await used(LOSS)).toBe(200);
  });

  it("converts to the budget's currency, and refuses without a rate", async () => {
    const { account, agent, used, open, setBudget } = await agentWith({ max_risk: 1e6, currency: ' jpy' });
    await account.setPrice('USDJPY', 149.99, 150);
    await open(buy(1));
    expect(await used()).toBe(30_000);
    await setBudget({ max_risk: 500, currency: 'EUR' });
    expect(await used()).toBe(181.82);
    await setBudget({ max_risk: 500, currency: 'AUD' });
    expect((await agent.placeOrder(buy(0.01))).body.message).toContain('quotes no exchange rate');
  });

  it("adds none to another's trade, and may take some away", async () => {
    const { account, agent } = await agentWith({ max_risk: 1e6 });
    const { position } = (await bodyOf(account.placeOrder(buy(0.1)))).result;
    const { order } = (await bodyOf(account.placeOrder(limit(0.1)))).result;
    const change = (path: string, terms: object) => ruleOf(agent.patch(path, terms));
    for (const path of [`/positions/${position}`, `/orders/${order}`])
      expect([await change(path, { sl: 1.09 }), await change(path, { sl: 1.0985 })]).toEqual([RISK, 'completed']);
    expect(await change(`/orders/${order}`, { price: 1.0995 })).toBe(RISK);
  });
});

describe('on a netting account', () => {
  it('only its own lots count, from their own price, and an order that only reduces needs no stop or room', async () => {
    const { account, agent, used, open } = await agentWith({ max_daily_loss: 200 }, { margin_mode: 'netting' });
    await moveTo(account, 1.09);
    await account.manual({ action: 'open', symbol: 'EURUSD', type: 'buy', volume: 4 });
    await moveTo(account, 1.1);
    await open(buy(1));
    expect(await used(LOSS)).toBe(200);
    // The broker books this as a gain, since the position's average price is far below.
    await moveTo(account, 1.0991);
    await open({ symbol: 'EURUSD', type: 'sell', volume: 0.5 });
    expect(await used(LOSS)).toBe(50 + 100);
    const [{ ticket }] = await account.positions();
    await bodyOf(account.close(ticket, { volume: 2 }));
    expect(await used(LOSS)).toBe(50 + 100);
    await bodyOf(agent.close(ticket, { volume: 0.5 }));
    expect(await used(LOSS)).toBe(100);
  });

  it("a pending order's wider stop counts for the whole position, and an add takes the position's", async () => {
    const { agent, used, open } = await agentWith({ max_risk: 500 }, { margin_mode: 'netting' });
    await open(buy(1));
    await open(buy(0.5, { sl: undefined }));
    expect(await used()).toBe(300);
    const far = await agent.placeOrder(limit(0.01, { price: 1.097, sl: 1.096 }));
    expect(far.body).toMatchObject({ rule: RISK, value: 616 });
  });
});

describe('the most lost in a day', () => {
  it('counts costs and every stop, and a gain makes up for losses but adds no room', async () => {
    const { account, agent, key, used, open } = await agentWith({ max_daily_loss: 300 }, { commission_per_lot: 10 });
    await open(buy(1));
    expect(await used(LOSS)).toBe(210);
    await moveTo(account, 1.0981);
    await untilOpen(account, 0);
    await moveTo(account, 1.1);
    expect((await agent.placeOrder(buy(0.5))).body).toMatchObject({ rule: LOSS, limit: 300, value: 315 });

    const gain = async (on, lots: number) => {
      const { position } = (await bodyOf(on.as(key).placeOrder(buy(lots)))).result;
      await moveTo(on, 1.12);
      await bodyOf(on.close(position));
      await moveTo(on, 1.1);
    };
    await gain(await stack.paperAccount(), 0.4);
    expect(await used(LOSS)).toBe(210);
    await gain(account, 0.4);
    expect(await used(LOSS)).toBe(0);
    expect(await ruleOf(agent.placeOrder(buy(1.5)))).toBe(LOSS);
  });

  it('counts a loss that a close-by books on the other position', async () => {
    const { account, agent, used, open } = await agentWith({ max_daily_loss: 300 });
    const { position } = await open(buy(1));
    await moveTo(account, 1.0991);
    const hedge = await account.manual({ action: 'open', symbol: 'EURUSD', type: 'sell', volume: 1 });
    await bodyOf(agent.post(`/positions/${hedge.position}/close-by`, { position_by: position }));
    expect(await used(LOSS)).toBe(100);
  });

  it('begins anew at midnight UTC, and a position that is held overnight counts on the day that it ends', async () => {
    const { account, agent, used, open } = await agentWith({ max_daily_loss: 300 }, { swap_long: -10 });
    await open(buy(1));
    await open(buy(0.5, { sl: 1.0991 }));
    await moveTo(account, 1.0991);
    await untilOpen(account, 1);
    expect(await used(LOSS)).toBe(250);

    await skipTo('2051-01-03T23:59:50Z');
    const [{ swap }] = await account.positions();
    expect(swap).toBeLessThan(0);
    expect(await used(LOSS)).toBe(250 - swap);
    await stack.time.sleep(6000);
    expect(await used(LOSS)).toBe(200 - swap);
    await moveTo(account, 1.0981);
    await untilOpen(account, 0);
    expect(await ruleOf(agent.placeOrder(buy(1, { sl: 1.0972 })))).toBe(LOSS);
    await skipDays(1);
    expect(await used(LOSS)).toBe(0);
  });
});

describe('an instruction', () => {
  const outcomes = ({ accounts }) => accounts.map(({ state, reason }) => reason ?? state).toSorted();
  const STOP = { sl: { pips: 20 } };

  it('shares the budget among its accounts and with plain orders, and a test of it names the rule', async () => {
    const { account, agent, trade, used } = await agentWith({ max_risk: 250 });
    const accounts = [account, await stack.paperAccount(), await stack.paperAccount()];
    const given = await trade({ lots: 0.5, ...STOP }, accounts);
    expect(outcomes(given)).toEqual(['done', 'done', 'limit_exceeded']);
    const refused = { state: 'refused', reason: 'limit_exceeded', message: expect.stringContaining(RISK) };
    expect(given.accounts).toContainEqual(expect.objectContaining(refused));
    expect([await used(), await ruleOf(agent.placeOrder(buy(0.5)))]).toEqual([200, RISK]);
    expect((await trade({ lots: 0.5, ...STOP, test: true })).accounts).toMatchObject([refused]);
    expect((await trade({ lots: 0.01 })).accounts).toMatchObject([{ ...refused, cure: { path: '/settings/keys' } }]);
  });

  it.each([RISK, LOSS])('shares %s among the accounts of a test, as the real call does', async (rule) => {
    const { account, trade } = await agentWith({ [rule.slice('budget.'.length)]: 350 });
    const accounts = [account, await stack.paperAccount(), await stack.paperAccount()];
    const words = { lots: 0.5, ...STOP };
    await trade(words);
    const tested = await trade({ ...words, test: true }, accounts);
    const refused = { state: 'refused', reason: 'limit_exceeded', message: expect.stringContaining('400 USD') };
    expect(tested).toMatchObject({ state: 'partial', accounts: [DONE, DONE, refused] });
    expect((await bodyOf(person.get(`/v1/instructions/${tested.instruction}`))).state).toBe('partial');
    expect(outcomes(await trade(words, accounts))).toEqual(outcomes(tested));
  });

  it('asks a person to approve only the accounts that the budget has room for', async () => {
    const { account, trade } = await agentWith({ max_risk: 150, approval_above_lots: 0 });
    const given = await trade({ lots: 0.5, ...STOP }, [account, await stack.paperAccount()]);
    expect(outcomes(given)).toEqual(['awaiting_approval', 'limit_exceeded']);
    const approved = await bodyOf(person.post(`/v1/instructions/${given.instruction}/approve`));
    expect(approved.accounts).toMatchObject([DONE, { reason: 'limit_exceeded' }]);
  });

  it('holds when calls on several accounts, triggers and plain orders all come at once', async () => {
    const { account, agent, key, trade, used } = await agentWith({ max_risk: 450 });
    const accounts = [account, ...(await Promise.all([1, 2, 3].map(() => stack.paperAccount())))];
    const words = { lots: 0.5, ...STOP };
    const when = { symbol: 'EURUSD', above: 1.1001 };
    for (const each of accounts)
      await bodyOf(each.as(key).post('/triggers', { when, then: { action: 'open', side: 'buy', ...words } }));
    await Promise.all([
      ...accounts.map((each) => moveTo(each, 1.1001)),
      trade(words, accounts),
      trade(words, accounts),
      agent.placeOrder(buy(0.5)),
    ]);
    for (const each of accounts) await untilFired(each);
    const held = await Promise.all(accounts.map((each) => each.positions()));
    expect(held.flat()).toHaveLength(4);
    expect(await used()).toBeLessThanOrEqual(450);
  });

  it("counts a trigger's entry, and refuses the next for which that leaves no room", async () => {
    const { account, agent, used } = await agentWith({ max_risk: 300 });
    const then = { action: 'open', side: 'buy', lots: 1, ...STOP };
    for (const above of [1.101, 1.102]) {
      await bodyOf(agent.post('/triggers', { when: { symbol: 'EURUSD', above }, then }));
      await moveTo(account, above);
      await untilFired(account);
    }
    const { items } = await bodyOf(account.get('/triggers'));
    expect(items.map(({ outcome }) => outcome.reason ?? outcome.state).toSorted()).toEqual(['done', 'limit_exceeded']);
    expect([await used(), await account.sends()]).toEqual([200, 1]);
  });

  it("holds up nobody else's exit or entry while it waits for another account's terminal", async () => {
    const { account: stuck, key, trade, open } = await agentWith({ max_risk: 1000 });
    const { account, run } = await hookedAccount(stack);
    await account.setPrice('GBPUSD', 1.25, 1.2501);
    await run(BUY);
    const agent = account.as(key);
    const { order } = (await bodyOf(agent.placeOrder(limit(0.1)))).result;
    await open(buy(1));
    await stuck.inject('frozen', { ms: 12_000 });

    const given = trade({ lots: 0.1, ...STOP }, [account]);
    await stack.time.sleep(300);
    for (const act of [
      async () => expect(await run(CLOSE)).toMatchObject(DONE),
      async () => expect(await run({ ...BUY, symbol: 'GBPUSD' })).toMatchObject(DONE),
      () => bodyOf(agent.patch(`/orders/${order}`, { sl: 1.098 })),
    ]) {
      const fromMs = Clock.nowMs();
      await stack.time.during(act());
      expect(Clock.nowMs() - fromMs).toBeLessThan(1500);
    }
    const { instruction } = await stack.time.during(given);
    const refused = { state: 'refused', message: expect.stringContaining(`${stuck.id} could not be read`) };
    await eventually(async () =>
      expect((await bodyOf(person.get(`/v1/instructions/${instruction}`))).accounts).toMatchObject([refused]),
    );
  });

  it("goes out once when another account's terminal answers late", async () => {
    const { account: slow, trade, open } = await agentWith({ max_risk: 1000 });
    const account = await stack.paperAccount();
    await open(buy(1));
    await slow.inject('frozen', { ms: 2000 });
    expect(outcomes(await stack.time.during(trade({ lots: 0.1, ...STOP }, [account])))).toEqual(['done']);
    expect(await account.sends()).toBe(1);
  });

  it('keeps to the lots of an order when it is sized by risk, and takes one entry however often it is tried', async () => {
    const { account, trade, used } = await agentWith({ max_lots_per_order: 0.5, max_entries_per_day: 5 });
    const tooLarge = await trade({ risk: { amount: 102 }, ...STOP });
    expect(tooLarge.accounts).toMatchObject([{ state: 'refused', message: expect.stringContaining('max_lots_per') }]);
    await account.inject('requote');
    expect(outcomes(await trade({ risk: { amount: 100 }, ...STOP }))).toEqual(['done']);
    expect([await account.sends(), await used('budget.max_entries_per_day')]).toEqual([2, 1]);
  });

  it('is held to the budget as it is when the entry is made', async () => {
    const { account, trade, setBudget } = await agentWith({});
    await account.inject('link_down');
    const given = trade({ lots: 1, ...STOP });
    await stack.time.sleep(500);
    await setBudget({ approval_above_lots: 0.5 });
    await account.clearFaults();
    const refused = { state: 'refused', message: expect.stringContaining('budget.approval_above_lots') };
    expect((await stack.time.during(given)).accounts).toMatchObject([refused]);
    expect(await account.sends()).toBe(0);
  });

  it('leaves the room for unapproved lots free once a person has approved it', async () => {
    const { account, agent, trade } = await agentWith({ approval_above_lots: 0.5 });
    const { instruction } = await trade({ lots: 1 });
    await bodyOf(person.post(`/v1/instructions/${instruction}/approve`));
    await untilOpen(account, 1);
    expect(await ruleOf(agent.placeOrder(buy(0.5)))).toBe('completed');
  });

  it('keeps its stop where the budget judged it when the fill is better than the quote', async () => {
    const { account, trade, used } = await agentWith({ max_risk: 200, max_entries_per_day: 5 });
    await account.inject('slow', { ms: 500 });
    const given = trade({ lots: 1, ...STOP });
    await stack.time.sleep(200);
    await moveTo(account, 1.0995);
    expect(outcomes(await stack.time.during(given))).toEqual(['done']);
    expect([await used(), await used('budget.max_entries_per_day')]).toEqual([150, 1]);
  });

  it('gets its stop after the fill from a broker that takes none on an order', async () => {
    const { account, trade, used } = await agentWith({ max_risk: 200 });
    await account.inject('no_stops_on_entry');
    expect(outcomes(await trade({ lots: 1, ...STOP }))).toEqual(['done']);
    await eventually(async () => expect(await account.positions()).toMatchObject([{ sl: 1.0981 }]));
    expect(await used()).toBe(200);
  });
});

it('holds the room for an order that waits for a person, and prices it again when they approve', async () => {
  const { account, agent, used } = await agentWith({ max_risk: 250, approval_above_lots: 0 });
  const { request } = await bodyOf(agent.placeOrder(buy(1)));
  expect([await used(), await ruleOf(agent.placeOrder(buy(0.5)))]).toEqual([200, RISK]);
  await moveTo(account, 1.101);
  const { body } = await person.post(`/v1/accounts/${account.id}/requests/${request}/approve`);
  expect(body).toMatchObject({ state: 'not_sent', rule: RISK, value: 300, cure: { path: '/settings/keys' } });
  expect([await used(), await account.sends()]).toEqual([0, 0]);
});

it('is given by the command, and told in the audit log', async () => {
  const flags = ['--max-risk', '1500', '--max-daily-loss', '2000.5', '--currency', 'eur'];
  const { json } = await stack.cli('keys', 'create', '--name', 'Flags', '--scopes', 'trade', ...flags, '--json');
  expect(json.budget).toEqual({ max_risk: 1500, max_daily_loss: 2000.5, currency: 'EUR' });
  const entries = JSON.stringify(await bodyOf(person.get('/v1/audit?limit=5')));
  for (const words of ['at most 1,500 EUR at risk', 'at most 2,000.5 EUR lost in a day'])
    expect(entries).toContain(words);
});

it('needs a currency for an amount, and stores none without one', async () => {
  const refused = await person.post('/v1/keys', { name: 'A', scopes: ['trade'], budget: { max_risk: 5 } });
  expect([refused.status, refused.body.message]).toEqual([422, expect.stringContaining('budget.currency')]);
  expect((await keyOf(person, { budget: { currency: 'USD' } })).budget).toBeNull();
});

it.each(KINDS)('never loses more than its budget on a %s account, whatever it asks for', async (margin_mode) => {
  const MOST = 300;
  /** Prices and levels lie on one grid and the price moves a step at a time, so nothing slips past a level. */
  const at = (steps: number, isAsk: boolean) => Number((1.1 + steps * 0.001 + (isAsk ? 0.0001 : 0)).toFixed(4));
  const call = fc.record({
    kind: fc.constantFrom('market', 'market', 'limit', 'stop', 'levels', 'levels', 'modify', 'close'),
    side: fc.constantFrom('buy', 'buy', 'buy', 'sell'),
    volume: fc.constantFrom(0.1, 0.2, 0.5),
    stop: fc.constantFrom(1, 2, 2, 4, 8),
    which: fc.nat(3),
  });
  const step = fc.record({
    fault: fc.constantFrom(undefined, undefined, 'lag_positions', 'lag_deals', 'lag_all', 'partial_fill'),
    calls: fc.array(call, { minLength: 1, maxLength: 4 }),
    move: fc.constantFrom(0, 1, -1, -1),
  });
  const make = (agent, { kind, side, volume, stop, which }, { now, positions, orders }) => {
    const stopFrom = (from: number, type: string) =>
      type.startsWith('buy') ? at(from - stop, false) : at(from + stop, true);
    const [position, order] = [positions, orders].map((listed) => listed[which % listed.length]);
    if (kind === 'levels')
      return position && agent.patch(`/positions/${position.ticket}`, { sl: stopFrom(now, position.type) });
    if (kind === 'modify') return order && agent.patch(`/orders/${order.ticket}`, { sl: stopFrom(now, order.type) });
    if (kind === 'close') return position && agent.close(position.ticket, { percent: 50 });
    if (kind === 'market') return agent.placeOrder({ symbol: 'EURUSD', type: side, volume, sl: stopFrom(now, side) });
    const from = now + ((side === 'buy') === (kind === 'stop') ? 1 : -1);
    return agent.placeOrder({
      symbol: 'EURUSD',
      type: `${side}_${kind}`,
      volume,
      price: at(from, side === 'buy'),
      sl: stopFrom(from, side),
    });
  };

  const seen = new Set<string>();
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 10 }), async (steps) => {
    const { account, agent } = await agentWith({ max_daily_loss: MOST }, { margin_mode, balance: 100_000 });
    let now = 0;
    for (const { fault, calls, move } of steps) {
      if (fault) await account.inject(fault, { ms: 400 });
      const [positions, orders] = await Promise.all([account.positions(), account.orders()]);
      const made = calls.map((asked) => make(agent, asked, { now, positions, orders })).filter(Boolean);
      for (const rule of await Promise.all(made.map(async (answer) => ruleOf(await answer)))) seen.add(rule);
      await moveTo(account, at((now += move), false));
    }
    // Through every order and every stop, down and up again.
    for (const move of [...Array(11).fill(-1), ...Array(24).fill(1)]) {
      await moveTo(account, at((now += move), false));
      expect((await bodyOf(account.get(''))).equity).toBeGreaterThanOrEqual(100_000 - MOST);
    }
  });
  await fc.assert(property, {
    seed: Number(process.env.TEST_SEED ?? 9),
    numRuns: Number(process.env.TEST_RUNS ?? 2),
    endOnFailure: true,
  });
  expect([...seen]).toEqual(expect.arrayContaining(['completed', LOSS]));
});

it('counts what was opened before there was a budget, among more old orders than are read at once', async () => {
  const { agent, used, open, setBudget } = await agentWith({});
  const { request, result } = await bodyOf(agent.placeOrder(limit(0.1)));
  await bodyOf(agent.delete(`/orders/${result.order}`));
  const [cancelled] = await stack.sql('SELECT * FROM trade_requests WHERE id = ?', [request]);
  const copies = Array.from({ length: 5000 }, (_, nth) =>
    Object.values({ ...cancelled, id: request.slice(0, -4) + String(nth).padStart(4, '0') }),
  );
  await stack.sql('INSERT IGNORE INTO trade_requests VALUES ?', [copies]);
  await open(buy(1));
  await setBudget({ max_risk: 500, currency: 'USD' });
  expect(await used()).toBe(200);
  await stack.sql('DELETE FROM trade_requests WHERE order_ticket = ? AND account_id = ?', [
    cancelled.order_ticket,
    agent.id,
  ]);
});

it('still counts what has outlasted the retention of requests and instructions', async () => {
  const { account, agent, key, trade, used, open } = await agentWith({ max_risk: 500 });
  const netting = await stack.paperAccount({ margin_mode: 'netting' });
  await open(buy(0.5));
  await open(limit(0.5));
  await netting.manual({ action: 'open', symbol: 'EURUSD', type: 'buy', volume: 1 });
  const { instruction } = await trade({ lots: 0.5, sl: { pips: 20 } }, [account, netting]);
  const { request, result } = await bodyOf(agent.placeOrder(buy(0.1)));
  await bodyOf(agent.close(result.position));
  expect(await used()).toBe(400);
  await skipDays(63);
  const gone = () => Promise.all([account.get(`/requests/${request}`), person.get(`/v1/instructions/${instruction}`)]);
  await eventually(async () => expect(await gone()).toMatchObject([{ status: 404 }, { status: 404 }]), {
    timeoutMs: 1_200_000,
    intervalMs: 20_000,
  });
  expect([await used(), await ruleOf(netting.as(key).placeOrder(buy(0.51)))]).toEqual([400, RISK]);
});
