/** A challenge's floors and progress, from the paper broker's own deals. An account starts with 10,000. */
import { expect, it } from 'vitest';
import { BUY } from '../api/samples.js';
import { limitedOn, moveTo, riskOf, ruleOf } from '../guard/limited.js';
import { seedPerson } from '../support/people.mjs';
import { bodyOf, Clock, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({ at: '2051-01-02T10:00:00Z' });
const owner = await seedPerson(stack);
await stack.sql("UPDATE sessions SET expires_at = '2052-01-01'");

const ENTRY = { ...BUY, volume: 0.01, sl: 1.05 };
const CHALLENGE = {
  initial_balance: 10_000,
  daily_loss: { percent: 5, of: 'initial', basis: 'balance' },
  max_drawdown: { percent: 10, trailing: 'day_end_balance', on_payout: 'keep' },
  min_trading_days: { days: 4 },
};

const limit = (account, limits: object) => bodyOf(owner.put(`/v1/accounts/${account.id}/limits`, limits));
const floorsOf = async (account) => Object.values((await riskOf(account)).gauges).map((gauge) => gauge.breach_floor);
const barsOf = async (account) => (await riskOf(account)).entries_barred_by;
const noticesOf = async (account) =>
  (await bodyOf(stack.api.get('/v1/notices'))).items.filter((notice) => notice.account === account.id);

/** Opens a lot by hand, and moves the price to where it makes `profit`. */
async function opened(account, profit: number) {
  await moveTo(account, 1.1);
  const { position } = await account.manual({ action: 'open', ...BUY, volume: 1 });
  await moveTo(account, Number((1.1001 + profit / 100_000).toFixed(4)));
  return position;
}
const trade = async (account, profit: number) => bodyOf(account.close(await opened(account, profit)));

async function nextDay() {
  await stack.time.skipTo(Clock.nowMs() + 86_400_000);
  await stack.time.sleep(6000);
}

it('starts from the history when it is set in mid-challenge, and counts a day that ended during an outage', async () => {
  const account = await stack.paperAccount();
  await trade(account, 600);
  await nextDay();
  await account.transfer({ amount: -300 });
  await trade(account, -100);
  await limit(account, { ...CHALLENGE, profit_target: { percent: 20 } });
  expect(await floorsOf(account)).toEqual([9800, 9600]);
  expect((await riskOf(account)).progress.min_trading_days).toMatchObject({ done: 2, today_counts: true });
  // Without a target, only the days since the payout count.
  await limit(account, CHALLENGE);
  expect(await floorsOf(account)).toEqual([9800, 9600]);
  expect((await riskOf(account)).progress.min_trading_days).toMatchObject({ done: 1, today_counts: true });

  await trade(account, 700);
  await stack.gateway.stop();
  await nextDay();
  await nextDay();
  await stack.gateway.start();
  await stack.ready();
  await eventually(async () => expect(await floorsOf(account)).toEqual([10_400, 9900]));
  await limit(account, CHALLENGE);
  expect(await floorsOf(account)).toEqual([10_400, 9900]);
});

it('bars entries and says why while the history is missing, and takes it up again by itself', async () => {
  const account = await stack.paperAccount();
  await account.inject('history_empty', { count: 10_000 });
  const [tried] = (await limit(account, { ...CHALLENGE, test: true })).accounts;
  expect(tried.warnings).toContainEqual(expect.stringContaining('part of its history is missing'));
  await limit(account, CHALLENGE);
  const { body } = await account.placeOrder(ENTRY);
  expect(body).toMatchObject({ rule: 'daily_loss', value: null, message: expect.stringContaining('history') });
  expect((await barsOf(account))[0].message).toContain('part of its history is missing');
  await stack.time.sleep(40_000);
  expect(await noticesOf(account)).toMatchObject([{ kind: 'limit_near', facts: { reason: 'unmeasured' } }]);

  await bodyOf(account.delete('/paper/faults'));
  await eventually(async () => expect(await barsOf(account)).toEqual([]), { timeoutMs: 120_000 });
  expect(await ruleOf(account.placeOrder(ENTRY))).toBe('completed');
});

it('asks for the start of a challenge that has been reset, and then measures from there', async () => {
  const account = await limitedOn(stack, CHALLENGE);
  await trade(account, -400);
  await stack.time.sleep(5000);
  await account.transfer({ amount: 400 });
  const started_at = await eventually(
    async () => /back to 10,000.00 at (\S+),/.exec((await barsOf(account))[0].message)[1],
  );
  expect(await ruleOf(account.placeOrder(ENTRY))).toBe('daily_loss');
  await limit(account, { ...CHALLENGE, started_at });
  expect([await floorsOf(account), await barsOf(account)]).toEqual([[9500, 9000], []]);
});

it('pauses an entry that comes straight after the losing deal, though history lags, and lets exits pass', async () => {
  const account = await limitedOn(stack, { pause_after_losses: { losses: 2, minutes: 10 } });
  const { position: other } = await account.manual({ action: 'open', ...BUY });
  const scaled = await opened(account, -100);
  await stack.time.sleep(5000);
  for (const volume of [0.5, 0.5]) {
    await bodyOf(account.close(scaled, { volume }));
    await stack.time.sleep(5000);
  }
  expect(await ruleOf(account.placeOrder(ENTRY))).toBe('completed');

  const second = await opened(account, -100);
  await account.inject('lag_deals', { ms: 400 });
  await account.manual({ action: 'close', position: second });
  expect((await account.placeOrder(ENTRY)).body).toMatchObject({ rule: 'pause_after_losses', value: 2 });
  await moveTo(account, 1.11);
  expect(await ruleOf(account.close(other))).toBe('completed');
  expect(await barsOf(account)).toMatchObject([{ reason: 'pause_after_losses', until: expect.any(String) }]);
  await stack.time.skipTo(Clock.nowMs() + 600_000);
  expect(await ruleOf(account.placeOrder(ENTRY))).toBe('completed');
});

it('pauses after a losing trade whose last close leaves the balance as it was', async () => {
  const account = await limitedOn(stack, { pause_after_losses: { losses: 1 } });
  const position = await opened(account, -100);
  await account.manual({ action: 'close', position, volume: 0.5 });
  await moveTo(account, 1.1001);
  await stack.time.sleep(5000);
  await account.manual({ action: 'close', position });
  expect((await account.placeOrder(ENTRY)).body).toMatchObject({ rule: 'pause_after_losses', value: 1 });
});

it('allows one entry a day past the target until the days are made, and tells when nothing is left to do', async () => {
  const account = await limitedOn(stack, {
    initial_balance: 10_000,
    profit_target: { percent: 5 },
    min_trading_days: { days: 2 },
  });
  const told = async () => (await noticesOf(account)).map(({ message }) => message).sort();
  await trade(account, 600);
  expect(await ruleOf(account.placeOrder(ENTRY))).toBe('profit_target');
  await eventually(async () => expect(await told()).toEqual([expect.stringContaining('1 more day with an opening')]));

  await nextDay();
  expect(await barsOf(account)).toEqual([]);
  const rules = [await ruleOf(account.placeOrder(ENTRY)), await ruleOf(account.placeOrder(ENTRY))];
  expect(rules).toEqual(['completed', 'profit_target']);
  await eventually(async () => expect((await told())[0]).toContain('Close what is still open'), { timeoutMs: 90_000 });
});
