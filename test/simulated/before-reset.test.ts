/** A floating loss that is allowed today, and would be a breach under the next day's floor. */
import { expect, it } from 'vitest';
import { moveTo, riskOf, ruleOf } from '../guard/limited.js';
import { BUY, untilConnected } from '../promises/trading.js';
import { bodyOf, Clock, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({ at: '2051-01-02T00:10:00Z' });
const [MINUTE_MS, DAY_MS] = [60_000, 86_400_000];
const PRAGUE = { initial_balance: 100_000, zone: 'Europe/Prague' };
const FTMO = { ...PRAGUE, daily_loss: { percent: 5, of: 'initial', basis: 'balance' } };

/** A new day, on which 3,000 have been won. Ten lots then lose 100 for each pip below 1.1. */
async function upThreeThousand(limits: object, lots = [10], settings = {}) {
  // Midnight in Prague is 23:00 UTC all winter.
  const resetMs = (Math.floor(Clock.nowMs() / DAY_MS) + 2) * DAY_MS - 60 * MINUTE_MS;
  const until = async (minutesBefore: number) => {
    await stack.time.skipTo(resetMs - minutesBefore * MINUTE_MS - 6000);
    await stack.time.sleep(6000);
  };
  await until(600);
  const account = await stack.paperAccount({ balance: 100_000, leverage: 500, ...settings });
  await moveTo(account, 1.0969);
  const { position } = await account.manual({ action: 'open', ...BUY, volume: 10 });
  await moveTo(account, 1.1);
  await account.manual({ action: 'close', position });
  await moveTo(account, 1.0999);
  for (const volume of lots) await account.manual({ action: 'open', ...BUY, volume, sl: 1.0925 });
  await bodyOf(account.put('/limits', limits));

  const notices = async () =>
    (await bodyOf(stack.api.get('/v1/notices'))).items
      .filter((notice) => notice.account === account.id && notice.kind !== 'limit_near')
      .filter(({ kind }) => !kind.startsWith('terminal_'))
      .reverse();
  return {
    account,
    until,
    notices,
    reasons: async () => (await notices()).map(({ facts }) => facts.reason),
    lots: async () => (await account.positions()).map(({ volume }) => volume),
    isKilled: async () => (await bodyOf(account.get('/kill-switch'))).engaged,
  };
}

it('warns once, closes ten minutes before the reset, and lets trading go on', async () => {
  const { account, until, notices, reasons, lots, isKilled } = await upThreeThousand(FTMO);
  for (const bid of [1.094, 1.099, 1.094]) {
    await moveTo(account, bid);
    await stack.time.sleep(6000);
  }
  expect(await notices()).toMatchObject([
    {
      kind: 'reset_ahead',
      message:
        "At the reset at 00:00 (Europe/Prague), the daily loss's floor rises to 98,000.00. The equity of 97,000.00 is " +
        'allowed today, but would then breach the limit. If it is still so at 23:50 (Europe/Prague), Fillgate closes ' +
        'losing positions until it is not.',
    },
  ]);
  await until(10.1);
  expect(await lots()).toEqual([10]);
  await until(9.8);
  expect(await lots()).toEqual([]);
  expect(await reasons()).toEqual(['floating_at_reset', 'closed_before_reset']);

  await until(-1);
  expect(await isKilled()).toBe(false);
  expect((await riskOf(account)).gauges.daily_loss).toMatchObject({ floor: 92_000, left: 5000 });
  expect(await ruleOf(account.placeOrder({ ...BUY, sl: 1.09 }))).toBe('completed');
});

it('closes only the smallest loss that is enough, when the price gets there in the last seconds', async () => {
  const { account, until, lots, isKilled } = await upThreeThousand(FTMO, [5.5, 3.5, 1]);
  await until(0.05);
  await moveTo(account, 1.094);
  await stack.time.sleep(10_000);
  expect([await lots(), await isKilled()]).toEqual([[5.5, 1], false]);
});

it('closes the oldest first where the account demands it', async () => {
  const { account, until, lots } = await upThreeThousand(FTMO, [1, 3.5, 5.5], { fifo_close: true });
  await moveTo(account, 1.094);
  await until(9);
  await eventually(async () => expect(await lots()).toEqual([5.5]));
});

it("looks ahead to a drawdown that trails the day's closing balance", async () => {
  const limits = { ...PRAGUE, max_drawdown: { percent: 5, trailing: 'day_end_balance' } };
  const { account, until, notices, lots, isKilled } = await upThreeThousand(limits);
  await moveTo(account, 1.094);
  await until(9);
  await until(-1);
  expect([await lots(), await isKilled()]).toEqual([[], false]);
  expect((await notices())[0].message).toContain("the drawdown's floor rises to 98,000.00");
});

it('raises no alarm where the day opens at its equity', async () => {
  const limits = { ...PRAGUE, daily_loss: { amount: 5000, basis: 'equity' } };
  const { account, until, notices, lots, isKilled } = await upThreeThousand(limits);
  await moveTo(account, 1.096);
  await until(5);
  await until(-1);
  expect([await notices(), await lots(), await isKilled()]).toEqual([[], [10], false]);
});

it("warns in the last hour of stops that fit today's room and not the next day's", async () => {
  const { until, notices, lots } = await upThreeThousand(FTMO);
  await until(120);
  expect(await notices()).toEqual([]);
  await until(60);
  await until(1);
  expect(await notices()).toMatchObject([
    { message: expect.stringContaining('leaves 4,900.00, and the open stops would lose 7,400.00') },
  ]);
  expect(await lots()).toEqual([10]);
});

it('tells of a close that fails, and goes on trying', async () => {
  const { account, until, reasons, lots } = await upThreeThousand(FTMO);
  await moveTo(account, 1.094);
  await account.inject('market_closed');
  await until(9);
  await eventually(async () => expect(await reasons()).toEqual(['floating_at_reset', 'reset_close']));
  await account.clearFaults();
  await eventually(async () => expect(await lots()).toEqual([]));
});

it('closes in time when it comes back half a minute before the reset', async () => {
  const { account, until, lots, isKilled } = await upThreeThousand(FTMO);
  await moveTo(account, 1.094);
  await stack.gateway.stop();
  await until(0.5);
  await stack.gateway.start();
  await stack.ready();
  await untilConnected(account);
  await stack.time.sleep(40_000);
  expect([await lots(), await isKilled()]).toEqual([[], false]);
});
