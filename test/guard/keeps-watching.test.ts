/** P4 and P10: deadlines and loss limits hold when the clock, the history or the database misbehaves. */
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { expect, it, onTestFinished } from 'vitest';
import { BUY } from '../api/samples.js';
import { mcpCaller } from '../mcp/rpc.js';
import { begin, untilConnected, untilFlat } from '../promises/trading.js';
import { accountClient, bodyOf, eventually, shiftedClock, useStack } from '../support/index.js';
import { seedPerson } from '../support/people.mjs';
import { limitedOn, lossLimitedOn, moveTo, riskOf } from './limited.js';

const stack = await useStack();
const LIMITS = { daily_loss: { amount: 300 } };
const LOT = { action: 'open', ...BUY, volume: 1 };

async function breach(account) {
  await moveTo(account, 1.09);
  await untilFlat(account);
  expect(await bodyOf(account.get('/kill-switch'))).toMatchObject({ engaged: true, lock: 'guard' });
}

it("counts an entry's deadline from its arrival, while MySQL stalls over its key", async () => {
  const account = await stack.paperAccount();
  const hurried = await stack.addGateway('api', { ENTRY_DEADLINE_MS: 1000 });
  onTestFinished(() => hurried.stop());
  await stack.ready();
  const call = (key: string) =>
    mcpCaller(hurried.url, stack.key).call('place_order', { ...BUY, account: account.id, idempotency_key: key });
  await eventually(async () => expect((await call(String(Date.now()))).body.state).toBe('completed'));
  const sends = await account.sends();

  const lock = await createConnection(stack.env.DATABASE_URL);
  await lock.query('LOCK TABLES api_keys WRITE');
  const answers = [begin(accountClient(hurried.url, stack.key, account.id).placeOrder(BUY)), call('late')];
  const stalled =
    "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND state LIKE 'Waiting%' AND time >= 3";
  await eventually(async () => expect(await stack.sql(stalled)).not.toEqual([])).finally(() => lock.end());
  for (const { body } of await Promise.all(answers))
    expect(body).toMatchObject({ state: 'not_sent', result: { error: 'expired' } });
  expect(await account.sends()).toBe(sends);
});

it("watches a new account while another duty's query fails", async () => {
  await stack.sql('RENAME TABLE lane_books TO lane_books_away');
  onTestFinished(() => stack.sql('RENAME TABLE lane_books_away TO lane_books'));
  const account = await limitedOn(stack, LIMITS);
  await account.manual(LOT);
  await breach(account);
});

it('watches open positions on an account whose history has never been read', async () => {
  const account = await stack.paperAccount();
  await account.manual(LOT);
  await account.inject('history_empty', { count: 10_000 });
  await bodyOf(account.put('/limits', LIMITS));
  await breach(account);
});

it('measures the day, settles and closes on an account with 51,000 deals today', async () => {
  const account = await stack.paperAccount();
  await account.manual({ action: 'close', position: (await account.manual({ ...LOT, volume: 0.1 })).position });
  await stack.host.stop();
  const books = join(stack.dataDir, 'host', 'paper', `${account.id}.jsonl`);
  const lines = readFileSync(books, 'utf8').trim().split('\n').slice(1);
  const [, last] = lines.flatMap((line) => JSON.parse(line)).findLast(([kind]) => kind === 'deal');
  // A cent is lost on every fifth, in the last minute.
  const deal = (nth: number) => ({
    ...last,
    ticket: String(Number(last.ticket) + 1 + nth),
    profit: nth % 5 ? 0 : -0.01,
    time_msc: last.time_msc - 51_000 + nth,
  });
  appendFileSync(
    books,
    Array.from({ length: 51_000 }, (_, nth) => `${JSON.stringify([['deal', deal(nth)]])}\n`).join(''),
  );
  await stack.host.start();
  await untilConnected(account);

  // Noon, wherever it is, so that the day has not begun among those deals.
  const reset_time = new Date(Date.now() + 12 * 3_600_000).toISOString().slice(11, 16);
  await bodyOf(account.put('/limits', { ...LIMITS, reset_time }));
  expect((await riskOf(account)).gauges.daily_loss.used).toBe(103);
  await account.inject('timeout_executed');
  const { request } = await bodyOf(account.placeOrder({ ...BUY, sl: 1.099 }));
  expect(await account.settled(request)).toMatchObject({ state: 'executed', settlement: 'evidence' });
  await account.manual(LOT);
  await breach(account);
});

it('flattens the account after a gap, and only a person lifts the switch, even after a restart', async () => {
  const account = await lossLimitedOn(stack, { daily_loss: { percent: 4 } });
  const owner = await seedPerson(stack);
  await account.manual(LOT);
  await account.gap(1.0967);
  await eventually(async () => expect(await account.notices()).toEqual(['limit_near']));
  expect(await account.gauges()).toEqual({
    daily_loss: { limit: 400, used: 340, left: 60, floor: 9600, breach_floor: 9600 },
  });

  await account.gap(1.09);
  await account.flattened();
  await stack.gateway.kill();
  await stack.gateway.start();
  await stack.ready();
  expect((await account.delete('/kill-switch')).body.error).toBe('person_required');
  // Engaging it again must not turn it into a switch of the agent's own.
  await bodyOf(account.post('/kill-switch'));
  expect((await account.delete('/kill-switch')).status).toBe(403);
  await eventually(async () => expect(await account.notices()).toEqual(expect.arrayContaining(['limit_breached'])));

  await eventually(async () =>
    expect((await stack.sql('SELECT loss_book FROM accounts WHERE id = ?', [account.id]))[0].loss_book).toContain(
      '["daily_loss"]',
    ),
  );
  await bodyOf(owner.delete(`/v1/accounts/${account.id}/kill-switch`));
  await bodyOf(account.put('/limits', { daily_loss: { percent: 4 } }));
  expect((await account.placeOrder({ ...BUY, sl: 1.089 })).body).toMatchObject({ rule: 'daily_loss', value: 1021 });
});

it("goes on when the gateway's clock is set back 10 minutes across a restart", async () => {
  const account = await limitedOn(stack, LIMITS);
  const { position } = await account.manual(LOT);
  await eventually(async () =>
    expect(await stack.sql('SELECT 1 FROM watcher_leases WHERE account_id = ?', [account.id])).toHaveLength(1),
  );
  await account.inject('placed_then_filled', { ms: 3000 });
  const { request } = await bodyOf(account.close(position, { volume: 0.1 }));
  await stack.gateway.kill();
  await stack.gateway.start(shiftedClock(-600_000));
  await stack.ready();
  await eventually(async () => expect((await account.settled(request)).state).toBe('executed'));
  await breach(account);
});
