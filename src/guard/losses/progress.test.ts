import { describe, expect, it } from 'vitest';
import { BookedAccount, INITIAL, limited } from './account.fixture.js';
import { caveatsOf } from './history-wording.js';
import { measuresOf } from './measures.js';

const TARGET = { profit_target: { percent: 10 } };
const barsOf = (account) => account.standing.bars.map(({ breach, until }) => [breach.rule, until]);

describe('the profit target', () => {
  it('counts closed profit after costs, and no transfer or open profit', () => {
    const account = limited(TARGET).transfer(20_000).transfer(-30, 'commission_daily');
    account.close(account.open({ commission: -70 }), 10_099.99).float(account.open(), 5000);
    expect(account.standing).toEqual({
      progress: { profit_target: { target: 10_000, profit: 9999.99, left: 0.01, reached: false } },
      bars: [],
    });
    expect(barsOf(account.trade(0.01).transfer(-25_000))).toEqual([['profit_target', null]]);
  });

  it('lets a trader make the days that are lacking, one entry a day', () => {
    const account = limited({ ...TARGET, min_trading_days: { days: 3 } }).trade(10_100);
    expect(barsOf(account)).toEqual([['profit_target', '2027-01-05T00:00:00.000Z']]);
    expect(account.nextDay().standing).toMatchObject({
      progress: { next_step: expect.stringMatching(/2 more days with an opening.*Entries are allowed/) },
      bars: [],
    });
    expect(barsOf(account.trade(-1).nextDay().trade(-1))).toEqual([['profit_target', null]]);
  });

  it("lets a trader mend the best day's share, on any day but the best", () => {
    const account = limited({ ...TARGET, best_day: { percent: 50 } })
      .trade(4000)
      .nextDay()
      .trade(7000);
    expect(account.standing.progress.next_step).toContain('other days must make 3,000.00 more');
    expect(barsOf(account)).toEqual([['profit_target', '2027-01-06T00:00:00.000Z']]);
    expect(barsOf(account.nextDay().trade(2000))).toEqual([]);
    expect(barsOf(account.trade(1000))).toEqual([['profit_target', null]]);
  });

  it('counts from the start of the day on which it is set, without an initial balance', () => {
    const account = new BookedAccount()
      .trade(900)
      .nextDay()
      .trade(200)
      .limit({ profit_target: { amount: 500 } });
    expect(account.trade(100).standing.progress.profit_target).toMatchObject({ profit: 300, left: 200 });
  });
});

describe('trading days', () => {
  const doneBy = (account) => account.standing.progress.min_trading_days.done;
  const PROFITABLE = { min_trading_days: { days: 3, min_profit: { percent: 0.5 } } };

  it('are those with an opening', () => {
    const account = limited({ min_trading_days: { days: 4 } });
    const position = account.open();
    expect(doneBy(account.trade(5).nextDay().close(position, 5).nextDay().nextDay().trade(-5))).toBe(2);
  });

  it('are those that made the profit, less a loss that was open at their end', () => {
    const account = limited(PROFITABLE).trade(500);
    expect(account.standing.progress.min_trading_days).toMatchObject({ done: 0, today_counts: true });
    expect([doneBy(account.nextDay()), doneBy(account.trade(499.99).nextDay())]).toEqual([1, 1]);
    const position = account.open();
    expect(doneBy(account.trade(700).float(position, -201).nextDay())).toBe(1);
    expect(doneBy(account.trade(100).float(position, 900).nextDay())).toBe(1);
    expect(doneBy(account.trade(700).float(position, -200).nextDay())).toBe(2);
    expect(doneBy(account.limit({ ...INITIAL, ...PROFITABLE, max_drawdown: { percent: 10 } }))).toBe(2);
  });

  it('leave out, and tell of, a day whose open loss history cannot show', () => {
    const account = new BookedAccount().trade(600).nextDay().trade(600);
    const position = account.open();
    account
      .nextDay()
      .close(position, 10)
      .nextDay()
      .limit({ ...INITIAL, ...PROFITABLE });
    expect(doneBy(account)).toBe(1);
    expect(caveatsOf(account.limits, account.record)).toEqual([expect.stringContaining('1 of the profitable days')]);
  });
});

describe('a payout', () => {
  const FUNDED = { ...INITIAL, min_trading_days: { days: 3, min_profit: { amount: 100 } }, best_day: { percent: 40 } };
  const paidOut = (account) => account.trade(4000).nextDay().trade(3000).nextDay().transfer(-5000).trade(600).nextDay();
  const countsOf = ({ standing: { progress } }) => [progress.min_trading_days.done, progress.best_day.share_percent];

  it('begins the days and the best day anew, watched or not', () => {
    const accounts = [paidOut(limited(FUNDED)), paidOut(new BookedAccount()).limit(FUNDED)];
    expect(accounts.map(countsOf)).toEqual([
      [1, 100],
      [1, 100],
    ]);
  });

  it('begins nothing anew while there is a target', () => {
    const account = paidOut(limited({ ...FUNDED, ...TARGET }));
    expect([countsOf(account), countsOf(account.limit(FUNDED))]).toEqual([
      [3, 52.64],
      [1, 100],
    ]);
  });

  it('is no fee on an account without profit', () => {
    expect(countsOf(limited(FUNDED).trade(500).nextDay().trade(-900).transfer(-50))[0]).toBe(1);
  });
});

describe('a pause after losses', () => {
  const pausing = (rule = {}) => limited({ pause_after_losses: { losses: 2, ...rule } });
  const runOf = (account) => account.standing.progress.pause_after_losses;

  it('counts a trade once, when its last lots close, and after its costs', () => {
    const account = pausing({ losses: 5 });
    const scaled = account.open({ volume: 0.3 });
    expect(runOf(account.close(scaled, -10, 0.1).close(scaled, -10, 0.1)).losses).toBe(0);
    expect(runOf(account.close(scaled, 5, 0.1)).losses).toBe(1);
    expect(runOf(account.close(account.open({ commission: -7 }), 6).trade(0)).losses).toBe(2);
    const won = account.open();
    expect(runOf(account.close(won, 50, 0.5).close(won, -10)).losses).toBe(0);
  });

  it('ends a trade with the reversal of a netted position', () => {
    const account = pausing({ losses: 5 });
    const position_id = account.open();
    account.book({ type: 'sell', entry: 'inout', position_id, volume: 3, profit: -10 });
    account.book({ type: 'buy', entry: 'out', position_id, volume: 2, profit: -10 });
    expect(runOf(account).losses).toBe(2);
  });

  it('lasts its minutes, whatever is won meanwhile', () => {
    const account = pausing({ minutes: 30 }).trade(-1, -1);
    const until = new Date(account.nowMs + 1_800_000).toISOString();
    expect(barsOf(account.trade(50))).toEqual([['pause_after_losses', until]]);
    expect(barsOf(account.wait(Date.parse(until) - account.nowMs - 1))).toHaveLength(1);
    expect(barsOf(account.wait(1))).toEqual([]);
  });

  it('lasts until the next day, and then counts anew', () => {
    const account = pausing().trade(-1).nextDay().trade(-1);
    expect(runOf(account)).toEqual({ limit: 2, losses: 2, paused_until: '2027-01-06T00:00:00.000Z' });
    expect(runOf(account.nextDay().trade(-1))).toEqual({ limit: 2, losses: 1, paused_until: null });
  });

  it('bars entries over a fall of the balance that no deal explains yet', () => {
    const { limits, record, nowMs } = pausing();
    const barsAt = (balance: number) =>
      measuresOf(limits, record, { nowMs, funds: { balance, equity: balance, credit: 0 } }).progressBars;
    expect([barsAt(99_999), barsAt(100_001)]).toMatchObject([[{ breach: { rule: 'pause_after_losses' } }], []]);
  });

  it('bars them over a rise too, while an open trade has cost something', () => {
    const account = pausing();
    account.open({ commission: -7 });
    const funds = { balance: 99_999, equity: 99_999, credit: 0 };
    expect(measuresOf(account.limits, account.record, { nowMs: account.nowMs, funds }).progressBars).toHaveLength(1);
  });
});
