/** One round of mixed traffic. Each step checks its outcome, so that a run cannot level off by doing nothing. */
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { createHook } from '../hooks/hook-client.mjs';
import { openStream } from '../stream/socket.mjs';
import { bodyOf } from '../support/client.mjs';
import { eventually } from '../support/eventually.mjs';
import { seedPerson } from '../support/people.mjs';
import { startRecorder } from '../support/servers.mjs';

/** It follows the paper broker's random walk. EURUSD is moved by the steps that need a certain price. */
const MOVING = 'GBPUSD';
const BUY = { symbol: MOVING, type: 'buy', volume: 0.1, sl: 1.12 };
const BALANCE = 1_000_000;
const LIMITS = {
  max_lots_per_order: 1,
  max_entries_per_day: 10_000,
  max_requests_per_day: 100_000,
  on_manual_breach: 'close',
  initial_balance: BALANCE,
  daily_loss: { percent: 4, of: 'initial', basis: 'balance' },
  max_drawdown: { percent: 8, trailing: true },
  profit_target: { percent: 10 },
  min_trading_days: { days: 4 },
  best_day: { percent: 50 },
};
/** Long enough for the trade record, the lanes and the notices to catch up. */
const QUIET_MS = 3000;

/** Resolves with a function that plays one round. */
export async function startTraffic(stack) {
  const open = (name, settings) => stack.paperAccount({ name, balance: BALANCE, ...settings });
  const [limited, planned, alerted] = [await open('Limited'), await open('Planned'), await open('Alerted')];
  const [leader, follower] = [await open('Leader'), await open('Follower')];
  await bodyOf(limited.put('/limits', LIMITS));
  await bodyOf(
    stack.api.post('/v1/copiers', { name: 'Copier', leader: leader.id, followers: [{ account: follower.id }] }),
  );
  const hook = await createHook(stack, { targets: [alerted] });

  const webhook = await startRecorder();
  stack.atStop(async () => webhook.stop());
  const owner = await seedPerson(stack);
  const channel = { name: 'Webhook', kind: 'webhook', url: webhook.url, topics: ['fill', 'alert'] };
  await bodyOf(owner.post(`/v1/workspaces/${stack.workspace}/channels`, channel));

  const stream = await watch(stack, limited);
  stack.atStop(async () => stream.socket.terminate());
  await stream.askTicks([MOVING]);

  return async (nth) => {
    await orders(stack, limited);
    await wholeTrade(stack, planned, `t${nth}`);
    await triggers(planned, `g${nth}`);
    await alerts(hook, `a${nth}`);
    await copiedTrade(leader, follower);
    await shortLivedAccount(stack, await open(`Visitor ${nth}`));
    await stack.time.sleep(QUIET_MS);

    const heard = new Set(stream.frames.splice(0).map(({ type }) => type));
    assert.ok(heard.has('deal') && heard.has('tick'), `The stream sent only ${[...heard]}.`);
    await eventually(() => assert.ok(webhook.calls.splice(0).length > 0, 'The webhook was told nothing.'));
  };
}

const key = () => ({ key: randomUUID() });
const watch = (stack, { id }) => stack.time.during(openStream(stack.url, stack.key, id));

async function completed(call) {
  const body = await bodyOf(call);
  assert.equal(body.state, 'completed', JSON.stringify(body));
  return body;
}

const untilHolding = (account, lots) =>
  eventually(async () => {
    const held = (await account.positions()).map(({ volume }) => volume);
    assert.deepEqual(held, lots);
  });

/** It leaves a position open, whose equity moves until the next round closes it. */
async function orders(stack, account) {
  await completed(account.placeOrder(BUY, key()));
  await completed(
    account.placeOrder({ symbol: 'EURUSD', type: 'buy_limit', volume: 0.1, price: 1.05, sl: 1.04 }, key()),
  );
  const [{ ticket }] = await account.orders();
  await completed(account.delete(`/orders/${ticket}`));
  const refused = await account.placeOrder({ ...BUY, volume: 2 }, key());
  assert.match(refused.text, /max_lots_per_order/);
  await bodyOf(account.post('/positions/close', {}).set('Idempotency-Key', randomUUID()));

  const params = { name: 'place_order', arguments: { account: account.id, idempotency_key: randomUUID(), ...BUY } };
  const { result } = await bodyOf(stack.api.post('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params }));
  assert.equal(result.structuredContent.body.state, 'completed');
  await untilHolding(account, [BUY.volume]);
}

/** Its plan takes half at 1R and trails the rest, until the stop is hit. */
async function wholeTrade(stack, account, tag) {
  const plan = { sl: { pips: 20 }, tp: [{ r: 1, part: 50 }], trailing: { distance: { pips: 15 } } };
  const trade = { accounts: [account.id], symbol: 'EURUSD', side: 'buy', lots: 0.2, tag, ...plan };
  const { state } = await bodyOf(stack.api.post('/v1/trades', trade).set('Idempotency-Key', randomUUID()));
  assert.equal(state, 'done');
  await account.setPrice('EURUSD', 1.103, 1.1031);
  await untilHolding(account, [0.1]);
  await eventually(async () => assert.equal((await account.positions())[0].sl, 1.1015));
  await account.setPrice('EURUSD', 1.1, 1.1001);
  await untilHolding(account, []);
}

/** One opens a trade and cancels the other of its group. A third sends a notice. The kill switch closes the trade. */
async function triggers(account, group) {
  const set = (when, then, more) =>
    bodyOf(account.post('/triggers', { when: { symbol: 'EURUSD', ...when }, then, ...more }));
  await set({ above: 1.101 }, { action: 'open', side: 'buy', lots: 0.1 }, { group });
  await set({ below: 1.09 }, { action: 'open', side: 'sell', lots: 0.1 }, { group });
  await set({ above: 1.101 }, { action: 'notify', message: `Reached in ${group}` });
  await account.setPrice('EURUSD', 1.102, 1.1021);
  await untilHolding(account, [0.1]);
  await account.setPrice('EURUSD', 1.1, 1.1001);
  await bodyOf(account.post('/kill-switch'));
  await untilHolding(account, []);
  await bodyOf(account.delete('/kill-switch'));
}

async function alerts(hook, tag) {
  const opening = { action: 'open', side: 'buy', lots: 0.1, sl: { pips: 200 } };
  for (const message of [opening, { action: 'close' }]) {
    const { deliveries } = await hook.run({ ...message, symbol: MOVING, tag, event_id: randomUUID() });
    assert.equal(deliveries[0].state, 'done', JSON.stringify(deliveries));
  }
  const unreadable = await hook.fire(`Crossing ${tag}`);
  assert.equal(unreadable.body.state, 'refused');
}

async function copiedTrade(leader, follower) {
  const { position } = await leader.manual({ action: 'open', ...BUY });
  await eventually(async () => assert.equal((await follower.positions()).length, 1));
  await leader.manual({ action: 'close', position });
  await untilHolding(follower, []);
}

/** As a competition's entrant is: added, watched, traded and removed. */
async function shortLivedAccount(stack, account) {
  const stream = await watch(stack, account);
  await completed(account.placeOrder(BUY, key()));
  await stream.take('deal');
  await bodyOf(account.post('/positions/close', {}));
  await bodyOf(account.delete());
  stream.socket.terminate();
}
