/** The record of trades, on the paper broker. */
import { expect, it } from 'vitest';
import { bodyOf, useSimulatedStack } from '../support/simulated/index.js';
import { moveTo, NETTING, open } from './copying.js';

const stack = await useSimulatedStack({ at: '2051-01-04T10:00:00Z' });
const tradesOf = async (account) => (await bodyOf(stack.api.get(`/v1/trades?account=${account.id}`))).items;

it('splits a netted reversal into two trades, each with its own commission', async () => {
  const account = await stack.paperAccount({ ...NETTING, commission_per_lot: 7 });
  await moveTo([account], 1.1);
  const words = { accounts: [account.id], symbol: 'EURUSD', side: 'buy', lots: 1, sl: { price: 1.0981 }, tag: 'trend' };
  await bodyOf(stack.api.post('/v1/trades', { ...words, note: 'Higher low' }, { key: 'a' }));
  await moveTo([account], 1.1041);
  await open(account, -3);

  const [short, long] = await tradesOf(account);
  expect(long).toMatchObject({
    source: { kind: 'rest', tag: 'trend' },
    note: 'Higher low',
    first_risk: 200,
    profit: 400,
    commission: -7,
    net: 393,
    r: 1.97,
    ending: 'reversed',
    ended_by: { kind: 'manual' },
  });
  expect(short).toMatchObject({ state: 'open', side: 'sell', open_lots: 2, net: -14, source: { name: 'By hand' } });
});
