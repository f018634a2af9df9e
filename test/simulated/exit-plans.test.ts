/** How exit plans are stored, and what a quote costs them. What they trade is in managed-stops.test.ts. */
import mysql from 'mysql2';
import { expect, it, vi } from 'vitest';
import { RemoteTerminal } from '../../dist/terminal/remote-terminal.js';
import { BUY, DONE, EURUSD, hookedAccount, untilPositions } from '../hooks/alerts.js';
import { bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack();
const plansOn = ({ id }) => stack.sql('SELECT target FROM exit_plans WHERE account_id = ?', [id]);

/** What the gateway reads about the account's trades while these bids are pushed, one every 100 ms. */
async function readsDuring(account, bids: number[]) {
  const calls = vi.spyOn(RemoteTerminal.prototype, 'call');
  const queries = vi.spyOn(mysql.Connection.prototype, 'addCommand');
  for (const bid of bids) {
    await account.setPrice('EURUSD', bid, Number((bid + 0.0001).toFixed(5)));
    await stack.time.sleep(100);
  }
  const methods = calls.mock.calls
    .filter((_, nth) => calls.mock.contexts[nth].account === account.id)
    .map(([method]) => method);
  const statements = queries.mock.calls
    .map(([command]) => command.sql ?? '')
    // The call that sets the price reads the account that it names, and with it whether that has a request waiting.
    .filter((sql) => sql.includes(account.id) && !sql.includes('AS idle FROM accounts'));
  vi.restoreAllMocks();
  return [
    ...methods.filter((method) => ['positions', 'tick', 'symbol'].includes(method)),
    ...statements.flatMap((sql) => /exit_plans|lane_books|trade_requests/.exec(sql) ?? []),
  ];
}

it('reads nothing for a quote that calls for nothing, a closed rung included', async () => {
  const { account, run } = await hookedAccount(stack);
  await run({
    ...BUY,
    lots: 1,
    tp: [10, 50].map((pips) => ({ pips, part: 25 })),
    trailing: { distance: 100, step: 30 },
  });
  await account.setPrice('EURUSD', 1.1011, 1.1012);
  await untilPositions(account, [{ volume: 0.75, sl: 1.09 }]);
  await stack.time.sleep(20_000);

  expect(await readsDuring(account, [1.1012, 1.1005, 1.102, 1.0995, 1.1029, 1.1011])).toEqual([]);
  expect(await readsDuring(account, [1.1051])).toEqual(expect.arrayContaining(['positions', 'trade_requests']));
  await untilPositions(account, [{ volume: 0.5, sl: 1.0951 }]);
});

it('reads nothing for a quote while it rests after a refusal, and then tries again unprompted', async () => {
  const { account, run } = await hookedAccount(stack);
  await run({ ...BUY, trailing: { distance: 50 } });
  await untilPositions(account, [{ sl: 1.095 }]);
  await stack.time.sleep(20_000);
  await account.inject('reject');
  await account.setPrice('EURUSD', 1.101, 1.1011);
  await stack.time.sleep(2000);

  expect(await readsDuring(account, [1.1011, 1.1012, 1.1013, 1.102])).toEqual([]);
  await untilPositions(account, [{ sl: 1.097 }]);
  expect(await account.sends()).toBe(4);
});

it('sends no entry whose exit plan could not be stored, and sends it once when it can', async () => {
  const { account, send, until, outcome } = await hookedAccount(stack);
  await stack.sql(`ALTER TABLE exit_plans ADD CONSTRAINT broken CHECK (account_id <> '${account.id}')`);
  const alert = await send({ ...BUY, trailing: { distance: 50 } });
  await until(alert, { state: 'running', reason: 'internal_error' });
  expect([await account.sends(), (await bodyOf(account.get('/owned'))).lanes]).toEqual([0, []]);

  await stack.sql('ALTER TABLE exit_plans DROP CONSTRAINT broken');
  expect(await outcome(alert)).toMatchObject(DONE);
  await untilPositions(account, [{ volume: 0.1, sl: 1.095 }]);
});

it("lets an add's own take-profit replace the ladder of a netted position", async () => {
  const { account, run } = await hookedAccount(stack, { margin_mode: 'netting' });
  await run({ ...BUY, lots: 1, tp: [{ pips: 10, part: 50 }], trailing: { distance: 50 } });
  await run({ ...BUY, lots: 1, tp: { pips: 100 } });
  await account.setPrice('EURUSD', 1.102, 1.1021);
  await untilPositions(account, [{ sl: 1.097 }]);
  await stack.time.sleep(5000);
  expect(await account.positions()).toMatchObject([{ volume: 2 }]);
});

it('forgets the plan of an order that was cancelled', async () => {
  const { account, run } = await hookedAccount(stack);
  await run({ ...BUY, entry: { type: 'limit', price: 1.09 }, trailing: { distance: 50 } });
  expect(await plansOn(account)).toHaveLength(1);
  await run({ action: 'cancel', ...EURUSD });
  await eventually(async () => expect(await plansOn(account)).toEqual([]));
});
