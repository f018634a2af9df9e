/** P3 with the default settings: the broker's history gets five minutes to show an order whose outcome is unknown. */
import { expect, it } from 'vitest';
import { BUY, SELL, noticesOf, open } from '../promises/trading.js';
import { Clock, bodyOf, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack();
const MINUTE_MS = 60_000;

async function unknownOrder(fault: string, ms?: number) {
  const account = await stack.paperAccount();
  await account.inject(fault, { ms });
  const { request, state, handed_at } = await bodyOf(account.placeOrder(BUY, { key: 'k' }));
  expect(state).toBe('unknown');
  return {
    account,
    read: () => bodyOf(account.get(`/requests/${request}`)),
    /** Lets the time pass until the order was sent `ms` ago. */
    ageTo: (ms: number) => stack.time.sleep(Date.parse(handed_at) + ms - Clock.nowMs()),
  };
}

it.concurrent('finds an order that executes in the fifth minute, and never presumes it lost', async () => {
  const { account, read, ageTo } = await unknownOrder('late_fill', 4.5 * MINUTE_MS);
  await ageTo(4.5 * MINUTE_MS - 1000);
  expect(await read()).toMatchObject({ state: 'unknown' });

  await ageTo(4.5 * MINUTE_MS + 10_000);
  const [{ ticket }] = await account.positions();
  expect(await read()).toMatchObject({ state: 'executed', settlement: 'evidence', result: { position: ticket } });
  await account.placeOrder(BUY, { key: 'k' }).expect(200);
  expect([await noticesOf(stack, account), await account.sends()]).toEqual([['request_unknown'], 1]);
});

it.concurrent('presumes an order lost after five minutes without a trace, and bars its symbol until then', async () => {
  const { account, read, ageTo } = await unknownOrder('timeout_not_executed');
  await ageTo(5 * MINUTE_MS - 1000);
  expect(await read()).toMatchObject({ state: 'unknown' });
  expect((await account.placeOrder(SELL)).body.error).toBe('symbol_busy');

  await ageTo(5 * MINUTE_MS + 10_000);
  expect(await read()).toMatchObject({ state: 'not_executed', settlement: 'presumed' });
  expect(await noticesOf(stack, account)).toEqual(['request_unknown', 'request_presumed']);
  await account.placeOrder(BUY, { key: 'k' }).expect(409);
  expect([await account.positions(), await account.sends()]).toEqual([[], 1]);
  await open(account, SELL);
});
