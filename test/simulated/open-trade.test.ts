/** A whole trade in one call: on each account by itself, once for each key, and within budgets and approval. */
import { describe, expect, it } from 'vitest';
import { createHook } from '../hooks/hook-client.mjs';
import { keyOf, seedPerson } from '../support/people.mjs';
import { Clock, apiClient, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({ at: '2051-01-03T10:00:00Z', env: { SETTLING_TIME_MS: 2000 } });

const BUY = { symbol: 'EURUSD', side: 'buy', lots: 0.1 };
const RISKING = { symbol: 'EURUSD', side: 'buy', risk: { percent: 1 }, sl: { pips: 20 } };

function open(accounts, words, { bearer = stack.key, key = undefined, url = stack.url } = {}) {
  const body = { accounts: [accounts].flat().map((account) => account.id ?? account), ...words };
  const request = apiClient(url, bearer).post('/v1/trades', body);
  return key ? request.set('Idempotency-Key', key) : request;
}
const read = ({ instruction }) => bodyOf(stack.api.get(`/v1/instructions/${instruction}`));
const ended = (given) =>
  eventually(async () => {
    const view = await read(given);
    expect(view.finished_at).not.toBeNull();
    return view;
  });
const paper = (settings = {}) => stack.paperAccount({ balance: 10_000, ...settings });
const sendsOf = (...accounts) => Promise.all(accounts.map((account) => account.sends()));
const keyWith = async (fields) => keyOf(await seedPerson(stack), fields);

describe('a trade', () => {
  it('is sized and mapped on each account by itself, and says what each loses at its stop', async () => {
    const small = await paper({ name: 'Small' });
    const large = await paper({ name: 'Large', balance: 50_000, symbol_suffix: 'm', commission_per_lot: 50 });
    const words = { ...RISKING, tp: [{ r: 1, part: 50 }], trailing: { distance: 30 }, note: 'Broke\n out' };
    const { status, body } = await open([' small', large], words);

    expect([status, body]).toMatchObject([200, { state: 'done', note: 'Broke out', source: 'rest' }]);
    const plan = { ladder: [{ price: 1.1021, part: 50 }], trailing: { distance: 30 } };
    const levels = { price: 1.1001, sl: 1.0981, tp: null, currency: 'USD', plan };
    expect(body.accounts).toMatchObject([
      { name: 'Small', state: 'done', trade: { ...levels, symbol: 'EURUSD', lots: 0.5, loss_at_stop: 100 } },
      { name: 'Large', state: 'done', trade: { ...levels, symbol: 'EURUSDm', lots: 2, loss_at_stop: 500 } },
    ]);
    expect(await small.positions()).toMatchObject([{ ticket: body.accounts[0].trade.position, sl: 1.0981 }]);

    await small.setPrice('EURUSD', 1.1021, 1.1022);
    await eventually(async () => expect(await small.positions()).toMatchObject([{ volume: 0.25 }]));
    const [request] = body.accounts[0].requests;
    expect(await bodyOf(small.get(`/requests/${request}/instruction`))).toEqual({ instruction: body.instruction });
    const { items } = await bodyOf(stack.api.get('/v1/audit?limit=20'));
    expect(items).toContainEqual(expect.objectContaining({ action: 'trade.place', subject: large.id }));
  });

  it('gives no loss without a stop, and may be more than the ten lots of a hook', async () => {
    const { accounts } = await bodyOf(open(await paper({ balance: 1e6 }), { ...BUY, lots: 25 }));
    expect(accounts[0].trade).toMatchObject({ lots: 25, sl: null, loss_at_stop: null, plan: null });
  });

  it('counts the loss from the lots and the price that filled', async () => {
    const account = await paper();
    await account.inject('partial_fill');
    const partly = await open(account, { ...BUY, lots: 1, sl: { price: 1.0981 } });
    expect([partly.status, partly.body.accounts[0]]).toMatchObject([
      207,
      { state: 'partial', reason: 'partial_fill', trade: { lots: 0.5, loss_at_stop: 100 } },
    ]);

    await account.inject('slow', { ms: 500 });
    const slipping = open(account, { ...BUY, lots: 1, sl: { price: 1.0981 } }).then(({ body }) => body);
    await stack.time.sleep(200);
    await account.setPrice('EURUSD', 1.1002, 1.1003);
    const [{ trade }] = (await ended(await slipping)).accounts;
    expect(trade).toMatchObject({ price: 1.1003, sl: 1.0981, loss_at_stop: 220 });
  });

  it("shows the stop that the account's limits give it, in a test too", async () => {
    const account = await paper();
    await bodyOf(account.put('/limits', { default_stop: { amount: 50 } }));
    for (const test of [true, false]) {
      const { accounts } = await bodyOf(open(account, { ...BUY, test }));
      expect(accounts[0].trade).toMatchObject({ sl: 1.0951, loss_at_stop: 50 });
    }
  });

  it('places a pending order', async () => {
    const account = await paper();
    const { accounts } = await bodyOf(open(account, { ...RISKING, entry: { type: 'limit', price: 1.09 } }));
    const [{ ticket }] = await account.orders();
    const expected = { type: 'buy_limit', price: 1.09, sl: 1.088, order: ticket, position: null, loss_at_stop: 100 };
    expect(accounts[0].trade).toMatchObject(expected);
  });

  it('answers 207 when only some accounts trade, and 422 when none does', async () => {
    const [free, limited, killed] = [await paper(), await paper(), await paper()];
    await bodyOf(limited.put('/limits', { max_lots_per_order: 0.05 }));
    await bodyOf(killed.post('/kill-switch'));
    const refusals = [
      { state: 'refused', reason: 'limit_exceeded', trade: null, cure: { tool: 'get_risk_status' } },
      { state: 'refused', reason: 'kill_switch_engaged', trade: null },
    ];
    expect(await open([free, limited, killed], BUY)).toMatchObject({
      status: 207,
      body: { state: 'partial', accounts: [{ state: 'done' }, ...refusals] },
    });
    expect(await open([limited, killed], BUY)).toMatchObject({
      status: 422,
      body: { state: 'not_done', error: 'not_done', accounts: refusals },
    });
    expect(await sendsOf(free, limited, killed)).toEqual([1, 0, 0]);
  });

  it('answers 202 while an account is away, which delays no other, and can be followed', async () => {
    const [here, away] = [await paper(), await paper()];
    await away.inject('link_down');
    const { status, body } = await open([away, here], BUY);
    expect([status, body]).toMatchObject([202, { state: 'running', accounts: [{ trade: null }, { state: 'done' }] }]);
    await away.clearFaults();
    expect(await ended(body)).toMatchObject({ state: 'done' });
  });

  it('tells of a failure in a notice only if the caller had stopped waiting for it', async () => {
    const [killed, away] = [await paper(), await paper()];
    await bodyOf(killed.post('/kill-switch'));
    await away.inject('link_down');
    const { body } = await open([killed, away], BUY);
    expect(await ended(body)).toMatchObject({ state: 'not_done' });
    const told = async ({ id }) =>
      (await bodyOf(stack.api.get('/v1/notices'))).items.filter(
        ({ kind, account }) => kind === 'delivery_failed' && account === id,
      );
    await eventually(async () =>
      expect(await told(away)).toMatchObject([
        { title: 'Instruction not carried out', facts: { instruction: body.instruction } },
      ]),
    );
    expect(await told(killed)).toEqual([]);
  });

  it('says that an entry is done which was presumed lost and filled after all', async () => {
    const account = await paper();
    await account.inject('late_fill', { ms: 12_000 });
    const { body } = await open(account, BUY);
    expect(await ended(body)).toMatchObject({ state: 'not_done', accounts: [{ reason: 'not_executed', trade: null }] });
    const filled = { state: 'done', accounts: [{ trade: { lots: 0.1, price: 1.1001 } }] };
    await eventually(async () => expect(await read(body)).toMatchObject(filled), {
      timeoutMs: 120_000,
      intervalMs: 2000,
    });
  });

  it('is called off if its key is revoked while it waits', async () => {
    const [account, owner] = [await paper(), await seedPerson(stack)];
    const agent = await keyOf(owner);
    await account.inject('link_down');
    const { body } = await open(account, BUY, { bearer: agent.key });
    await bodyOf(owner.delete(`/v1/keys/${agent.id}`));
    await account.clearFaults();
    expect((await ended(body)).accounts[0].message).toMatch(/the key lost the right/);
    expect(await account.sends()).toBe(0);
  });

  it('shows the same figures in a test, which sends nothing and uses up no key', async () => {
    const account = await paper();
    const tested = await bodyOf(open(account, { ...RISKING, test: true }, { key: 'k' }));
    expect([tested, await account.sends()]).toMatchObject([{ test: true, state: 'done' }, 0]);
    const real = await bodyOf(open(account, RISKING, { key: 'k' }));
    expect(real.replayed).toBeUndefined();
    expect({ ...real.accounts[0].trade, order: null, position: null }).toEqual(tested.accounts[0].trade);
  });
});

describe('bad input', async () => {
  const [account, other] = [await paper({ name: 'Careful' }), await paper()];
  const foreign = await (await stack.newWorkspace()).paperAccount();

  it.each([
    ['an unknown account', [account, 'Nowhere'], BUY, 404, /accounts\.1/],
    ["another workspace's account", [account, foreign], BUY, 404, /accounts\.1/],
    ['an account twice', [account, 'careful'], BUY, 422, /accounts\.1 names an account a second time/],
    ['too many accounts', Array(51).fill(account), BUY, 422, /accounts must have at most 50/],
    ['no account among several', [], { ...BUY, accounts: undefined }, 422, /accounts is required.*"Small"/],
    ['a risk without a stop', account, { ...RISKING, sl: undefined }, 422, /^sl is required/],
    ['a time that has passed', account, { ...BUY, close_at: '2020-01-01T00:00:00Z' }, 422, /^close_at has passed/],
    ['a long note', account, { ...BUY, note: 'x'.repeat(501) }, 422, /^note must have at most 500/],
  ])('is refused whole: %s', async (_, accounts, words, status, message) => {
    expect(await open(accounts, words)).toMatchObject({ status, body: { message: expect.stringMatching(message) } });
    expect(await account.sends()).toBe(0);
  });

  it.each([
    [{ max_lots_per_order: 0.05 }, 'budget.max_lots_per_order'],
    [{ max_entries_per_day: 1 }, 'budget.max_entries_per_day'],
  ])('is refused whole over the budget %o', async (budget, rule) => {
    const answer = await open([account, other], BUY, { bearer: (await keyWith({ budget })).key });
    expect(answer).toMatchObject({ status: 422, body: { error: 'limit_exceeded', rule } });
    expect(await sendsOf(account, other)).toEqual([0, 0]);
  });

  it('needs no accounts from a key that has one, and hides from it what is on others', async () => {
    const own = await paper();
    const { key: bearer } = await keyWith({ accounts: [own.id] });
    expect((await open([own, other], BUY, { bearer })).status).toBe(404);
    const given = await bodyOf(open([], { ...BUY, accounts: undefined }, { bearer }));
    expect(given.accounts).toMatchObject([{ account: own.id, state: 'done' }]);

    const wider = await bodyOf(open([own, other], { ...BUY, test: true }));
    const statusOf = async ({ instruction }) =>
      (await apiClient(stack.url, bearer).get(`/v1/instructions/${instruction}`)).status;
    expect([await statusOf(given), await statusOf(wider)]).toEqual([200, 404]);
  });
});

describe('an idempotency key', () => {
  it('trades once, however many calls carry it to two nodes at once, and whoever makes them', async () => {
    const [first, second] = [await paper(), await paper()];
    const other = await stack.addGateway('api');
    const answers = await Promise.all(
      [stack.url, other.url].flatMap((url) => [
        bodyOf(open([first, second], BUY, { key: 'k', url })),
        bodyOf(open([second, first], BUY, { key: 'k', url })),
      ]),
    );
    await other.stop();
    const { key: bearer } = await keyWith({});
    answers.push(await bodyOf(open([first, second], { ...BUY, note: 'Again' }, { key: 'k', bearer })));

    expect(new Set(answers.map(({ instruction }) => instruction)).size).toBe(1);
    expect(answers.filter(({ replayed }) => !replayed)).toHaveLength(1);
    expect(await sendsOf(first, second)).toEqual([1, 1]);
  });

  it('is refused for other words or other accounts, and is free on an account that has not seen it', async () => {
    const [first, second] = [await paper(), await paper()];
    await bodyOf(open(first, BUY, { key: 'k' }));
    const reused = { status: 409, body: { error: 'key_reused' } };
    expect(await open(first, { ...BUY, lots: 0.2 }, { key: 'k' })).toMatchObject(reused);
    expect(await open([second, first], BUY, { key: 'k' })).toMatchObject(reused);
    expect(await sendsOf(first, second)).toEqual([1, 0]);
    expect((await open(second, BUY, { key: 'k' })).status).toBe(200);
  });

  it('gets its first answer after its closing time has passed', async () => {
    const account = await paper();
    const words = { ...BUY, close_at: new Date(Clock.nowMs() + 5000).toISOString() };
    await bodyOf(open(account, words, { key: 'k' }));
    await stack.time.sleep(6000);
    expect(await bodyOf(open(account, words, { key: 'k' }))).toMatchObject({ replayed: true, state: 'done' });
  });

  it('is not needed for two equal trades to be two', async () => {
    const account = await paper();
    await Promise.all([bodyOf(open(account, BUY)), bodyOf(open(account, BUY))]);
    expect(await account.positions()).toHaveLength(2);
  });
});

describe('on a netting account', () => {
  it('adds to and reduces what another key or a hand opened, and keeps the tighter stop', async () => {
    const account = await paper({ margin_mode: 'netting' });
    const { key: bearer } = await keyWith({});
    await account.manual({ action: 'open', symbol: 'EURUSD', type: 'buy', volume: 0.2 });
    await bodyOf(open(account, { ...BUY, sl: { price: 1.098 } }));
    const added = await bodyOf(open(account, { ...BUY, sl: { price: 1.09 } }, { bearer }));
    expect(added.accounts[0].trade).toMatchObject({ lots: 0.1, sl: 1.098, loss_at_stop: 21 });
    expect(await account.positions()).toMatchObject([{ type: 'buy', volume: 0.4, sl: 1.098 }]);

    const reducing = { ...BUY, side: 'sell', lots: 0.3, sl: { pips: 20 }, tp: { pips: 50 } };
    const reduced = await bodyOf(open(account, reducing, { bearer }));
    expect(reduced).toMatchObject({
      state: 'done',
      accounts: [{ trade: { closes_lots: 0.3, sl: null, loss_at_stop: null } }],
    });
    expect(await account.positions()).toMatchObject([{ type: 'buy', volume: 0.1, sl: 1.098, tp: 0 }]);
    expect((await bodyOf(open(account, BUY))).state).toBe('done');
  });

  it('gives the position of two keys one plan, in which the later rules win', async () => {
    const account = await paper({ margin_mode: 'netting' });
    const { key: bearer } = await keyWith({});
    await bodyOf(
      open(account, { ...BUY, lots: 1, tag: 'swing', tp: [{ pips: 20, part: 50 }], trailing: { distance: 30 } }),
    );
    await bodyOf(open(account, { ...BUY, lots: 0.4, tp: [{ pips: 40, part: 50 }] }, { bearer }));
    await account.setPrice('EURUSD', 1.1021, 1.1022);
    await eventually(async () => expect(await account.positions()).toMatchObject([{ volume: 1.4, sl: 1.0991 }]));
    await account.setPrice('EURUSD', 1.1041, 1.1042);
    await eventually(async () => expect(await account.positions()).toMatchObject([{ volume: 0.7, sl: 1.1011 }]));

    expect((await open(account, { ...BUY, tag: 'other' })).body.message).toMatch(/leave out the tag/);
    const budgeted = { bearer: (await keyWith({ budget: { max_lots_per_order: 1 } })).key };
    expect((await open(account, { ...BUY, trailing: { distance: 500 } }, budgeted)).body.message).toMatch(/loosen/);
    expect((await open(account, { ...BUY, trailing: { distance: 25 } }, budgeted)).body.state).toBe('done');
  });

  it("does not merge with a hook's position", async () => {
    const account = await paper({ margin_mode: 'netting' });
    const hook = await createHook(stack, { targets: [{ account }] });
    await bodyOf(hook.fire({ action: 'open', ...BUY }));
    await eventually(async () => expect(await account.positions()).toHaveLength(1));
    const { body } = await open(account, BUY);
    expect(body.accounts).toMatchObject([{ reason: 'symbol_shared', message: expect.stringContaining(hook.id) }]);
  });
});

describe('approval', () => {
  async function asking(words = RISKING) {
    const owner = await seedPerson(stack);
    const agent = await keyOf(owner, { budget: { approval_above_lots: 1 } });
    const accounts = [await paper(), await paper({ balance: 50_000 })];
    const ask = (changes = {}) => open(accounts, { ...words, ...changes }, { bearer: agent.key, key: 'k' });
    const answer = ({ instruction }, verdict) => bodyOf(owner.post(`/v1/instructions/${instruction}/${verdict}`));
    return { owner, agent, accounts, ask, answer };
  }

  it('is asked once for all accounts, and caps each at the lots that were shown', async () => {
    const { accounts, ask, answer, owner, agent } = await asking({ ...RISKING, sl: { price: 1.0981 } });
    expect(await bodyOf(ask({ test: true }))).toMatchObject({ needs_approval: true });
    const { status, body } = await ask({ note: 'Trend' });
    const { instruction, approval_url } = body;
    expect([status, body]).toMatchObject([202, { state: 'awaiting_approval', note: 'Trend' }]);
    expect(body.accounts.map(({ trade }) => [trade.lots, trade.loss_at_stop])).toEqual([
      [0.5, 100],
      [2.5, 500],
    ]);
    expect(await bodyOf(ask())).toMatchObject({ replayed: true, approval_url });
    expect(await bodyOf(owner.get('/v1/approvals'))).toMatchObject([{ instruction, approval_url }]);
    expect((await bodyOf(owner.get(`/v1/workspaces/${stack.workspace}/attention`))).items).toContainEqual(
      expect.objectContaining({ id: instruction, cure: expect.objectContaining({ path: `/approve/${instruction}` }) }),
    );
    const told = await stack.sql("SELECT message FROM notices WHERE kind = 'approval_wanted'");
    expect(told).toEqual([
      { message: `A trade to buy EURUSD, 3 lots in all on 2 accounts, waits for approval: ${approval_url}` },
    ]);
    expect((await apiClient(stack.url, agent.key).post(`/v1/instructions/${instruction}/approve`)).status).toBe(403);

    await stack.time.skipTo(Clock.nowMs() + 60_000);
    expect(await sendsOf(...accounts)).toEqual([0, 0]);
    // Nearer to the stop the same risk would be more lots, and further from it fewer.
    await accounts[0].setPrice('EURUSD', 1.102, 1.1021);
    await accounts[1].setPrice('EURUSD', 1.099, 1.0991);
    const [approved] = await Promise.all([answer(body, 'approve'), answer(body, 'approve')]);
    expect(approved.accounts.map(({ state, trade }) => [state, trade.lots])).toEqual([
      ['done', 0.25],
      ['done', 2.5],
    ]);
    expect(await answer(body, 'decline')).toMatchObject({ state: 'done' });
    expect(await sendsOf(...accounts)).toEqual([1, 1]);
  });

  it.each([
    ['declined', ({ answer }, body) => answer(body, 'decline')],
    ['not_approved', () => stack.time.skipTo(Clock.nowMs() + 301_000)],
    ['credential_revoked', ({ owner, agent }) => bodyOf(owner.delete(`/v1/keys/${agent.id}`))],
    [
      'kill_switch_engaged',
      async ({ accounts: [account] }) => {
        await bodyOf(account.post('/kill-switch'));
        await bodyOf(account.delete('/kill-switch'));
      },
    ],
  ])('ends for good as %s', async (reason, end) => {
    const setting = await asking();
    const body = await bodyOf(setting.ask());
    await end(setting, body);
    const withdrawn = { state: 'not_done', accounts: [{ reason }, { reason }] };
    expect([await ended(body), await setting.answer(body, 'approve')]).toMatchObject([withdrawn, withdrawn]);
    expect(await sendsOf(...setting.accounts)).toEqual([0, 0]);
  });

  it('does not open on an account for which no lots were shown', async () => {
    const { accounts, ask, answer } = await asking();
    await bodyOf(accounts[0].put('/limits', { max_lots_per_order: 0.1 }));
    const body = await bodyOf(ask());
    await bodyOf((await seedPerson(stack)).put(`/v1/accounts/${accounts[0].id}/limits`, {}));
    expect((await answer(body, 'approve')).accounts).toMatchObject([{ reason: 'limit_exceeded' }, { state: 'done' }]);
    expect(await sendsOf(...accounts)).toEqual([0, 1]);
  });

  it('is not got round by small calls, one after another or all at once', async () => {
    const { accounts, agent } = await asking();
    const small = (account) => open(account, { ...BUY, lots: 0.4 }, { bearer: agent.key });
    const states = [];
    for (let call = 0; call < 3; call++) states.push((await small(accounts[0])).body.state);
    expect(states).toEqual(['done', 'done', 'awaiting_approval']);

    await Promise.all(Array.from({ length: 6 }, () => small(accounts[1])));
    expect(await accounts[1].positions()).toHaveLength(2);
  });
});

it('deletes an old instruction, which frees its key and leaves its note with the trade', async () => {
  const account = await paper();
  const given = await bodyOf(open(account, { ...RISKING, note: 'Keep me' }, { key: 'old' }));
  // Before the trade can have been recorded.
  await bodyOf(account.post('/stop'));
  await stack.time.skipTo(Clock.nowMs() + 8 * 86_400_000);
  await eventually(async () => expect((await stack.api.get(`/v1/instructions/${given.instruction}`)).status).toBe(404));

  await bodyOf(account.post('/start'));
  expect((await bodyOf(stack.api.get(`/v1/trades?account=${account.id}`))).items).toMatchObject([
    { position: given.accounts[0].trade.order, source: { kind: 'rest' }, note: 'Keep me', first_stop: 1.0981 },
  ]);
  for (const table of ['deliveries', 'instruction_keys'])
    expect(await stack.sql(`SELECT 1 FROM ${table} WHERE account_id = ?`, [account.id])).toEqual([]);
});
