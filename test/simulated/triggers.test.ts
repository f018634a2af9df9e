import { describe, expect, it } from 'vitest';
import { BUY, BUY_LIMIT } from '../api/samples.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { Clock, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({ workers: 2, databaseProxy: true, env: { RATE_LIMIT_PER_MINUTE: 1e6 } });
const owner = await seedPerson(stack);

const NOTIFY = { action: 'notify' };
const OPEN = { action: 'open', side: 'buy', lots: 0.1 };
const CLOSE_ALL = { action: 'close_all' };
const above = (price: number) => ({ symbol: 'EURUSD', above: price });
const below = (price: number) => ({ symbol: 'EURUSD', below: price });
const isoIn = (seconds: number) => new Date(Clock.nowMs() + seconds * 1000).toISOString();

const post = (account, when, then, rest = {}) => account.post('/triggers', { when, then, ...rest });
const create = async (...args) => (await bodyOf(post(...args))).id;
const list = async (account, query = '') => (await bodyOf(account.get(`/triggers${query}`))).items;
const read = async (account, id) => (await list(account)).find((trigger) => trigger.id === id);
const until = (account, id, shape) =>
  eventually(async () => {
    const trigger = await read(account, id);
    expect(trigger).toMatchObject(shape);
    return trigger;
  });
const setBid = (account, bid: number) => account.setPrice('EURUSD', bid, Number((bid + 0.0001).toFixed(5)));
const byHand = (account, more = {}) => account.manual({ action: 'open', ...BUY, ...more });
const noticesOf = (account) =>
  stack.sql("SELECT kind, message FROM notices WHERE account_id = ? AND kind LIKE 'trigger%' ORDER BY id", [
    account.id,
  ]);
const untilNotices = (account, shape) => eventually(async () => expect(await noticesOf(account)).toMatchObject(shape));
const attention = async (account) =>
  (await bodyOf(owner.get(`/v1/workspaces/${stack.workspace}/attention`))).items.filter(
    ({ facts }) => facts.account === account.id,
  );
/** Long enough for a worker to have read the price, and for whatever it would send to have been sent. */
const settle = () => stack.time.sleep(1000);

const DONE = { state: 'fired', outcome: { state: 'done' } };

async function withoutWorkers(meanwhile: () => Promise<unknown>) {
  for (const worker of stack.workers) await worker.stop();
  await meanwhile();
  for (const worker of stack.workers) await worker.start();
}

describe('a price', () => {
  it('tells once when the bid reaches it, under the name that the broker has', async () => {
    const account = await stack.paperAccount({ symbol_suffix: 'm', prices: { XAUUSDm: [2400, 2400.3] } });
    const made = await post(account, { symbol: 'xau/usd', above: 2450 }, { ...NOTIFY, message: 'Look at gold' });
    expect([made.status, made.body.summary]).toEqual([
      201,
      'When the bid of XAUUSDm rises to 2450, send a notice: "Look at gold".',
    ]);
    await account.setPrice('XAUUSDm', 2449.9, 2450.2);
    await settle();
    expect(await read(account, made.body.id)).toMatchObject({ state: 'waiting', fired_at: null });

    await account.setPrice('XAUUSDm', 2450, 2450.3);
    await until(account, made.body.id, { state: 'fired', fired_value: 2450, instruction: null });
    await account.setPrice('XAUUSDm', 2460, 2460.3);
    await settle();
    expect(await noticesOf(account)).toEqual([
      { kind: 'trigger_fired', message: expect.stringMatching(/^"Look at gold"\. .* XAUUSDm was 2450\.$/) },
    ]);
  });

  it('opens a trade once, as its maker, with its protections', async () => {
    const account = await stack.paperAccount();
    const id = await create(account, above(1.12), { ...OPEN, sl: { pips: 20 }, tp: { r: 2 } }, { note: 'Breakout' });
    await setBid(account, 1.121);
    const fired = await until(account, id, DONE);
    expect(fired.message).toMatch(/was 1\.121\. It bought 0\.1 lots of EURUSD at 1\.1211\.$/);
    for (const bid of [1.1195, 1.122]) await setBid(account, bid).then(settle);
    expect(await account.positions()).toMatchObject([{ volume: 0.1, sl: 1.1191, tp: 1.1251 }]);
    expect((await bodyOf(account.get('/requests'))).items).toMatchObject([{ source: 'trigger', actor: fired.actor }]);
    expect(await noticesOf(account)).toMatchObject([
      { kind: 'trigger_fired', message: expect.stringContaining('"Breakout"') },
    ]);
  });

  it('has to be passed if the bid stands on it', async () => {
    const account = await stack.paperAccount();
    const id = await create(account, below(1.1), NOTIFY);
    await settle();
    expect(await read(account, id)).toMatchObject({ state: 'waiting' });
    await setBid(account, 1.09999);
    await until(account, id, { state: 'fired' });
  });

  it('says so when its trade is refused', async () => {
    const account = await stack.paperAccount();
    const id = await create(account, above(1.12), { ...OPEN, lots: 1 });
    await bodyOf(account.put('/limits', { max_lots_per_order: 0.5 }));
    await setBid(account, 1.12);
    await until(account, id, { state: 'fired', outcome: { state: 'not_done', reason: 'limit_exceeded' } });
    expect(await attention(account)).toMatchObject([{ title: 'Trigger not carried out' }]);
    expect(await account.sends()).toBe(0);
  });
});

describe('exits', () => {
  it('close everything at a time, hand trades and pending orders included', async () => {
    const account = await stack.paperAccount();
    await byHand(account);
    await bodyOf(account.placeOrder(BUY_LIMIT));
    const at = isoIn(5);
    const id = await create(account, { at }, CLOSE_ALL);
    await stack.time.sleep(Date.parse(at) - Clock.nowMs() - 100);
    expect(await account.positions()).toHaveLength(1);
    await stack.time.sleep(1000);
    expect([await account.positions(), await account.orders()]).toEqual([[], []]);
    await until(account, id, { ...DONE, fired_at: at });
  });

  it("with a tag touch only their maker's own", async () => {
    const account = await stack.paperAccount();
    await byHand(account, { volume: 0.3 });
    const entry = await create(account, above(1.11), { ...OPEN, tag: 'swing' });
    const exit = await create(account, above(1.12), { action: 'close', tag: 'swing' });
    await setBid(account, 1.11);
    await until(account, entry, DONE);
    await setBid(account, 1.12);
    await until(account, exit, DONE);
    expect(await account.positions()).toMatchObject([{ volume: 0.3 }]);
  });

  it('close a part, move a stop and cancel orders', async () => {
    const account = await stack.paperAccount();
    await byHand(account, { volume: 1 });
    await bodyOf(account.placeOrder(BUY_LIMIT));
    for (const [price, then] of [
      [1.11, { action: 'close', portion: { percent: 40 } }],
      [1.12, { action: 'cancel' }],
      [1.13, { action: 'modify', sl: { price: 1.105 } }],
    ]) {
      const id = await create(account, above(price), then);
      await setBid(account, price);
      await until(account, id, DONE);
    }
    expect([await account.positions(), await account.orders()]).toMatchObject([[{ volume: 0.6, sl: 1.105 }], []]);
  });

  it('move a pending order', async () => {
    const account = await stack.paperAccount();
    await bodyOf(account.placeOrder(BUY_LIMIT));
    const id = await create(account, above(1.12), { action: 'modify', entry: { type: 'limit', price: 1.11 } });
    await setBid(account, 1.12);
    await until(account, id, DONE);
    expect(await account.orders()).toMatchObject([{ price_open: 1.11 }]);
  });

  it.each(['market_closed', 'link_down'])('are told of and carried out later, after %s', async (fault) => {
    const account = await stack.paperAccount();
    await byHand(account);
    await account.inject(fault);
    const id = await create(account, { at: isoIn(2) }, CLOSE_ALL);
    await until(account, id, { state: 'fired', outcome: { state: 'running' } });
    await untilNotices(account, [{ message: expect.stringContaining('It is under way.') }]);
    expect(await attention(account)).toContainEqual(expect.objectContaining({ kind: 'exit_held_up' }));
    await account.clearFaults();
    await until(account, id, DONE);
    expect(await account.positions()).toEqual([]);
  });
});

describe('an open profit', () => {
  it('is that of the account or of one symbol', async () => {
    const account = await stack.paperAccount({ prices: { EURUSD: [1.1, 1.1001], GBPUSD: [1.3, 1.3001] } });
    await byHand(account, { volume: 1 });
    await byHand(account, { symbol: 'GBPUSD', volume: 1 });
    const whole = await create(account, { profit_below: -300 }, CLOSE_ALL);
    const own = await create(account, { symbol: 'EURUSD', profit_above: 190 }, { action: 'close' });
    await account.setPrice('GBPUSD', 1.298, 1.2981);
    await setBid(account, 1.102);
    await until(account, own, { ...DONE, fired_value: 190 });
    expect(await account.positions()).toMatchObject([{ symbol: 'GBPUSD' }]);
    await account.setPrice('GBPUSD', 1.297, 1.2971);
    await until(account, whole, { ...DONE, fired_value: -310 });
  });

  it('ends with the positions that it watched if the next trade would meet it at once, and else goes on', async () => {
    const account = await stack.paperAccount();
    const { position } = await byHand(account, { volume: 1 });
    await setBid(account, 1.11);
    const keepsProfit = await create(account, { profit_below: 500 }, CLOSE_ALL, { group: 'g' });
    const limitsLoss = await create(account, { profit_below: -500 }, CLOSE_ALL, { group: 'g' });
    await account.manual({ action: 'close', position });
    await stack.time.sleep(6000);
    await byHand(account);
    await stack.time.sleep(3000);
    expect(await account.positions()).toHaveLength(1);
    expect(await list(account)).toMatchObject([
      { id: limitsLoss, state: 'waiting' },
      { id: keepsProfit, state: 'cancelled', reason: 'positions_closed' },
    ]);
  });
});

describe('a group', () => {
  const SELL = { ...OPEN, side: 'sell' };

  it('fires only its first on a whipsaw', async () => {
    const account = await stack.paperAccount();
    const up = await create(account, above(1.12), OPEN, { group: 'Range' });
    const down = await create(account, below(1.09), SELL, { group: 'range ' });
    await settle();
    await setBid(account, 1.125);
    // The host reads prices at most every 25 ms.
    await stack.time.sleep(30);
    await setBid(account, 1.085);
    await until(account, up, DONE);
    await settle();
    expect(await read(account, down)).toMatchObject({ state: 'cancelled', reason: 'group' });
    expect(await account.sends()).toBe(1);
  });

  it('fires the nearer of two levels that one jump passes', async () => {
    const account = await stack.paperAccount();
    await create(account, above(1.13), { ...OPEN, lots: 0.2 }, { group: 'g' });
    const near = await create(account, above(1.12), OPEN, { group: 'g' });
    await setBid(account, 1.14);
    await until(account, near, DONE);
    await settle();
    expect(await account.positions()).toMatchObject([{ volume: 0.1 }]);
  });

  it('takes no more members for an hour after it has fired', async () => {
    const account = await stack.paperAccount();
    const first = await create(account, above(1.12), NOTIFY, { group: 'g' });
    await setBid(account, 1.12);
    await until(account, first, { state: 'fired' });
    const late = () => post(account, below(1.09), SELL, { group: 'g' });
    expect(await late()).toMatchObject({ status: 409, body: { error: 'group_fired', trigger: first } });
    await stack.sql('UPDATE standing_triggers SET met_at = met_at - INTERVAL 1 HOUR WHERE id = ?', [first]);
    expect((await late()).status).toBe(201);
  });

  it("does not reach another maker's triggers", async () => {
    const account = await stack.paperAccount();
    const exit = await create(account, below(1.09), CLOSE_ALL, { group: 'g' });
    const other = await create(account.as((await keyOf(owner)).key), above(1.12), NOTIFY, { group: 'g' });
    await setBid(account, 1.12);
    await until(account, other, { state: 'fired' });
    expect(await read(account, exit)).toMatchObject({ state: 'waiting' });
  });
});

describe('an outage', () => {
  const outages = {
    'the workers': (_account, meanwhile) => withoutWorkers(meanwhile),
    "the terminal's link": async (account, meanwhile) => {
      await account.inject('link_down');
      await meanwhile();
      await account.clearFaults();
    },
  };

  it.each(Object.entries(outages))('of %s lets an exit and a notice fire late, and no entry', async (_, outage) => {
    const account = await stack.paperAccount();
    await byHand(account);
    const [entry, exit, notice, further] = [
      await create(account, above(1.12), OPEN),
      await create(account, above(1.12), CLOSE_ALL),
      await create(account, above(1.12), NOTIFY),
      await create(account, above(1.14), OPEN),
    ];
    await settle();
    await outage(account, () => setBid(account, 1.13));
    await until(account, exit, DONE);
    await until(account, notice, { state: 'fired' });
    await until(account, entry, { state: 'missed', fired_at: null, message: expect.stringContaining('was 1.13') });
    expect(await account.positions()).toEqual([]);
    await eventually(async () => expect(await attention(account)).toMatchObject([{ title: 'Trigger missed' }]));

    await stack.time.sleep(3000);
    await setBid(account, 1.14);
    await until(account, further, DONE);
  });

  it('lets a timed exit fire late, and no timed entry', async () => {
    const account = await stack.paperAccount();
    await byHand(account);
    const when = { at: isoIn(3), symbol: 'EURUSD' };
    const [entry, exit] = [await create(account, when, OPEN), await create(account, when, CLOSE_ALL)];
    await withoutWorkers(() => stack.time.sleep(5000));
    await until(account, exit, DONE);
    await until(account, entry, { state: 'missed' });
    expect([await account.positions(), await account.sends()]).toEqual([[], 1]);
  });

  it('of MySQL loses no exit, and sends no entry late', async () => {
    const account = await stack.paperAccount();
    await byHand(account);
    const when = { at: isoIn(3), symbol: 'EURUSD' };
    const [entry, exit] = [await create(account, when, OPEN), await create(account, when, CLOSE_ALL)];
    await settle();
    stack.databaseProxy.cut();
    await stack.time.sleep(13_000);
    stack.databaseProxy.restore();
    await until(account, exit, DONE);
    await until(account, entry, { state: 'missed' });
  });

  it('between firing and the instruction loses nothing, and one after it repeats nothing', async () => {
    const account = await stack.paperAccount();
    const id = await create(account, above(1.12), OPEN);
    const leaveFiring = (metAt: Date) =>
      stack.sql(
        `UPDATE standing_triggers SET state = 'firing', met_at = ?, ended_at = met_at, due_at = met_at,
         instruction_id = NULL, outcome = NULL WHERE id = ?`,
        [metAt, id],
      );
    await withoutWorkers(() => leaveFiring(Clock.now()));
    const { instruction } = await until(account, id, DONE);
    await withoutWorkers(() => leaveFiring(new Date(Clock.nowMs() - 60_000)));
    await until(account, id, { ...DONE, instruction });
    expect([await account.sends(), (await noticesOf(account)).length]).toEqual([1, 1]);
  });
});

describe("its maker's rights", () => {
  it('count as they are when it fires', async () => {
    const account = await stack.paperAccount();
    const { id: key, key: secret } = await keyOf(owner);
    const id = await create(account.as(secret), above(1.12), { ...OPEN, lots: 1 });
    await bodyOf(owner.put(`/v1/keys/${key}/budget`, { max_lots_per_order: 0.5 }));
    await setBid(account, 1.12);
    await until(account, id, { outcome: { state: 'not_done', reason: 'limit_exceeded' } });
    expect(await attention(account)).toMatchObject([{ cure: { label: "See the key's budget" } }]);
    expect(await account.sends()).toBe(0);
  });

  it('make its entry wait for approval', async () => {
    const account = await stack.paperAccount();
    const agent = account.as((await keyOf(owner, { budget: { approval_above_lots: 0 } })).key);
    const id = await create(agent, above(1.12), OPEN);
    await setBid(account, 1.12);
    const { instruction } = await until(account, id, { outcome: { state: 'awaiting_approval' } });
    expect(await account.sends()).toBe(0);
    await bodyOf(owner.post(`/v1/instructions/${instruction}/approve`, {}));
    await until(account, id, DONE);
    await untilNotices(account, [{ kind: 'trigger_fired' }]);
  });

  it('end it with the key, with a notice for an exit, and leave exit plans running', async () => {
    const account = await stack.paperAccount();
    const { id: key, key: secret } = await keyOf(owner);
    const agent = account.as(secret);
    const opened = await create(agent, above(1.11), { ...OPEN, sl: { pips: 50 }, trailing: { distance: 50 } });
    await setBid(account, 1.11);
    await until(account, opened, DONE);
    await create(agent, above(1.12), OPEN);
    await create(agent, above(1.12), CLOSE_ALL);
    await bodyOf(owner.delete(`/v1/keys/${key}`));
    expect(await list(account, '?state=cancelled')).toMatchObject(Array(2).fill({ reason: 'credential_ended' }));
    await untilNotices(account, [{ kind: 'trigger_fired' }, { message: expect.stringContaining('close every') }]);
    await setBid(account, 1.13);
    await eventually(async () => expect(await account.positions()).toMatchObject([{ sl: 1.125 }]));
  });

  it('are checked when it fires, even if nothing has announced their end', async () => {
    const account = await stack.paperAccount();
    const { id: key, key: secret } = await keyOf(owner);
    const id = await create(account.as(secret), above(1.12), OPEN);
    await stack.sql('UPDATE api_keys SET expires_at = ? WHERE id = ?', [Clock.now(), key]);
    await setBid(account, 1.12);
    await until(account, id, { state: 'cancelled', reason: 'credential_ended' });
    expect(await account.sends()).toBe(0);
  });

  it('must last until the time of a timed one', async () => {
    const account = await stack.paperAccount();
    const agent = account.as((await keyOf(owner, { expires_at: isoIn(7200) })).key);
    const { status, body } = await post(agent, { at: 'in 3 hours' }, CLOSE_ALL);
    expect([status, body.message]).toEqual([422, expect.stringContaining('when.at must be before this key expires')]);
    await create(agent, { at: 'in 1 hour' }, CLOSE_ALL);
    expect(await list(account)).toHaveLength(1);
  });

  it("do not let a limited key cancel someone else's exit", async () => {
    const account = await stack.paperAccount();
    const agent = account.as((await keyOf(owner, { budget: { max_lots_per_order: 1 } })).key);
    const ids = [
      await create(account, below(1.09), CLOSE_ALL),
      await create(account, above(1.12), OPEN),
      await create(agent, below(1.09), CLOSE_ALL),
    ];
    const statuses = [];
    for (const id of ids) statuses.push((await agent.delete(`/triggers/${id}`)).status);
    expect(statuses).toEqual([403, 200, 200]);
  });
});

describe('its end', () => {
  it('cannot be brought about by a key that may not trade, by stopping or removing the account', async () => {
    const account = await stack.paperAccount();
    const manager = account.as((await keyOf(owner, { scopes: ['read', 'manage'] })).key);
    await create(account, above(1.2), NOTIFY);
    const exit = await create(account, below(1.05), CLOSE_ALL);
    for (const answer of [await manager.post('/stop'), await manager.delete('')])
      expect(answer.body.error).toBe('missing_scope');
    await bodyOf(account.delete(`/triggers/${exit}`));
    expect((await manager.post('/stop')).status).toBe(200);
  });

  it('comes with the kill switch for an entry, and not for an exit', async () => {
    const account = await stack.paperAccount();
    const [entry, exit] = [await create(account, above(1.12), OPEN), await create(account, below(1.09), CLOSE_ALL)];
    await bodyOf(account.post('/kill-switch'));
    expect((await post(account, above(1.12), OPEN)).body.error).toBe('kill_switch_engaged');
    await bodyOf(account.delete('/kill-switch'));
    await setBid(account, 1.13);
    await settle();
    expect(await list(account)).toMatchObject([
      { id: exit, state: 'waiting' },
      { id: entry, state: 'cancelled', reason: 'kill_switch' },
    ]);
    expect(await account.sends()).toBe(0);
  });

  it('comes with its expiry, which needs attention only for an exit', async () => {
    const account = await stack.paperAccount();
    await byHand(account);
    const expires = isoIn(5);
    await create(account, above(1.12), OPEN, { expires });
    await create(account, above(1.12), CLOSE_ALL, { expires });
    await untilNotices(account, [{ kind: 'trigger_failed' }, { kind: 'trigger_failed' }]);
    await setBid(account, 1.13);
    await settle();
    expect(await list(account, '?state=expired')).toHaveLength(2);
    expect(await attention(account)).toMatchObject([{ title: 'Trigger expired', severity: 'urgent' }]);
    expect(await account.sends()).toBe(0);
  });

  it('can be asked for again, but not once it has fired, nor through another account', async () => {
    const [account, other] = [await stack.paperAccount(), await stack.paperAccount()];
    const [kept, cancelled] = [await create(account, above(1.12), NOTIFY), await create(account, above(1.12), OPEN)];
    expect((await other.delete(`/triggers/${cancelled}`)).body.error).toBe('no_such_trigger');
    for (let nth = 0; nth < 2; nth++)
      expect(await bodyOf(account.delete(`/triggers/${cancelled}`))).toMatchObject({ reason: 'by_request' });
    await setBid(account, 1.12);
    await until(account, kept, { state: 'fired' });
    expect((await account.delete(`/triggers/${kept}`)).body.error).toBe('wrong_status');
    expect(await account.sends()).toBe(0);
  });

  it('is followed by its deletion, as is that of its account', async () => {
    const [account, removed] = [await stack.paperAccount(), await stack.paperAccount()];
    const [waiting, old] = [await create(account, above(1.12), NOTIFY), await create(account, above(1.12), NOTIFY)];
    await create(removed, above(1.12), NOTIFY);
    await bodyOf(account.delete(`/triggers/${old}`));
    await bodyOf(removed.post('/stop'));
    await bodyOf(removed.delete(''));
    await withoutWorkers(() =>
      stack.sql('UPDATE standing_triggers SET ended_at = ended_at - INTERVAL 8 DAY WHERE account_id = ?', [account.id]),
    );
    const left = () =>
      stack.sql('SELECT id FROM standing_triggers WHERE account_id IN (?)', [[account.id, removed.id]]);
    await eventually(async () => expect(await left()).toEqual([{ id: waiting }]));
  });
});

describe('making one', async () => {
  const account = await stack.paperAccount();

  it.each([
    [above(1.09), NOTIFY, /^when\.above holds already: the bid of EURUSD is 1\.1\. .* use below/],
    [{ profit_below: 200 }, CLOSE_ALL, /^when\.profit_below holds already: .* a loss is negative/],
    [{ ...above(1.12), below: 1.09 }, NOTIFY, /^when needs exactly one of/],
    [{ above: 1.12 }, NOTIFY, /^when\.symbol is required/],
    [{ symbol: 'NOPE', above: 1 }, NOTIFY, /^when\.symbol cannot be used/],
    [above(1.12), { ...OPEN, symbol: 'NOPE' }, /^then\.symbol cannot be used/],
    [{ at: '2020-01-01T00:00Z' }, CLOSE_ALL, /^when\.at has passed/],
    [{ at: 'Friday 21:00' }, CLOSE_ALL, /^when\.at must be a time with its zone/],
    [above(1.12), { action: 'open', lots: 1 }, /^then\.side is required/],
    [above(1.12), { action: 'close', lots: 1 }, /^then\.lots does not go with close/],
    [above(1.12), { action: 'kill_switch' }, /^then\.action must be one of/],
  ])('refuses %j with %j', async (when, then, message) => {
    const { status, body } = await post(account, when, then);
    expect([status, body.message, await list(account)]).toEqual([422, expect.stringMatching(message), []]);
  });

  it('makes one of a repeated call, even after it has fired', async () => {
    const account = await stack.paperAccount();
    const send = (when) => post(account, when, NOTIFY).set('Idempotency-Key', 'k1');
    const answers = await Promise.all([send(above(1.12)), send(above(1.12)), send(above(1.12))]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 201]);
    await setBid(account, 1.13);
    await until(account, answers[0].body.id, { state: 'fired' });
    expect((await send(above(1.12))).body).toMatchObject({ id: answers[0].body.id, replayed: true });
    expect((await send(above(1.2))).body.error).toBe('key_reused');
    expect(await list(account)).toHaveLength(1);
  });

  it('has a ceiling, which is lower for a limited key', async () => {
    const account = await stack.paperAccount();
    const agent = account.as((await keyOf(owner, { accounts: [account.id] })).key);
    const [row] = await stack.sql('SELECT * FROM standing_triggers WHERE id = ?', [
      await create(account, above(2), NOTIFY),
    ]);
    const copies = Array.from({ length: 498 }, (_, nth) =>
      Object.values({ ...row, id: row.id.slice(0, -3) + `x${nth}` }),
    );
    await stack.sql('INSERT INTO standing_triggers VALUES ?', [copies]);
    const outcomes = [];
    for (const caller of [agent, account, account]) outcomes.push((await post(caller, above(2), NOTIFY)).body.error);
    expect(outcomes).toEqual(['too_many', undefined, 'too_many']);
  });
});
