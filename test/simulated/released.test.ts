/** What release 0.1.0 had stored when it was killed opens in today's code, and its work goes on. See released/make.mjs. */
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CLOSE, DONE, untilPositions } from '../hooks/alerts.js';
import { hookClient } from '../hooks/hook-client.mjs';
import { untilConnected } from '../promises/trading.js';
import { accountClient, apiClient, bodyOf, useSimulatedStack } from '../support/simulated/index.js';

const stored = (name: string) => join(import.meta.dirname, 'released', name);
const facts = JSON.parse(readFileSync(stored('facts.json'), 'utf8'));

const stack = await useSimulatedStack({
  at: Date.parse(facts.killedAt) + 60_000,
  env: { SECRET_KEY: facts.secretKey },
  async prepare(empty) {
    cpSync(stored('host'), join(empty.dataDir, 'host'), { recursive: true });
    for (const statement of readFileSync(stored('database.sql'), 'utf8').trim().split('\n')) await empty.sql(statement);
  },
});

function scene({ account: id, hook }) {
  const account = accountClient(stack.url, facts.apiKey, id);
  return { account, hook: hookClient({ url: stack.url, key: facts.apiKey }, hook) };
}

/** The idempotency keys of the account's requests, oldest first, without their ids and tickets. */
async function keysOf({ id }) {
  const rows = await stack.sql('SELECT idempotency_key AS `key` FROM trade_requests WHERE account_id = ? ORDER BY id', [
    id,
  ]);
  return rows.map(({ key }) => String(key).replace(/^(hk|fg:\w+):.*:0*(\d+)$/, '$1 $2'));
}

it('sends the exit that was waiting once, when the broker is back', async () => {
  const { account, hook } = scene(facts.exit);
  await stack.time.sleep(5000);
  expect((await hook.alert(facts.exit.alert)).deliveries).toMatchObject([
    { state: 'running', reason: 'account_not_connected' },
  ]);
  await account.clearFaults();
  expect((await hook.outcome(facts.exit.alert)).deliveries).toMatchObject([DONE]);
  await stack.time.sleep(10_000);
  expect([await account.positions(), await keysOf(account)]).toEqual([[], ['hk 1', 'hk 1']]);
  expect(await account.sends()).toBe(facts.exit.sends + 1);
});

it('can run the migration again, as after a run that was cut short', async () => {
  const plans = () => stack.sql('SELECT * FROM exit_plans ORDER BY account_id');
  const before = await plans();
  await stack.sql("DELETE FROM migrations WHERE name = 'Execution1798156800013'");
  await stack.gateway.restart();
  await stack.ready();
  expect([before.length, await plans()]).toEqual([2, before]);
});

it('closes the rung that is left once, repeats none, and goes on trailing', async () => {
  const { account, hook } = scene(facts.ladder);
  await untilConnected(account);
  await account.setPrice('EURUSD', 1.1021, 1.1022);
  await stack.time.sleep(10_000);
  expect([await account.positions(), await account.sends()]).toMatchObject([
    [{ volume: 0.5, sl: 1.0971 }],
    facts.ladder.sends,
  ]);

  await account.setPrice('EURUSD', 1.1031, 1.1032);
  await untilPositions(account, [{ volume: 0.25, sl: 1.0981, tp: 1.1041 }]);
  await stack.time.sleep(10_000);
  expect(await account.sends()).toBe(facts.ladder.sends + 2);
  expect((await keysOf(account)).filter((key) => key.startsWith('fg:rung'))).toEqual([
    'fg:rung 0',
    'fg:rung 1',
    'fg:rung 2',
  ]);

  expect([(await hook.run(CLOSE)).deliveries, await account.positions()]).toMatchObject([[DONE], []]);
});

it('runs the ladder of an order that fills after the upgrade', async () => {
  const { account } = scene(facts.pending);
  await untilConnected(account);
  expect((await bodyOf(account.get('/owned'))).managed_stops).toMatchObject([
    { position: null, ladder: { length: 3 } },
  ]);
  await account.setPrice('EURUSD', 1.0989, 1.099);
  await untilPositions(account, [{ volume: 1 }]);
  await account.setPrice('EURUSD', 1.1, 1.1001);
  await untilPositions(account, [{ volume: 0.75 }]);
});

it('words the audit entries that it had stored, by name', async () => {
  const { items } = await bodyOf(apiClient(stack.url, facts.apiKey).get('/v1/audit?limit=200'));
  const old = items.filter(({ created_at }) => created_at < facts.killedAt).map(({ summary }) => summary);
  expect(old).toContain('The key "test" created the account "Paper 13080330".');
  expect(old.join(' ')).not.toMatch(/_|undefined|unknown/);
});
