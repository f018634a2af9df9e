/** Callers without a credential, from the same address as the real ones. `npm run bench -- strangers` has the timing. */
import { createConnection } from 'mysql2/promise';
import { expect, it, onTestFinished } from 'vitest';
import { BUY as BUY_ALERT, CLOSE, DONE, hookedAccount } from '../hooks/alerts.js';
import { BUY, PATIENT, times, untilFlat } from '../promises/trading.js';
import { apiClient, bodyOf, eventually, useStack } from '../support/index.js';
import { STRANGERS, flood, unfinishedPosts } from '../support/strangers.mjs';

const stack = await useStack({ env: { ...PATIENT, COMPETITIONS: true } });

it('sheds no order for posts whose bodies never come, with a key or without', async () => {
  const account = await stack.paperAccount();
  const path = `/v1/accounts/${account.id}/orders`;
  for (const headers of ['', `Authorization: Bearer ${stack.key}\r\n`])
    onTestFinished(await unfinishedPosts(stack.url, path, 260, headers));
  const answers = await times(20, () => account.placeOrder(BUY));
  expect(answers.map(({ body }) => body.state)).toEqual(Array(20).fill('completed'));
});

it.each([
  ['hook', 'hooks', 1],
  ['key', 'api_keys', 1],
  ['mcp', 'api_keys', 1],
  ['token', 'oauth_records', 1],
  ['cookie', 'sessions', 1],
  ['operatorKey', 'operator_keys', 1],
  ['stream', 'operator_keys', 1],
  ['link', 'one_time_links', 2],
  ['oauth', 'oauth_records', 2],
])('lets made-up calls (%s) that are stuck on %s hold %i of the connections', async (kind, table, held) => {
  const locker = await createConnection(stack.env.DATABASE_URL);
  onTestFinished(() => locker.end());
  const stuck = async () => {
    const waiting = "db = DATABASE() AND state LIKE 'Waiting for table%' AND info LIKE 'SELECT%' AND info LIKE ?";
    return (await stack.sql(`SELECT id FROM information_schema.processlist WHERE ${waiting}`, [`%${table}%`])).length;
  };
  await locker.query(`LOCK TABLES ${table} WRITE`);
  const loads = [];
  // One by one, since calls that arrive together would share a query anyway.
  while (loads.length < 25) {
    loads.push(flood(stack.url, STRANGERS[kind], 1));
    await apiClient(stack.url).get('/health/ready').expect(200);
  }
  await eventually(async () => expect(await stuck()).toBe(held));

  await locker.query('UNLOCK TABLES');
  await Promise.all(loads.map((load) => load.stop()));
});

it('serves new and old credentials during a flood, and refuses those that have just ended', async () => {
  const { account, hook, run } = await hookedAccount(stack);
  const [revoked, node] = await Promise.all([stack.newKey(), stack.addGateway('api')]);
  const kinds = Object.values(STRANGERS);
  const load = flood(node.url, (nth) => kinds[nth % kinds.length](), 1000);
  onTestFinished(() => load.stop());
  await eventually(() => expect(load.answered()).toBeGreaterThan(1000));

  // The flooded node has seen none of these credentials, and another node makes every change to them.
  const via = node.url;
  const fresh = await hookedAccount(stack);
  for (const message of [BUY_ALERT, CLOSE])
    expect(await fresh.outcome((await bodyOf(fresh.hook.fire(message, { via }))).alert)).toMatchObject(DONE);

  await apiClient(via, revoked.key).get('/v1/identity').expect(200);
  await stack.sql('UPDATE api_keys SET revoked_at = NOW() WHERE id = ?', [revoked.id]);
  await apiClient(via, revoked.key).get('/v1/identity').expect(401);

  await run(BUY_ALERT);
  await hook.fire(BUY_ALERT, { via }).expect(200);
  await bodyOf(hook.delete());
  await hook.fire(BUY_ALERT, { via }).expect(404);

  await apiClient(via, stack.key).post(`/v1/accounts/${account.id}/kill-switch`).expect(200);
  await untilFlat(account);
  expect(Object.keys(load.statuses).filter((status) => !(Number(status) < 500))).toEqual([]);
});
