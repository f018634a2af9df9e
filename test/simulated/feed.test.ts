/** What the feed promises: no deal is lost in an outage, and a pushed figure is acted on at once. */
import { expect, it } from 'vitest';
import { parsePairing } from '../../dist/protocol/pairing.js';
import { HostSession } from '../../dist/terminal/host-session.js';
import { limitedOn, moveTo, riskOf } from '../guard/limited.js';
import { listening } from '../notifications/listening.js';
import { BUY, untilConnected, untilFlat } from '../promises/trading.js';
import { openStream } from '../stream/socket.mjs';
import { bodyOf, Clock, eventually, useSimulatedStack } from '../support/simulated/index.js';

const HOUR_MS = 3_600_000;
const stack = await useSimulatedStack();

const fillsOf = async ({ id }) =>
  (await stack.sql("SELECT message FROM notices WHERE account_id = ? AND kind = 'fill' ORDER BY id", [id])).map(
    ({ message }) => message,
  );

async function wantingFills() {
  const { add, account, owner, base, workspace } = await listening(stack);
  const { id } = await add({ kind: 'webhook', url: 'https://127.0.0.1:1/', topics: ['fill'] });
  return { account, owner, workspace, setTopics: (topics) => bodyOf(owner.patch(`${base}/${id}`, { topics })) };
}

it('tells once of a pending order that filled five hours before the gateway came back', async () => {
  const { account } = await wantingFills();
  await bodyOf(account.placeOrder(BUY));
  await eventually(async () => expect(await fillsOf(account)).toHaveLength(1));
  await bodyOf(account.placeOrder({ ...BUY, type: 'buy_limit', volume: 0.01, price: 1.095 }));
  const link = await HostSession.open(parsePairing(stack.host.pairing), () => {});
  await stack.gateway.stop();
  await link.call('paperPrice', { account: account.id, symbol: 'EURUSD', quote: { bid: 1.094, ask: 1.0941 } });
  link.close();

  await stack.time.skipTo(Clock.nowMs() + 5 * HOUR_MS);
  await stack.gateway.start();
  await stack.ready();
  await eventually(async () =>
    expect(await fillsOf(account)).toEqual(['Bought 0.1 EURUSD at 1.1001.', expect.stringContaining('Bought 0.01')]),
  );
});

it('does not go back to its old place in the deals when fills are wanted again', async () => {
  const { account, setTopics } = await wantingFills();
  await stack.time.sleep(1000);
  await setTopics(['limit']);
  await stack.time.sleep(1000);
  await bodyOf(account.placeOrder(BUY));
  await stack.time.skipTo(Clock.nowMs() + 1.5 * HOUR_MS);
  await stack.sql('UPDATE sessions SET expires_at = ?', [new Date(Clock.nowMs() + HOUR_MS)]);
  await setTopics(['fill']);
  await bodyOf(account.placeOrder({ ...BUY, volume: 0.2 }));
  await eventually(async () => expect(await fillsOf(account)).toEqual(['Bought 0.2 EURUSD at 1.1001.']));
});

it('holds a trailing drawdown to the peak that was pushed, also after the host has restarted', async () => {
  const account = await limitedOn(stack, { max_drawdown: { amount: 500, trailing: true } });
  await account.manual({ action: 'open', ...BUY, volume: 1 });
  await moveTo(account, 1.1101);
  await eventually(async () => expect((await riskOf(account)).gauges.max_drawdown.floor).toBe(10_500));
  await stack.host.stop();
  await stack.host.start();
  await untilConnected(account);

  await moveTo(account, 1.1052);
  await stack.time.sleep(2000);
  expect(await account.positions()).toHaveLength(1);
  await moveTo(account, 1.1051);
  await stack.time.sleep(150);
  expect(await bodyOf(account.get('/kill-switch'))).toMatchObject({ engaged: true });
  await untilFlat(account);
});

it("draws the equity curve from the hosts' reports of each minute", async () => {
  const account = await stack.paperAccount();
  await account.manual({ action: 'open', ...BUY, volume: 1 });
  await stack.time.sleep(61_000);
  await moveTo(account, 1.1011);
  await stack.time.sleep(121_000);
  const { points } = await bodyOf(account.get('/equity?days=1'));
  expect(points.map(({ equity }) => equity)).toEqual([9990, 10_100, 10_100]);
});

it('gives a socket the lists of an account that was being followed already', async () => {
  const { account, owner, workspace } = await wantingFills();
  await bodyOf(owner.put(`/v1/accounts/${account.id}/limits`, { daily_loss: { amount: 500 } }));
  await bodyOf(account.post('/kill-switch'));
  await stack.time.sleep(2000);

  const stream = await openStream(stack.url, workspace.key, account.id);
  await stack.time.sleep(1500);
  expect(await stream.take('account')).toMatchObject({ connected: true, positions: 0, orders: 0 });
  stream.socket.close();
});

it('carries out a repair that no event announced, also right after another one', async () => {
  const account = await stack.paperAccount();
  const { request } = await bodyOf(account.placeOrder(BUY));
  for (const [round, sl] of [1.09, 1.095].entries()) {
    await stack.time.sleep(3000);
    // As left by a worker that died between its commit and its event.
    const repair = JSON.stringify({ kind: 'set_levels', sl, round });
    await stack.sql('UPDATE trade_requests SET repairing = 1, repair = ? WHERE id = ?', [repair, request]);
    await eventually(async () => expect(await account.positions()).toMatchObject([{ sl }]));
  }
});
