import { expect, it } from 'vitest';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { BUY } from './samples.js';

const stack = await useStack();

const OPEN = { action: 'open', ...BUY };
const deals = (account) => bodyOf(account.get('/history/deals?from=0&to=4000000000'));
const refusal = (status: number, message: RegExp) => ({ status, body: { message: expect.stringMatching(message) } });

it('books deposits and withdrawals in the balance, and bonuses and credit beside it', async () => {
  const account = await stack.paperAccount();
  await account.transfer({ amount: 500.25 });
  await account.transfer({ amount: -100, kind: 'balance' });
  await account.transfer({ amount: 1000, kind: 'Bonus' });
  await account.transfer({ amount: -400, kind: 'credit' });
  expect(await bodyOf(account.get())).toMatchObject({ balance: 10_400.25, credit: 600, equity: 11_000.25 });
  expect((await deals(account)).map(({ type, profit }) => [type, profit]).slice(1)).toEqual([
    ['balance', 500.25],
    ['balance', -100],
    ['bonus', 1000],
    ['credit', -400],
  ]);
});

it('pays out neither margin nor credit that is not there', async () => {
  const account = await stack.paperAccount();
  await account.manual({ ...OPEN, volume: 1 });
  expect(await account.post('/paper/transfers', { amount: -9000 })).toMatchObject(refusal(422, /At most 8889\.90/));
  expect(await account.post('/paper/transfers', { amount: -1, kind: 'credit' })).toMatchObject(refusal(422, /0\.00/));
  expect(await account.post('/paper/transfers', { amount: 0.001 })).toMatchObject(refusal(422, /whole cents/));
});

it('trades by hand as a client, with no request or send, and leaves faults for Fillgate to meet', async () => {
  const account = await stack.paperAccount({ execution: 'instant' });
  await account.inject('reject');
  await account.inject('algo_trading_off');
  const { position } = await account.manual({ ...OPEN, volume: 0.3, sl: 1.09, tp: 1.2 });
  await account.manual({ action: 'levels', position, sl: 0 });
  await account.manual({ action: 'close', position, volume: 0.1 });
  expect(await account.positions()).toMatchObject([{ ticket: position, volume: 0.2, sl: 0, tp: 1.2, comment: '' }]);

  expect(await account.manual({ action: 'close', position })).toMatchObject({ sends: 0, faults: { length: 2 } });
  expect(await account.positions()).toEqual([]);
  expect((await deals(account)).slice(1)).toMatchObject(
    ['in', 'out', 'out'].map((entry) => ({ entry, reason: 'client', comment: '', magic: 0 })),
  );
  expect((await bodyOf(account.get('/requests'))).items).toEqual([]);
});

it("charges the account's swap at a rollover that is asked for", async () => {
  const account = await stack.paperAccount({ swap_long: -7, swap_triple_day: 'Friday' });
  const { position } = await account.manual({ ...OPEN, volume: 1 });
  await account.rollover(3);
  expect(await account.positions()).toMatchObject([{ swap: -21 }]);
  await bodyOf(account.close(position));
  expect((await deals(account)).at(-1)).toMatchObject({ entry: 'out', swap: -21 });
});

it('is refused by neither the limits nor the kill switch', async () => {
  const account = await stack.paperAccount();
  await bodyOf(account.put('/limits', { max_total_lots: 0.01 }));
  await bodyOf(account.post('/kill-switch', {}));
  const { deal } = await account.manual(OPEN);
  await eventually(async () => expect(await deals(account)).toContainEqual(expect.objectContaining({ ticket: deal })));
});

it.each([
  [{ ...OPEN, volume: 100 }, /10019.*free margin/],
  [{ ...OPEN, sl: 1.2 }, /10016/],
  [{ ...OPEN, volume: 0.015 }, /10014/],
  [{ action: 'close', position: 7 }, /no open position 7/],
  [{ action: 'open', symbol: 'EURUSD', type: 'buy' }, /volume.*is required for open/],
  [{ action: 'close', position: 7, sl: 1 }, /sl.*cannot go with close/],
  [{ action: 'levels', position: 7 }, /sl.*or tp is required/],
])('refuses %o with the cause', async (trade, message) => {
  const account = await stack.paperAccount();
  expect(await account.post('/paper/manual', trade)).toMatchObject(refusal(422, message));
});

it('is closed to a key with a budget, and trades for no key that lacks the trade scope', async () => {
  const account = await stack.paperAccount();
  const newKey = async (grant: object) =>
    account.as(
      (
        await stack.cli(
          'keys',
          'create',
          '--workspace',
          stack.workspace,
          '--name',
          'k',
          ...Object.entries(grant).flat(),
          '--json',
        )
      ).json.key,
    );
  const budgeted = await newKey({ '--scopes': 'read,trade,manage', '--max-lots': '0.01' });
  expect(await budgeted.post('/paper/manual', OPEN)).toMatchObject(refusal(403, /has a budget/));
  expect(await budgeted.post('/paper/transfers', { amount: 1 })).toMatchObject(refusal(403, /has a budget/));
  expect(await budgeted.post('/paper/rollover')).toMatchObject(refusal(403, /has a budget/));
  expect(await budgeted.post('/paper/faults', { kind: 'reject' })).toMatchObject(refusal(403, /has a budget/));
  expect(await budgeted.put('/paper/prices/EURUSD', { bid: 1, ask: 1 })).toMatchObject(refusal(403, /has a budget/));
  const manager = await newKey({ '--scopes': 'manage' });
  expect(await manager.post('/paper/manual', OPEN)).toMatchObject(refusal(403, /'trade' scope/));
  expect(await deals(account)).toHaveLength(1);
});
