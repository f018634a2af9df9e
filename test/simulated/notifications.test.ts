import { describe, expect, it } from 'vitest';
import { BUY } from '../api/samples.js';
import { createHook } from '../hooks/hook-client.mjs';
import { listening, recorder } from '../notifications/listening.js';
import { keyOf } from '../support/people.mjs';
import { bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({ env: { ALLOW_PRIVATE_ADDRESSES: '127.0.0.1/32', TERMINAL_DOWN_MS: 500 } });

it('tells of each topic, and of nothing that a channel has not asked for', async () => {
  const { workspace, owner, add, account } = await listening(stack);
  const [all, few] = [await recorder(), await recorder()];
  await add({
    kind: 'webhook',
    url: all.url,
    topics: ['fill', 'alert', 'request', 'terminal', 'limit', 'kill_switch', 'approval'],
  });
  await add({ kind: 'webhook', url: few.url, topics: ['approval'] });
  const told = (type: string) => eventually(() => expect(all.events().map((event) => event.type)).toContain(type));

  await (await createHook(workspace, { targets: [account], notify: true })).fire('nonsense');
  await account.as((await keyOf(owner, { budget: { approval_above_lots: 0 } })).key).placeOrder(BUY);
  await account.inject('timeout_executed');
  await account.settled((await bodyOf(account.placeOrder({ ...BUY, sl: 1.09 }))).request);
  await account.setPrice('EURUSD', 1.08, 1.0801);
  await bodyOf(owner.put(`/v1/accounts/${account.id}/limits`, { daily_loss: { amount: 100 } }));
  await Promise.all(['alert_refused', 'approval_wanted', 'request_unknown', 'limit_breached', 'kill_switch'].map(told));
  await account.inject('link_down');
  await told('terminal_down');
  await account.clearFaults();
  await told('terminal_back');

  expect(
    all
      .events()
      .filter(({ type }) => type === 'fill')
      .map(({ message }) => message),
  ).toEqual(['Bought 0.1 EURUSD at 1.1001.', 'Closed 0.1 EURUSD at 1.08 by its stop loss, with a result of -201.']);
  expect(few.events()).toMatchObject([{ type: 'approval_wanted', message: expect.stringContaining('/app/approve/') }]);
});

it('tells once of a deal that reaches history long after it was made', async () => {
  const { add, account } = await listening(stack);
  const hook = await recorder();
  const { id } = await add({ kind: 'webhook', url: hook.url, topics: ['fill'] });
  await stack.sql('UPDATE channels SET created_at = created_at - INTERVAL 2 HOUR WHERE id = ?', [id]);
  await account.inject('lag_deals', { ms: 2000 });
  await bodyOf(account.placeOrder(BUY));
  // When the lag ends, the deal is an hour old by the broker's clock.
  await account.inject('clock_shift');

  const messages = () => hook.events().map(({ message }) => message);
  await eventually(() => expect(messages()).toEqual(['Bought 0.1 EURUSD at 1.1001.']), { timeoutMs: 30_000 });
  await account.manual({ action: 'open', ...BUY, volume: 0.2 });
  await eventually(() => expect(messages().slice(1)).toEqual(['Bought 0.2 EURUSD at 1.1001.']));
});

describe('a fill from while a channel did not want fills is never sent to it', () => {
  const buy = (account, volume: number) => bodyOf(account.placeOrder({ ...BUY, volume }));
  const untilOnly = (hook, volume: number) =>
    eventually(() =>
      expect(hook.events().map(({ message }) => message)).toEqual([`Bought ${volume} EURUSD at 1.1001.`]),
    );

  it.each([
    ['turned on', []],
    ['turned off and on again', ['fill']],
  ])('when they are %s', async (_, first) => {
    const { add, account, owner, base } = await listening(stack);
    const hook = await recorder();
    const { id } = await add({ kind: 'webhook', url: hook.url, topics: ['limit', ...first] });
    await bodyOf(owner.patch(`${base}/${id}`, { topics: [] }));
    await stack.time.sleep(1000);
    await buy(account, 0.1);
    await stack.time.sleep(1000);
    await bodyOf(owner.patch(`${base}/${id}`, { topics: ['fill'] }));
    await buy(account, 0.2);
    await untilOnly(hook, 0.2);
  });

  it('when it is added while another channel still waits for that fill', async () => {
    const { add, account } = await listening(stack);
    const [old, added] = [await recorder(), await recorder()];
    await add({ kind: 'webhook', url: old.url, topics: ['fill'] });
    await account.inject('lag_deals', { ms: 3000 });
    await buy(account, 0.1);
    await stack.time.sleep(1000);
    await add({ kind: 'webhook', url: added.url, topics: ['fill'] });
    await untilOnly(old, 0.1);
    await buy(account, 0.2);
    await untilOnly(added, 0.2);
  });
});

it("takes a test's outcome as the channel's status, and audits it", async () => {
  const { add, owner, base, channels } = await listening(stack);
  const hook = await recorder({ answer: () => [hook.calls.length === 1 ? 500 : 200, {}] });
  const { id } = await add({ kind: 'webhook', url: hook.url });
  await bodyOf(owner.post(`${base}/${id}/test`));
  expect(await channels()).toMatchObject([{ last_error: 'It answered HTTP 500.', last_sent_at: null }]);
  await bodyOf(owner.post(`${base}/${id}/test`));
  expect(await channels()).toMatchObject([{ last_error: null, last_sent_at: expect.any(String) }]);
  expect((await bodyOf(owner.get('/v1/audit'))).items.slice(0, 2)).toMatchObject(
    [true, false].map((ok) => ({ action: 'channel.test', subject: id, details: { name: 'Alarm', ok } })),
  );
});
