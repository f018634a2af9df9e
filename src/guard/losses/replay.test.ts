import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { BookedAccount, DAY_MS, HOUR_MS, INITIAL } from './account.fixture.js';
import { needsHistory } from './challenge.js';
import { caveatsOf } from './history-wording.js';

const LIMITS = {
  ...INITIAL,
  daily_loss: { percent: 5, of: 'initial' },
  max_drawdown: { percent: 10, trailing: 'balance', on_payout: 'keep' },
  profit_target: { percent: 10 },
  min_trading_days: { days: 4 },
};
const faultOf = ({ limits, record }) => needsHistory(limits, record) && record.historyFault;
const timeOf = ({ nowMs }) => new Date(nowMs).toISOString();

describe('limits that are set in mid-challenge', () => {
  it('start from its peaks, payouts and days, and take the opening deposit for no transfer', () => {
    const account = new BookedAccount().nextDay().trade(7000).nextDay().transfer(-3000).nextDay().trade(-1500);
    expect(account.limit(LIMITS).gauges).toMatchObject({
      daily_loss: { breach_floor: 99_000, used: 1500 },
      max_drawdown: { breach_floor: 97_000 },
    });
    expect(account.standing.progress).toMatchObject({ profit_target: { profit: 5500 }, min_trading_days: { done: 2 } });
  });

  it('take a deposit in two parts for the start, and a commission that is a deal of its own for a loss', () => {
    const account = new BookedAccount(undefined, 60_000).transfer(40_000).trade(1000).transfer(-30, 'commission');
    expect([account.limit(LIMITS).floor, account.dailyFloor]).toEqual([91_000, 95_000]);
    expect(account.standing.progress.profit_target.profit).toBe(970);
  });

  it("take no profit that was made today for part of the day's opening equity", () => {
    const account = new BookedAccount().nextDay();
    expect(account.float(account.open(), 3000).limit(LIMITS).dailyFloor).toBe(95_000);
  });

  it('take what a position from yesterday has gained for open at the reset, and what it has lost for lost today', () => {
    const floors = [3000, -3000].map((profit) => {
      const account = new BookedAccount();
      const position = account.open();
      return account.nextDay().close(position, profit).limit(LIMITS).dailyFloor;
    });
    expect(floors).toEqual([98_000, 95_000]);
  });

  it('say that the highest equity is not known, until it is stated', () => {
    const caveatsWith = (rule: object) => {
      const max_drawdown = { percent: 5, trailing: 'equity', ...rule };
      const { limits, record } = new BookedAccount().trade(10).limit({ ...INITIAL, max_drawdown });
      return caveatsOf(limits, record);
    };
    expect([caveatsWith({}), caveatsWith({ highest: 101_000 })]).toEqual([[expect.stringContaining('highest')], []]);
  });

  it('are built again for another reset time', () => {
    const limits = { ...INITIAL, max_drawdown: { percent: 10, trailing: 'day_end_balance' } };
    const account = new BookedAccount()
      .trade(4000)
      .wait(3 * HOUR_MS)
      .trade(-3000)
      .nextDay();
    const floorAt = (reset_time: string) => account.limit({ ...limits, reset_time }).floor;
    expect(['00:00', '10:00', '00:00'].map(floorAt)).toEqual([91_000, 94_000, 91_000]);
  });
});

describe('a history that does not add up', () => {
  it('is one that lacks its beginning, even where the balance is the initial one again', () => {
    const account = new BookedAccount().trade(6000).transfer(-6000).nextDay();
    for (const kept of [account.deals.slice(1), account.deals.slice(2, 3), []]) {
      account.deals = kept;
      for (const started_at of [undefined, '2027-01-01T00:00:00.000Z'])
        expect(faultOf(account.limit({ ...LIMITS, started_at }))).toEqual({ kind: 'incomplete' });
    }
  });

  it('is one of another size, and the mistyped size breaches nothing', () => {
    const account = new BookedAccount().trade(-500).limit({ ...LIMITS, initial_balance: 200_000 });
    expect(faultOf(account)).toEqual({ kind: 'other_start', balance: 100_000 });
    expect(account.floor).toBe(90_000);
    expect(faultOf(account.limit(LIMITS))).toBe(false);
  });

  it('raises no floor by a deposit that completes the initial balance', () => {
    const account = new BookedAccount(undefined, 60_000).trade(-500).limit({ max_drawdown: { percent: 10 } });
    account.transfer(40_000).limit({ ...INITIAL, max_drawdown: { percent: 10 } });
    expect([faultOf(account), account.floor]).toEqual([{ kind: 'other_start', balance: 60_000 }, 90_000]);
  });

  it('raises no floor by the deposit that resets a challenge', () => {
    const account = new BookedAccount().limit({ ...INITIAL, max_drawdown: { percent: 10 } });
    expect(account.trade(-8000).transfer(8000).floor).toBe(90_000);
  });

  it.each([true, false])('is one that was reset, until its start is set: watched %s', (isWatched) => {
    const limits = { ...LIMITS, max_drawdown: { percent: 10, trailing: 'equity' } };
    const account = new BookedAccount();
    if (isWatched) account.limit(limits);
    account.trade(4000, -12_000).nextDay().transfer(8000);
    const [atMs, started_at] = [account.nowMs, timeOf(account)];
    expect(faultOf(account.trade(-700).limit(limits))).toEqual({ kind: 'reset', atMs });
    expect(faultOf(account.limit({ ...limits, started_at }))).toBe(false);
    expect([account.floor, account.dailyFloor]).toEqual([90_000, 95_000]);
    expect(account.trade(-100).standing.progress.profit_target.profit).toBe(-800);
  });
});

const amount = fc.integer({ min: -150_000, max: 200_000 }).map((inCents) => inCents / 100);
const step = fc.oneof(
  fc.record({ act: fc.constantFrom('trade', 'trade', 'close', 'part', 'float', 'transfer'), amount }),
  fc.record({ act: fc.constantFrom('open', 'nextDay') }),
  fc.record({ act: fc.constant('wait'), amount: fc.integer({ min: 1, max: 4 * DAY_MS }) }),
);
const steps = fc.array(step, { maxLength: 40, size: 'max' });
const drawdown = fc.record({
  percent: fc.constant(6),
  trailing: fc.constantFrom(false, 'equity', 'balance', 'day_end_balance'),
  lock_at_initial: fc.boolean(),
  on_payout: fc.constantFrom('keep', 'restart', 'lock'),
});
const limitsWith = (max_drawdown: object) => ({
  ...LIMITS,
  daily_loss: { percent: 5, of: 'initial', basis: 'balance' },
  max_drawdown,
  best_day: { percent: 40 },
  pause_after_losses: { losses: 2, minutes: 600 },
  zone: 'Europe/Prague',
});
const SEEDED = { seed: 20_270_104, numRuns: 60 };
const inMarch = () => new BookedAccount('2027-03-08T09:00:00Z');

function play(account, { act, amount }) {
  const [{ identifier, volume } = {}] = account.positions;
  if (act === 'open') account.open({ commission: -3.5 });
  else if (act === 'part') return identifier && account.close(identifier, amount, Math.min(volume, 0.4));
  else if (act === 'close' || act === 'float') return identifier && account[act](identifier, amount);
  else account[act](amount);
}

describe('for any history', () => {
  it('a replay, or a look after an outage, gives what watching gave', () => {
    const property = fc.property(steps, drawdown, (all, rule) => {
      const limits = limitsWith({ ...rule, trailing: rule.trailing === 'equity' ? 'balance' : rule.trailing });
      const [watched, late, away] = [inMarch().limit(limits), inMarch(), inMarch().limit(limits)];
      away.isWatched = false;
      // An open loss at a payout is not in the history.
      const played = all.filter(({ act }) => act !== 'float');
      for (const account of [watched, late, away]) played.forEach((each) => play(account, each));
      const shown = ({ gauges, standing }) => ({ gauges, standing });
      expect([shown(late.limit(limits)), shown(away)]).toEqual([shown(watched), shown(watched)]);
      expect(JSON.stringify(watched.record).length).toBeLessThan(1300);
    });
    fc.assert(property, SEEDED);
  });

  it('a floor falls only at a payout that restarts it, and a withdrawal gives no room and breaches no day', () => {
    const property = fc.property(steps, drawdown, (all, rule) => {
      const account = inMarch().limit(limitsWith(rule));
      for (const each of all) {
        const [floor, daily, { startMs }] = [account.floor, account.gauges.daily_loss, account.record.day];
        play(account, each);
        const isWithdrawal = each.act === 'transfer' && each.amount < 0;
        if (!isWithdrawal || rule.on_payout !== 'restart') expect(account.floor).toBeGreaterThanOrEqual(floor);
        if (!isWithdrawal || account.record.day.startMs !== startMs) continue;
        expect(account.gauges.daily_loss.left).toBeLessThanOrEqual(daily.left);
        expect(account.gauges.daily_loss.used).toBeLessThanOrEqual(Math.max(0, daily.used));
      }
    });
    fc.assert(property, SEEDED);
  });

  it('building the record again lowers no floor', () => {
    const property = fc.property(steps, drawdown, (all, rule) => {
      const account = inMarch().limit(limitsWith(rule));
      all.forEach((each) => play(account, each));
      const { floor, dailyFloor } = account;
      account.limit({ ...limitsWith(rule), pause_after_losses: undefined });
      expect(account.floor).toBeGreaterThanOrEqual(floor);
      expect(account.dailyFloor).toBe(dailyFloor);
    });
    fc.assert(property, SEEDED);
  });
});
