/** Instructions that reach all that an account holds, whoever opened it. A trigger gives them here. */
import { describe, expect, it } from 'vitest';
import { BUY, CLOSE, DONE, KINDS, hookedAccount, untilPositions } from '../hooks/alerts.js';
import { Clock, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack();

const CLOSE_ALL = { action: 'close_all' };
const MARKET = { symbol: 'EURUSD', type: 'buy', volume: 1 };
const LIMIT = { ...MARKET, type: 'buy_limit', price: 1.05 };
const byHand = (account, trade = {}) => account.manual({ action: 'open', ...MARKET, ...trade });

/** Resolves, once it has fired, with a function that waits for its outcome. */
async function fire(account, then: object) {
  const at = new Date(Clock.nowMs() + 2000).toISOString();
  const { id } = await bodyOf(account.post('/triggers', { when: { at }, then }));
  const until = (shape: object) =>
    eventually(
      async () => {
        const { items } = await bodyOf(account.get('/triggers'));
        expect(items.find((trigger) => trigger.id === id)).toMatchObject(shape);
      },
      { timeoutMs: 60_000 },
    );
  await until({ state: 'fired' });
  return (outcome: object) => until({ outcome });
}
const carryOut = async (account, then: object, outcome: object = DONE) => (await fire(account, then))(outcome);

describe.concurrent.each(KINDS)('on a %s account', (margin_mode) => {
  it("close_all takes a hook's, a call's and a person's trades, and the hook goes on as before", async () => {
    const { account, run, held, owned } = await hookedAccount(stack, { margin_mode });
    await account.setPrice('GBPUSD', 1.3, 1.3001);
    await run({ ...BUY, trailing: { distance: 50 } });
    await run({ ...BUY, entry: { type: 'limit', price: 1.06 } });
    await byHand(account);
    await bodyOf(account.placeOrder({ ...MARKET, symbol: 'GBPUSD', type: 'sell' }));
    await bodyOf(account.placeOrder(LIMIT));

    await carryOut(account, CLOSE_ALL);
    expect([await held(), await account.orders()]).toEqual([[], []]);
    expect(await owned()).toMatchObject({ lanes: [], managed_stops: [] });

    expect(await run(BUY)).toMatchObject(DONE);
    await byHand(account);
    expect(await run(CLOSE)).toMatchObject(DONE);
    expect(await held()).toEqual(['buy 1']);
  });

  it("a partial close is of all the lots on the symbol, by its common name, and leaves the hook's exit right", async () => {
    const { account, run, held } = await hookedAccount(stack, { margin_mode, symbol_suffix: '.pro' });
    await account.setPrice('GBPUSD.pro', 1.3, 1.3001);
    await byHand(account, { symbol: 'GBPUSD.pro', volume: 3 });
    await run({ ...BUY, lots: 1 });
    await byHand(account, { symbol: 'EURUSD.pro' });
    await carryOut(account, { action: 'close', symbol: 'EURUSD', portion: { percent: 25 } });
    expect(await held()).toEqual(margin_mode === 'netting' ? ['buy 3', 'buy 1.5'] : ['buy 3', 'buy 0.5', 'buy 1']);
    await run(CLOSE);
    expect(await held()).toEqual(['buy 3', margin_mode === 'netting' ? 'buy 0.5' : 'buy 1']);
  });

  it.each(['timeout_executed', 'timeout_not_executed', 'partial_fill', 'lag_all'])(
    'close_all is done only when nothing is left, and opens nothing, after %s',
    async (fault) => {
      const account = await stack.paperAccount({ margin_mode });
      await byHand(account);
      await byHand(account);
      await account.inject(fault);
      await carryOut(account, CLOSE_ALL);
      expect(await account.positions()).toEqual([]);
      await stack.time.sleep(3000);
      expect(await account.positions()).toEqual([]);
    },
  );

  it.each(['late_fill', 'lag_all'])('close_all waits for an earlier order that shows late, after %s', async (fault) => {
    const account = await stack.paperAccount({ margin_mode });
    await account.inject(fault, { ms: 9000 });
    await account.placeOrder(MARKET);
    await carryOut(account, CLOSE_ALL);
    await stack.time.sleep(9000);
    expect([await account.positions(), await account.sends()]).toEqual([[], 2]);
  });
});

describe.concurrent('an exit that has to wait', () => {
  it('leaves what is opened in the meantime', async () => {
    const account = await stack.paperAccount();
    await byHand(account);
    await account.inject('reject', { count: 5 });
    const ended = await fire(account, CLOSE_ALL);
    await eventually(async () => expect(await account.sends()).toBeGreaterThan(0));
    await byHand(account, { volume: 2 });
    await ended(DONE);
    expect(await account.positions()).toMatchObject([{ volume: 2 }]);
  });

  it("voids a hook's earlier entry that still waits, and not its later one", async () => {
    const { account, send, outcome, held } = await hookedAccount(stack);
    await account.inject('link_down');
    const earlier = await send(BUY);
    const ended = await fire(account, CLOSE_ALL);
    await stack.time.sleep(1000);
    const later = await send({ ...BUY, lots: 0.2 });
    await account.clearFaults();
    expect(await outcome(earlier)).toMatchObject({ state: 'refused', reason: 'voided' });
    expect(await outcome(later)).toMatchObject(DONE);
    await ended({ state: 'nothing_to_do' });
    expect(await held()).toEqual(['buy 0.2']);
  });
});

describe.concurrent('a modify', () => {
  it("gives a plan to all that can take it, and leaves a hook's plan as it is", async () => {
    const { account, run } = await hookedAccount(stack);
    await run({ ...BUY, trailing: { distance: 50 } });
    await byHand(account);
    const then = { action: 'modify', symbol: 'EURUSD', trailing: { distance: 20 } };
    await carryOut(account, then, { state: 'partial', reason: 'plan_clash' });
    await untilPositions(account, [{ sl: 1.095 }, { sl: 1.098 }]);
  });

  it("sets the stop of anyone's pending order", async () => {
    const account = await stack.paperAccount();
    await bodyOf(account.placeOrder(LIMIT));
    await carryOut(account, { action: 'modify', symbol: 'EURUSD', sl: { pips: 20 } });
    expect(await account.orders()).toMatchObject([{ sl: 1.048 }]);
  });
});
