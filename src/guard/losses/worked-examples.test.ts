/** The examples that prop firms give of their own rules, with their figures. The initial balance is 100,000. */
import { expect, it } from 'vitest';
import { limited } from './account.fixture.js';

const daily = (percent: number, of = 'initial', basis = 'balance') => ({ daily_loss: { percent, of, basis } });
const E8_ONE = { max_drawdown: { percent: 6, trailing: 'balance', lock_at_initial: true, on_payout: 'keep' } };
const tradedTo = (account, balance: number) => account.trade(balance - account.balance);

it("1: FTMO 2-Step's daily floor is 5,000 below each day's opening balance", () => {
  const account = limited(daily(5));
  const floors = [100_000, 102_000, 101_000].map((balance) => tradedTo(account, balance).nextDay().dailyFloor);
  expect(floors).toEqual([95_000, 97_000, 96_000]);
});

it("2: an open loss breaches FTMO's static floor", () => {
  const account = limited({ max_drawdown: { percent: 10 } }).trade(-8000);
  const position = account.open();
  const gaugeAt = (floating: number) => account.float(position, floating).gauges.max_drawdown;
  expect(gaugeAt(-2001)).toMatchObject({ breach_floor: 90_000, used: 10_001, left: 0 });
  expect([gaugeAt(-2000).left, gaugeAt(-1999.99).left]).toEqual([0, 0.01]);
});

it("3: FTMO 1-Step's floor trails the day's closing balance", () => {
  const account = limited({ max_drawdown: { percent: 10, trailing: 'day_end_balance' } });
  const floors = [100_000, 104_000, 103_000].map((balance) => tradedTo(account, balance).nextDay().floor);
  expect(floors).toEqual([90_000, 94_000, 94_000]);
});

it("4: FundedNext adds the day's closed profit to what is left", () => {
  expect(limited(daily(5)).trade(2000).gauges.daily_loss).toMatchObject({ breach_floor: 95_000, left: 7000 });
});

it('5: The5ers takes 5% of the equity at the reset where that is higher', () => {
  const account = limited(daily(5, 'opening', 'higher'));
  expect(account.float(account.open(), 10_000).nextDay().dailyFloor).toBe(104_500);
});

it.each([1000, -1000])('6: Alpha goes by the balance, with %d open at the reset', (floating) => {
  const account = limited(daily(5, 'opening'));
  expect(account.float(account.open(), floating).nextDay().dailyFloor).toBe(95_000);
});

it("7: Alpha One's floor trails the balance", () => {
  const account = limited(E8_ONE);
  expect([100_000, 102_000, 106_000].map((to) => tradedTo(account, to).floor)).toEqual([94_000, 96_000, 100_000]);
});

it("8: E8's daily floor is 4,000 below the opening balance", () => {
  const account = limited(daily(4));
  expect([102_500, 99_200].map((to) => tradedTo(account, to).nextDay().dailyFloor)).toEqual([98_500, 95_200]);
});

it("9: E8 One's floor never falls, and locks at the initial balance", () => {
  const account = limited(E8_ONE);
  const floors = [102_000, 99_000, 100_000, 107_000].map((balance) => tradedTo(account, balance).floor);
  expect(floors).toEqual([96_000, 96_000, 96_000, 100_000]);
});

it("10: a payout leaves E8 One's floor where it is", () => {
  const account = limited(E8_ONE).trade(3000);
  expect([account.floor, account.transfer(-3000).floor]).toEqual([97_000, 97_000]);
});

it("11: the first payout takes E8 Pro's floor to the initial balance", () => {
  const account = limited({ max_drawdown: { percent: 8, on_payout: 'lock' } }).trade(5000);
  expect([account.floor, account.transfer(-2000).floor]).toEqual([92_000, 100_000]);
});

it("12: FTMO's best day may be half of the winning days' profit", () => {
  const account = limited({ best_day: { percent: 50, of: 'winning_days' } }).trade(5000);
  expect(account.standing.progress.best_day).toMatchObject({ share_percent: 100, met: false, profit_needed: 5000 });
  for (const profit of [3000, -1000, 2000]) account.nextDay().trade(profit);
  expect(account.standing.progress.best_day).toMatchObject({ profit: 5000, share_percent: 50, met: true });
});

it("13: E8's best day of 1,500 is more than 35% of a net profit of 3,100", () => {
  const account = limited({ best_day: { percent: 35, of: 'net' } });
  for (const profit of [1100, 900, -400, 1500]) account.trade(profit).nextDay();
  expect(account.standing).toEqual({
    progress: { best_day: { max_percent: 35, profit: 1500, share_percent: 48.39, met: false, profit_needed: 1185.72 } },
    bars: [],
  });
  const isMetAfter = (profit: number) => account.trade(profit).standing.progress.best_day.met;
  expect([isMetAfter(1185.71), isMetAfter(0.01)]).toEqual([false, true]);
});
