import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bodyOf, useStack } from '../support/index.js';
import { readBooks } from './books.mjs';

const stack = await useStack();
const BUY = { symbol: 'EURUSD', type: 'buy', volume: 0.1 };

it('counts an order that the broker is working on as lots at stake, unless it closes a position', async () => {
  const account = await stack.paperAccount();
  const { result } = await bodyOf(account.placeOrder(BUY));
  await account.inject('placed_then_rejected', { count: 2, ms: 60_000 });
  await account.close(result.order);
  await account.placeOrder({ ...BUY, symbol: 'GBPUSD', volume: 0.02 });
  expect(await account.orders()).toHaveLength(2);

  const { rises } = readBooks(join(stack.dataDir, 'host', 'paper', `${account.id}.jsonl`));
  expect(rises.map(({ lots }) => lots)).toEqual([0.1, 0.12]);
});
