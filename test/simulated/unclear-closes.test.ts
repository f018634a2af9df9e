/** P3 and P5: neither a close whose outcome is unknown nor a list that lags keeps a position open. */
import { describe, expect, it } from 'vitest';
import { BUY as BUY_ALERT, CLOSE, DONE, hookedAccount, KINDS, SELL as SELL_ALERT } from '../hooks/alerts.js';
import { bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';
import {
  begin,
  BUY,
  BUY_LIMIT,
  dealsOf,
  FOR_GOOD_MS,
  open,
  PATIENT,
  SELL,
  untilFlat,
  untilSends,
} from '../promises/trading.js';

/** No unknown request is presumed while these run. On a netting account a second close waits twice the patience. */
const PATIENCE_MS = 1000;
const stack = await useSimulatedStack({
  env: { ...PATIENT, EXIT_PATIENCE_MS: PATIENCE_MS, SEND_TIMEOUT_MS: FOR_GOOD_MS },
});

const entriesOf = async (account) => (await dealsOf(account)).map(({ entry, volume }) => `${entry} ${volume}`);
const messagesOf = async (account) =>
  (await stack.sql('SELECT message FROM notices WHERE account_id = ?', [account.id])).map(({ message }) => message);

async function withUnknownClose(
  margin_mode: string,
  { fault = 'connection_not_executed', ms = undefined, body = {} } = {},
) {
  const account = await stack.paperAccount({ margin_mode });
  const position = await open(account, { ...BUY, volume: 1, sl: 1.098 });
  await account.inject(fault, { ms });
  const first = await bodyOf(account.close(position, body));
  expect(first.state).toBe('unknown');
  return { account, position, first };
}

describe.concurrent.each(KINDS)('on a %s account, after an unknown close', (kind) => {
  it('a close by hand goes out, at once or when the first has had time to show', async () => {
    const { account, position, first } = await withUnknownClose(kind);
    const second = await account.settled((await bodyOf(account.close(position))).request);
    expect(second.state).toBe('completed');
    expect(await entriesOf(account)).toEqual(['in 1', 'out 1']);
    const [{ not_before }] = await stack.sql('SELECT not_before FROM trade_requests WHERE id = ?', [second.request]);
    if (kind === 'hedging') expect(not_before).toBeNull();
    else expect(Date.parse(second.handed_at) - Date.parse(first.handed_at)).toBeGreaterThanOrEqual(2 * PATIENCE_MS);
  });

  it('a breach of a loss limit closes the position', async () => {
    const { account, position } = await withUnknownClose(kind);
    await bodyOf(account.put('/limits', { daily_loss: { amount: 300 } }));
    await account.manual({ action: 'levels', position, sl: 0 });
    await account.setPrice('EURUSD', 1.09, 1.0901);
    await untilFlat(account);
    expect(await bodyOf(account.get('/kill-switch'))).toMatchObject({ engaged: true, lock: 'guard' });
  });

  it('a partial close is never repeated, even after a full one has failed, but a full one follows it', async () => {
    const { account, position, first } = await withUnknownClose(kind, { body: { volume: 0.4 } });
    await account.inject('reject');
    expect((await account.settled((await account.close(position)).body.request)).state).toBe('rejected');
    for (const part of [{ volume: 0.4 }, { percent: 50 }]) {
      const { status, body } = await account.close(position, part);
      expect([status, body.blocking]).toEqual([409, [{ request: first.request, state: 'unknown' }]]);
    }
    await bodyOf(account.close(position));
    await untilFlat(account);
    expect(await entriesOf(account)).toEqual(['in 1', 'out 1']);
  });

  it.each([
    ['/kill-switch', 'connection_not_executed', { flat: true }],
    ['/kill-switch', 'hang_not_executed', { flat: true }],
    ['/positions/close', 'timeout_not_executed', { done: true }],
  ])('%s goes on from its own close that met %s', async (path, fault, outcome) => {
    const account = await stack.paperAccount({ margin_mode: kind });
    await open(account);
    await account.inject(fault);
    expect(await bodyOf(account.post(path, {}))).toMatchObject(outcome);
    expect(await entriesOf(account)).toEqual(['in 0.1', 'out 0.1']);
  });

  it("an alert's exit goes on, and its flip still opens", async () => {
    const { account, run, held } = await hookedAccount(stack, { margin_mode: kind });
    await run(BUY_ALERT);
    await account.inject('connection_not_executed');
    expect(await run({ ...SELL_ALERT, action: 'reverse' })).toMatchObject(DONE);
    expect(await held()).toEqual(['sell 0.1']);
  });
});

describe.concurrent('on a netting account', () => {
  it('a first close that fills late and opens the other side is closed again, and the owner told', async () => {
    const { account, position, first } = await withUnknownClose('netting', { fault: 'late_fill', ms: 8 * PATIENCE_MS });
    await bodyOf(account.close(position));
    await eventually(async () => expect(await entriesOf(account)).toEqual(['in 1', 'out 1', 'in 1', 'out 1']));
    expect(await messagesOf(account)).toContainEqual(expect.stringMatching(/filled late.* opened a sell position/));
    await eventually(async () =>
      expect(await account.settled(first.request)).toMatchObject({
        state: 'executed',
        message: expect.stringMatching(/has closed/),
      }),
    );
  });

  it.each(['/kill-switch', '/positions/close'])('%s closes what unlisted buys and a sell have left', async (path) => {
    const account = await stack.paperAccount({ margin_mode: 'netting' });
    await account.inject('lag_positions', { ms: 6000 });
    for (const order of [BUY, BUY, SELL]) await bodyOf(account.placeOrder(order));
    const { flat, done } = await bodyOf(account.post(path, {}));
    expect([flat ?? done, await entriesOf(account)]).toEqual([true, ['in 0.1', 'in 0.1', 'out 0.1', 'out 0.1']]);
  });

  it('the rest is closed after a partial close that had executed, and settled only later', async () => {
    const account = await stack.paperAccount({ margin_mode: 'netting' });
    const position = await open(account, { ...BUY, volume: 1 });
    await account.inject('hang_executed');
    const partial = begin(account.close(position, { volume: 0.5 }));
    await untilSends(account, 2);
    const rest = await eventually(() => bodyOf(account.close(position)));
    expect((await account.settled(rest.request)).state).toBe('completed');
    expect(await entriesOf(account)).toEqual(['in 1', 'out 0.5', 'out 0.5']);
    await partial;
  });

  it("an alert's exit does not wait minutes for an unknown opposite entry", async () => {
    const { account, run, send, until, held } = await hookedAccount(stack, { margin_mode: 'netting' });
    await run(BUY_ALERT);
    await account.inject('timeout_not_executed');
    await until(await send(SELL_ALERT), { state: 'unknown' });
    await send(CLOSE);
    await eventually(async () => expect(await held()).toEqual([]));
  });
});

describe.concurrent.each(KINDS)('on a %s account, a fill that the list does not show yet', (kind) => {
  it.each([
    ['/kill-switch', { flat: true }],
    ['/positions/close', { done: true, remaining: { positions: 0 } }],
  ])('is waited for by %s, and closed', async (path, outcome) => {
    const account = await stack.paperAccount({ margin_mode: kind });
    await open(account);
    await account.inject('lag_positions', { ms: 3000 });
    await open(account);
    expect(await bodyOf(account.post(path, {}))).toMatchObject(outcome);
    const closed = (await dealsOf(account)).filter(({ entry }) => entry === 'out');
    expect(closed.reduce((lots, { volume }) => lots + volume, 0)).toBe(0.2);
  });

  it('is waited for by close_positions while the broker has only accepted its order', async () => {
    const account = await stack.paperAccount({ margin_mode: kind });
    await account.inject('placed_then_filled', { ms: 3000 });
    await bodyOf(account.placeOrder(BUY));
    expect(await bodyOf(account.post('/positions/close', {}))).toMatchObject({ done: true });
    expect(await entriesOf(account)).toEqual(['in 0.1', 'out 0.1']);
  });
});

it.concurrent.each([
  ['lag_all', BUY],
  ['lag_orders', BUY_LIMIT],
])('says neither flat nor done for as long as %s hides an order', async (fault, order) => {
  const account = await stack.paperAccount();
  await account.inject(fault, { ms: FOR_GOOD_MS });
  const { request } = await bodyOf(account.placeOrder(order));
  const [batch, killed] = await Promise.all([
    account.post('/positions/close', { pending_orders: true }),
    bodyOf(account.post('/kill-switch')),
  ]);
  expect([batch.status, batch.body.done, killed]).toMatchObject([202, false, { flat: false, unanswered: [request] }]);
});

it.each(['first', 'second'])('sends a close-by whose %s position has an unknown close', async (which) => {
  const { account, position } = await withUnknownClose('hedging', { body: { volume: 0.4 } });
  const opposite = await open(account, { ...SELL, volume: 1 });
  const [first, position_by] = which === 'first' ? [position, opposite] : [opposite, position];
  expect(await bodyOf(account.post(`/positions/${first}/close-by`, { position_by }))).toMatchObject({
    state: 'completed',
  });
  expect(await account.positions()).toEqual([]);
});

it('says of an old key that nothing was closed now, and counts what is open', async () => {
  const account = await stack.paperAccount();
  const closeAll = () => bodyOf(account.post('/positions/close', {}).set('Idempotency-Key', 'old'));
  await open(account);
  await closeAll();
  await open(account);
  const { message, ...again } = await closeAll();
  expect(again).toMatchObject({ replayed: true, remaining: { positions: 1, orders: 0 } });
  expect(message).toMatch(/nothing was closed now\. Still open: 1 positions .* new key/);
  expect(await account.positions()).toHaveLength(1);
});
