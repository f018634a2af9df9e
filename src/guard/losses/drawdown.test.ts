import { describe, expect, it } from 'vitest';
import { BookedAccount, DAY_MS, HOUR_MS, INITIAL, limited } from './account.fixture.js';

const drawdown = (rule: object) => ({ max_drawdown: { percent: 10, ...rule } });
const TRAILS = ['equity', 'balance', 'day_end_balance'];

describe('a trail', () => {
  it.each([
    ['equity', 93_000],
    ['balance', 93_000],
    ['day_end_balance', 90_000],
  ])('of the %s, with a peak between two readings', (trailing, floor) => {
    const account = limited(drawdown({ trailing }));
    expect(account.unwatched(() => account.trade(3000, -2000)).floor).toBe(floor);
  });

  it('of the equity takes no balance for a peak while a loss was open', () => {
    const account = limited(drawdown({ trailing: 'equity' }));
    const [winner, loser] = [account.open(), account.open()];
    account.float(loser, -2000).float(winner, 3000);
    expect(account.unwatched(() => account.close(winner, 3000).close(loser, -2000)).floor).toBe(91_000);
  });

  it('counts the days that ended while nobody was watching', () => {
    const account = limited(drawdown({ trailing: 'day_end_balance' }));
    account.unwatched(() =>
      account.trade(1000).nextDay().trade(9000, -6000).nextDay().nextDay().trade(-3000).nextDay(),
    );
    expect(account.floor).toBe(94_000);
  });

  it("ends a day at the firm's midnight in the weeks when the broker's clock has changed and Prague's has not", () => {
    const account = new BookedAccount('2027-03-16T22:30:00Z');
    account
      .trade(4000)
      .wait(HOUR_MS)
      .trade(-3000)
      .wait(20 * DAY_MS);
    const limits = { ...INITIAL, zone: 'Europe/Prague', ...drawdown({ trailing: 'day_end_balance' }) };
    expect(account.limit(limits).floor).toBe(94_000);
  });

  it("takes the higher balance where a change of the broker's clock hides on which day a deal was", () => {
    const account = new BookedAccount('2027-03-01T23:50:00Z');
    account
      .trade(4000)
      .wait(HOUR_MS / 2)
      .trade(-3000)
      .wait(40 * DAY_MS);
    account.clock = { offsetS: 10_800 };
    expect(account.limit({ ...INITIAL, ...drawdown({ trailing: 'day_end_balance' }) }).floor).toBe(94_000);
  });

  it.each([{}, INITIAL])('keeps every peak through a change of its kind, with %o', (start) => {
    const account = new BookedAccount().limit({ ...start, ...drawdown({}) });
    const position = account.open();
    account.float(position, 5000).close(position, 4000).trade(-2000).nextDay().trade(-1000);
    const floors = [...TRAILS, ...TRAILS].map(
      (trailing) => account.limit({ ...start, ...drawdown({ trailing }) }).floor,
    );
    expect(floors).toEqual([95_000, 94_000, 92_000, 95_000, 94_000, 92_000]);
  });

  it('keeps the buffer above a locked floor', () => {
    const account = limited(drawdown({ trailing: 'balance', lock_at_initial: true, buffer_percent: 10 }));
    expect(account.trade(25_000).gauges.max_drawdown).toMatchObject({
      breach_floor: 100_000,
      floor: 101_000,
      left: 24_000,
    });
  });

  it('does not fall when the stated figure is raised after a deposit', () => {
    const stating = (highest: number) => ({ ...INITIAL, ...drawdown({ trailing: true, highest }) });
    const account = new BookedAccount().trade(1000).limit(stating(105_000)).transfer(10_000);
    expect([105_000, 105_001, 116_000].map((to) => account.limit(stating(to)).floor)).toEqual([
      105_000, 105_000, 106_000,
    ]);
  });

  it('starts from the highest figure that the trader states, which can be put right and ends with a restart', () => {
    const stating = (highest: number) => ({
      ...INITIAL,
      ...drawdown({ trailing: true, on_payout: 'restart', highest }),
    });
    const account = new BookedAccount().trade(2000);
    expect([105_000, 101_000, 104_000].map((to) => account.limit(stating(to)).floor)).toEqual([95_000, 92_000, 94_000]);
    expect(account.transfer(-2000).floor).toBe(90_000);
    expect(account.limit({ ...stating(104_000), zone: 'Europe/Prague' }).floor).toBe(90_000);
  });
});

describe('a payout', () => {
  it.each([
    [undefined, 89_000],
    ['keep', 90_000],
    ['restart', 90_000],
  ])('beyond the profit, with on_payout %s', (on_payout, floor) => {
    expect(limited(drawdown({ on_payout })).trade(2000).transfer(-3000).floor).toBe(floor);
  });

  it.each([
    ['equity', 91_000],
    ['balance', 91_000],
    ['day_end_balance', 90_000],
  ])('restarts a trail of the %s, which then goes on', (trailing, floor) => {
    const account = limited(drawdown({ trailing, on_payout: 'restart' }))
      .trade(6000)
      .nextDay();
    expect([account.floor, account.transfer(-5000).floor]).toEqual([96_000, floor]);
    expect(account.trade(1000).nextDay().floor).toBe(92_000);
    expect(account.limit({ ...INITIAL, ...drawdown({ trailing, on_payout: 'keep' }) }).floor).toBe(96_000);
  });

  it.each(['restart', 'lock'])('is no correction, and no fee on an account without profit: %s', (on_payout) => {
    const account = limited(drawdown({ trailing: 'balance', on_payout }))
      .trade(3000)
      .transfer(-500, 'correction');
    expect([account.floor, account.trade(-4000).transfer(-100).floor]).toEqual([93_000, 93_000]);
  });

  it('that the firm books back leaves a kept floor where it was, and a further deposit moves it', () => {
    const account = limited(drawdown({ percent: 6, trailing: 'balance', lock_at_initial: true, on_payout: 'keep' }));
    expect(account.trade(8000).transfer(-5000).transfer(5000).floor).toBe(100_000);
    expect(account.transfer(5000).floor).toBe(105_000);
  });

  const DAILY = { daily_loss: { percent: 5, of: 'initial' } };
  it("of yesterday's profit leaves today's room as it was", () => {
    const account = limited(DAILY).trade(8000).nextDay().trade(-1000);
    expect(account.transfer(-7000).gauges.daily_loss).toMatchObject({ breach_floor: 96_000, used: 1000, left: 4000 });
  });

  it("of today's profit takes away only the room that the profit gave", () => {
    expect(limited(DAILY).trade(8000).transfer(-8000).gauges.daily_loss).toMatchObject({ used: 0, left: 5000 });
  });

  it('of a profit that was open at the reset, or beside an open loss, is no loss', () => {
    const account = limited(DAILY);
    const position = account.open();
    account.float(position, 10_000).nextDay().close(position, 10_000);
    expect(account.transfer(-10_000).gauges.daily_loss).toMatchObject({ used: 0, left: 5000 });
    account.trade(6000).float(account.open(), -5500);
    expect(account.transfer(-6000).gauges.daily_loss).toMatchObject({ used: 0, left: 5000 });
  });
});

describe('a record without the later peaks', () => {
  function opened(trailing) {
    const account = new BookedAccount().trade(1000).transfer(500);
    account.limits = drawdown({ trailing });
    account.record = {
      balance: 101_500,
      lastDeal: '4',
      readAtS: 0,
      floating: { amount: 0, atMs: account.nowMs },
      day: { startMs: Date.parse('2027-01-04'), balance: 100_000, equity: 100_000, transfers: 500 },
      drawdown: { start: 100_000, peak: 103_000, transfers: 500 },
      breached: [],
    };
    return account;
  }

  it('keeps its floor, under any trail', () => {
    const floors = [false, true, ...TRAILS].map((trailing) => opened(trailing).floor);
    expect(floors).toEqual([90_500, 93_500, 93_500, 93_500, 93_500]);
  });

  it('keeps its peak of the equity when it is built again from history', () => {
    expect(opened(true).limit({ ...INITIAL, ...drawdown({ trailing: true }) }).floor).toBe(93_500);
  });
});
