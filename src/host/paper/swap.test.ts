import { expect, it } from 'vitest';
import { paperAccount } from './paper.fixture.js';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
/** The fixture starts on a Wednesday at 15:00 on the broker's clock. */
const TO_MIDNIGHT_MS = 9 * HOUR_MS;
const RATES = { swap_long: -7, swap_short: 2.5 };

const swaps = async (account) => (await account.terminal.positions()).map(({ swap }) => swap);
const dealSwaps = async (account) => (await account.lists()).deals.map(({ swap }) => swap);

it.each([
  [undefined, [-21, -28, -35, -35, -35, -42, -49]],
  ['friday', [-7, -14, -35, -35, -35, -42, -49]],
])("is charged at the broker's midnight, seven nights a week, with %s as the triple day", async (day, expected) => {
  const account = await paperAccount({ ...RATES, swap_triple_day: day });
  await account.open({ volume: 1 });
  account.pass(TO_MIDNIGHT_MS - 1);
  expect(await swaps(account)).toEqual([0]);
  for (const [night, swap] of expected.entries()) {
    account.pass(night === 0 ? 1 : DAY_MS);
    expect(await swaps(account)).toEqual([swap]);
  }
});

it('counts in the equity, and reaches the balance with each closing deal in proportion', async () => {
  const account = await paperAccount(RATES);
  account.hold('EURUSD', 1.1);
  const long = await account.open({ volume: 1 });
  const short = await account.open({ type: 'sell', volume: 0.4 });
  account.pass(TO_MIDNIGHT_MS);
  expect(await account.terminal.account()).toMatchObject({ balance: 10_000, equity: 9982 });

  await account.close(long, { volume: 0.2 });
  expect(await swaps(account)).toEqual([-16.8, 3]);
  await account.send({ action: 'close_by', position: long.ticket, position_by: short.ticket });
  expect(await swaps(account)).toEqual([-8.4]);
  await account.close(long, { volume: 0.4 });
  expect(await dealSwaps(account)).toEqual([0, 0, -4.2, -8.4, 3, -8.4]);
  expect(await account.terminal.account()).toMatchObject({ balance: 9982, equity: 9982 });
});

it('stays on a netted position that is added to, and is booked when it turns', async () => {
  const account = await paperAccount({ ...RATES, margin_mode: 'netting' });
  await account.open({ volume: 1 });
  account.terminal.chargeSwap(1);
  await account.send({ volume: 1 });
  expect(await swaps(account)).toEqual([-7]);
  await account.send({ type: 'sell', volume: 3 });
  expect([await swaps(account), await dealSwaps(account)]).toEqual([[0], [0, 0, -7]]);
});

it('charges each night once, through restarts and a clock that is set back, and none before the open', async () => {
  const account = await paperAccount(RATES);
  account.pass(DAY_MS);
  await account.open({ volume: 1 });
  await account.reboot(() => (account.nowMs += 2 * DAY_MS));
  expect(await swaps(account)).toEqual([-14]);
  await account.reboot(() => (account.nowMs -= DAY_MS));
  expect(await swaps(account)).toEqual([-14]);
  account.pass(DAY_MS);
  expect(await swaps(account)).toEqual([-14]);
});

it('can bring about a stop-out', async () => {
  const account = await paperAccount({ swap_long: -1000 });
  await account.open({ volume: 8 });
  account.terminal.chargeSwap(1);
  expect((await account.lists()).deals.at(-1)).toMatchObject({ reason: 'so', swap: -8000 });
});
