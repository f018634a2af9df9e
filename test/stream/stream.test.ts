import { expect, it } from 'vitest';
import { BUY, BUY_LIMIT } from '../api/samples.js';
import { createHook } from '../hooks/hook-client.mjs';
import { bodyOf, useStack } from '../support/index.js';
import { seedPerson } from '../support/people.mjs';
import { openStream } from './socket.mjs';

const stack = await useStack();
/** Every socket is on this node, and every call goes to the other. */
const { url } = await stack.addGateway('api');
await stack.ready();

async function watchedAccount() {
  const account = await stack.paperAccount();
  return { account, stream: await openStream(url, stack.key, account.id) };
}

it('says subscribed first, answers ping, and gives the figures', async () => {
  const { account, stream } = await watchedAccount();
  expect(stream.frames[0]).toEqual({ type: 'subscribed', account: account.id });
  stream.socket.send('ping');
  await stream.take('pong');
  await bodyOf(account.placeOrder(BUY));
  expect(await stream.take('account', ({ positions }) => positions === 1)).toMatchObject({
    connected: true,
    balance: 10_000,
    equity: 9999,
    orders: 0,
  });
});

it('refuses an upgrade as REST would', async () => {
  const { id } = await stack.paperAccount();
  const refusal = (key, headers?) =>
    openStream(url, key, id, headers).catch(({ status, body }) => [status, body.error]);
  const { cookie } = await seedPerson(stack);
  expect(await refusal('', {})).toEqual([401, 'missing_api_key']);
  expect(await refusal('fg_wrong')).toEqual([401, 'invalid_api_key']);
  expect(await refusal((await stack.newWorkspace()).key)).toEqual([404, 'no_such_account']);
  expect(await refusal('', { Cookie: cookie, Origin: 'http://127.0.0.1:1' })).toEqual([403, 'forbidden_origin']);
  expect((await stack.api.get(`/v1/accounts/${id}/stream`)).status).toBe(426);
});

it('tells of a request, its deal, a pending order and a stop loss', async () => {
  const { account, stream } = await watchedAccount();
  const request = await bodyOf(account.placeOrder({ ...BUY, sl: 1.09 }));
  expect(await stream.take('request')).toEqual({ type: 'request', ...request });
  expect((await stream.take('deal')).deal).toMatchObject({ ticket: request.result.deal, entry: 'in', volume: 0.1 });

  const { result } = await bodyOf(account.placeOrder(BUY_LIMIT));
  expect(await stream.take('transaction', ({ transaction }) => transaction === 'order_add')).toMatchObject({
    order: result.order,
    price: 1.05,
  });

  await account.setPrice('EURUSD', 1.08, 1.0801);
  expect((await stream.take('deal')).deal).toMatchObject({ entry: 'out', reason: 'sl' });
});

it('sends the ticks that were asked for, and keeps the set when a new one is refused', async () => {
  const { account, stream } = await watchedAccount();
  expect(await stream.askTicks(['EURUSD'])).toEqual({
    type: 'response',
    id: '7',
    status: 200,
    body: { symbols: ['EURUSD'] },
  });
  await stream.take('tick', ({ bid }) => bid === 1.1);
  expect(await stream.askTicks(Array.from({ length: 101 }, (_, n) => `S${n}`))).toMatchObject({
    status: 422,
    body: { error: 'too_many_symbols' },
  });
  stream.socket.send('{"id":');
  expect(await stream.take('error')).toMatchObject({ error: 'invalid_request' });
  await account.setPrice('EURUSD', 1.2, 1.2001);
  expect(await stream.take('tick', ({ bid }) => bid === 1.2)).toMatchObject({ symbol: 'EURUSD', ask: 1.2001 });
});

it('tells of an alert, its delivery and the kill switch', async () => {
  const { account, stream } = await watchedAccount();
  const hook = await createHook(stack, { targets: [account] });
  const { id } = await hook.run({ action: 'open', symbol: 'EURUSD', side: 'buy', lots: 0.1 });
  expect((await stream.take('alert')).alert).toMatchObject({ id });
  expect((await stream.take('delivery')).delivery).toMatchObject({ state: 'done' });
  await bodyOf(account.post('/kill-switch'));
  expect(await stream.take('kill_switch')).toMatchObject({ engaged: true });
});

it("closes a credential's sockets when it is revoked, and no others", async () => {
  const { account, stream: other } = await watchedAccount();
  const person = await seedPerson(stack);
  const { id, key } = await bodyOf(person.post('/v1/keys', { name: 'stream', scopes: ['read'] }));
  const ofKey = await openStream(url, key, account.id);
  const ofSession = await openStream(url, '', account.id, { Cookie: person.cookie, Origin: url });
  await bodyOf(person.delete(`/v1/keys/${id}`));
  expect(await ofKey.closed).toBe(1008);
  await bodyOf(person.delete('/v1/session'));
  expect(await ofSession.closed).toBe(1008);
  expect(other.socket.readyState).toBe(other.socket.OPEN);
});

it('says lagged when events may have been lost with Redis', async () => {
  const { stream } = await watchedAccount();
  await stack.redis.stop();
  await stack.redis.start();
  expect((await stream.take('lagged')).missed).toBeGreaterThan(0);
  await stack.ready();
});

it('is silent while the host is away, and says when the account is back', async () => {
  const { stream } = await watchedAccount();
  await stack.host.kill();
  await stream.take('engine_disconnected');
  stream.frames.length = 0;
  expect(await stream.askTicks(['EURUSD'])).toMatchObject({ status: 200 });
  expect(stream.frames).toEqual([]);
  await stack.host.start();
  await stream.take('status', ({ status }) => status === 'connected');
  await stream.take('tick');
});
