/** What the tests of the promises share. */
import { createConnection } from 'mysql2/promise';
import { expect } from 'vitest';
import { Clock, bodyOf, eventually } from '../support/index.js';

export const BUY = { symbol: 'EURUSD', type: 'buy', volume: 0.1 };
export const SELL = { ...BUY, type: 'sell' };
export const BUY_LIMIT = { ...BUY, type: 'buy_limit', price: 1.05 };
export const BUY_POUNDS = { ...BUY, symbol: 'GBPUSD' };

/** So that a busy machine changes no answer. */
export const PATIENT = { ANSWER_WAIT_MS: 10_000, ENTRY_DEADLINE_MS: 60_000, RATE_LIMIT_PER_MINUTE: 1_000_000 };
/** A delay that no test outlasts. */
export const FOR_GOOD_MS = 300_000;

/** supertest sends only once awaited. This sends now. */
export const begin = (request) => request.then((response) => response);

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, nth) => make(nth)));

/** Resolves with the position's ticket. */
export async function open(account, order = BUY, options = undefined) {
  const { request } = await bodyOf(account.placeOrder(order, options));
  const { state, result } = await account.settled(request);
  expect(state).toBe('completed');
  return result.position;
}

/** The account's buys and sells, oldest first. */
export async function dealsOf(account) {
  const nowS = Math.floor(Clock.nowMs() / 1000);
  const deals = await bodyOf(account.get(`/history/deals?from=${nowS - 86_400}&to=${nowS + 86_400}`));
  return deals.filter((deal) => deal.type !== 'balance').sort((a, b) => a.ticket - b.ticket);
}

export const untilSends = (account, count) => eventually(async () => expect(await account.sends()).toBe(count));

export const untilFlat = (account) =>
  eventually(async () => expect([await account.positions(), await account.orders()]).toEqual([[], []]));

export const untilConnected = (account) => eventually(() => account.positions());

export function untilState(account, request, state) {
  return eventually(async () => {
    const view = await bodyOf(account.get(`/requests/${request}`));
    expect(view.state).toBe(state);
    return view;
  });
}

/** Resolves with the id of the request that has this key. */
export function untilStage(stack, account, key, stage) {
  return eventually(async () => {
    const rows = await stack.sql('SELECT id, stage FROM trade_requests WHERE account_id = ? AND idempotency_key = ?', [
      account.id,
      key,
    ]);
    expect(rows).toMatchObject([{ stage }]);
    return rows[0].id;
  });
}

export async function noticesOf(stack, account) {
  const rows = await stack.sql('SELECT kind FROM notices WHERE account_id = ? ORDER BY id', [account.id]);
  return rows.map(({ kind }) => kind);
}

export const untilNotices = (stack, account, kinds) =>
  eventually(async () => expect(await noticesOf(stack, account)).toEqual(kinds));

/**
 * Places an order and leaves the stack's only worker paused at the worst moment: the request is marked as being sent,
 * and its frame has not left. A lock on the row holds the worker in that update until it has been paused.
 */
export async function pauseWorkerInHandOver(stack, account, key) {
  const [worker] = stack.workers;
  await eventually(() => bodyOf(account.get('/positions')));
  worker.pause();
  const answer = begin(account.placeOrder(BUY, { key }));
  const request = await untilStage(stack, account, key, 'queued');

  const lock = await createConnection(stack.env.DATABASE_URL);
  try {
    await lock.beginTransaction();
    await lock.query('SELECT id FROM trade_requests WHERE id = ? FOR UPDATE', [request]);
    worker.resume();
    const blocked = 'SELECT 1 FROM information_schema.processlist WHERE info LIKE ?';
    await eventually(async () =>
      expect(await stack.sql(blocked, [`UPDATE trade_requests%${request}%`])).toHaveLength(1),
    );
    worker.pause();
  } finally {
    await lock.end();
  }
  await untilStage(stack, account, key, 'sending');
  return { request, answer };
}
