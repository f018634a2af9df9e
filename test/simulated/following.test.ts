import { expect, it } from 'vitest';
import { BUY } from '../api/samples.js';
import { accountClient, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack();
const source = await stack.paperAccount({
  symbol_suffix: '.r',
  prices: { 'EURUSD.r': [1.2, 1.2002], 'USDJPY.r': [125, 125.02] },
});
const follow = (fields, api = stack.api) =>
  api.post('/v1/accounts', { driver: 'paper', follows: source.id, ...fields });
const follower = accountClient(stack.url, stack.key, (await bodyOf(follow({ symbols: ['EURUSD.r', 'USDJPY.r'] }))).id);
const statusIs = (status: string) =>
  eventually(async () => expect((await bodyOf(follower.get('/status'))).status).toBe(status));

it("trades the source's symbols at its prices, and sends it nothing", async () => {
  await statusIs('connected');
  expect((await bodyOf(follower.get('/symbols'))).map(({ name }) => name)).toEqual(['EURUSD.r', 'USDJPY.r']);
  expect(await bodyOf(follower.get('/symbols/EURUSD.r/candles?limit=5'))).toHaveLength(5);
  expect((await bodyOf(follower.placeOrder({ ...BUY, symbol: 'EURUSD.r', sl: 1.19 }))).result.price).toBe(1.2002);
  await bodyOf(follower.placeOrder({ ...BUY, symbol: 'USDJPY.r', type: 'sell' }));
  // 200 yen of spread, at the source's rate.
  expect((await follower.positions())[1].profit).toBe(-1.6);

  await source.setPrice('EURUSD.r', 1.18, 1.1802);
  await eventually(async () => expect((await bodyOf(follower.get())).balance).toBe(9798));
  expect(await source.sends()).toBe(0);
  expect((await follower.put('/paper/prices/EURUSD.r', { bid: 1, ask: 1 })).status).toBe(422);
});

it('is disconnected while the source is, and keeps its books over a restart of the host', async () => {
  await source.inject('link_down');
  await statusIs('disconnected');
  await source.clearFaults();
  await stack.host.restart();
  await statusIs('connected');
  expect(await follower.positions()).toMatchObject([{ symbol: 'USDJPY.r', profit: -1.6 }]);
});

it('follows nothing in another workspace, no follower, and no symbol that the source lacks', async () => {
  expect((await follow({}, (await stack.newWorkspace()).api)).body.error).toBe('no_such_account');
  expect((await follow({ follows: follower.id })).status).toBe(422);
  expect((await follow({ symbols: ['EURUSD'] })).body).toMatchObject({ error: 'no_such_symbol', missing: ['EURUSD'] });
});
