/**
 * A month under every preset side by side, compared with the firm's own score after each midnight. It has both clock
 * changes, positions held overnight and over weekends, a payout, and a gateway that is down at each firm's midnight.
 */
import { expect, it } from 'vitest';
import { bodyOf, Clock, eventually, useSimulatedStack } from '../support/simulated/index.js';
import { FirmModel, midnightAfter, PRAGUE, RULES, SERVER } from './firm-model.js';

const stack = await useSimulatedStack({ at: '2051-03-08T09:00:00Z' });

/**
 * The price moves by so many points in the morning, in the evening, and between the server's midnight and Prague's.
 * On one lot a point is a dollar.
 */
const MONTH: [date: string, morning: number, evening: number, night: number, event?: string][] = [
  ['2051-03-08', 0, -400, 150],
  ['2051-03-09', -300, 350, -200],
  ['2051-03-10', 700, 200, 0],
  ['2051-03-13', -250, -500, 120],
  ['2051-03-14', 900, 0, 0, 'rest'],
  ['2051-03-15', 0, 610, -130],
  ['2051-03-16', 400, 330, 210, "down at the server's midnight"],
  ['2051-03-17', -900, -150, 0],
  ['2051-03-20', 520, 440, 90],
  ['2051-03-21', 310, -270, 330, "down at Prague's midnight"],
  ['2051-03-22', 640, 180, -60],
  ['2051-03-23', -420, 0, 0, 'rest'],
  ['2051-03-24', 0, 530, 0],
  ['2051-03-27', 760, 250, 140],
  ['2051-03-28', 480, -190, 70],
  ['2051-03-29', 850, 120, -40, 'payout'],
  ['2051-03-30', -610, -320, 110],
  ['2051-03-31', 230, 410, 0],
  ['2051-04-03', -380, 290, -170],
  ['2051-04-04', 560, -230, 80],
  ['2051-04-05', 140, 360, 50],
  ['2051-04-06', -270, -440, 190],
];
const PAYOUT = 3000;
const BUFFER = 0.05;

let points = 110_000;
let position = { lots: 0, openedAt: 0 };

const traders = await Promise.all(
  Object.entries(RULES).map(async ([preset, rule]) => {
    const account = await stack.paperAccount({ balance: 100_000, prices: { EURUSD: [1.1, 1.1] } });
    await bodyOf(account.put('/limits', { preset, initial_balance: 100_000 }));
    return { preset, account, firm: new FirmModel(rule, Clock.nowMs()), ticket: 0 };
  }),
);
type Trader = (typeof traders)[number];
const onAll = (act: (trader: Trader) => unknown) => Promise.all(traders.map(act));
const quote = ({ account }: Trader, at: number) => account.setPrice('EURUSD', at / 100_000, at / 100_000);

async function passTo(atMs: number) {
  await stack.time.skipTo(atMs);
  for (const { firm } of traders) firm.passTo(atMs);
}

async function move(by: number) {
  if (by === 0) return;
  points += by;
  await onAll((trader) => {
    trader.firm.floating += by * position.lots;
    return eventually(() => quote(trader, points));
  });
}

async function open(lots: number) {
  position = { lots, openedAt: points };
  await onAll(async (trader) => {
    trader.firm.open();
    const order = { action: 'open', symbol: 'EURUSD', type: 'buy', volume: lots };
    trader.ticket = (await trader.account.manual(order)).position;
  });
}

async function close(lots: number) {
  if (lots === 0) return;
  position.lots -= lots;
  await onAll(({ account, firm, ticket }) => {
    firm.close((points - position.openedAt) * lots);
    return account.manual({ action: 'close', position: ticket, volume: lots });
  });
}

/** The guard gets a moment to see the new day or the trade by itself, as it would without anyone asking. */
async function compare(moment: string) {
  await stack.time.sleep(700);
  await onAll(async ({ preset, account, firm }) => {
    const { gauges, progress, kill_switch } = await eventually(() => bodyOf(account.get('/risk')));
    const { breach_floor: daily } = gauges.daily_loss;
    // No firm says what a payout does to that day's floor. It must lie between staying and falling by all of it.
    const fall = Math.min(Math.max(0, firm.dailyFloor - daily), firm.today.paidOut);
    expect(
      {
        daily,
        maximum: gauges.max_drawdown.breach_floor,
        target: progress.profit_target,
        days: progress.min_trading_days,
        stopped: kill_switch.engaged,
      },
      `${preset}, ${moment}`,
    ).toMatchObject({
      daily: expect.closeTo(firm.dailyFloor - fall, 2),
      maximum: firm.maximumFloor,
      target: { target: firm.rule.target, profit: firm.profit },
      days: { required: firm.rule.days, done: firm.daysDone },
      stopped: false,
    });
  });
}

async function crossMidnight(atMs: number, isDown: boolean) {
  if (!isDown) return passTo(atMs);
  await passTo(atMs - 20_000);
  await stack.gateway.stop();
  await passTo(atMs + 60_000);
  await stack.gateway.start();
}

it('has a model of every preset', async () => {
  const presets = await bodyOf(stack.api.get('/v1/limit-presets'));
  expect(presets.map(({ id }) => id)).toEqual(Object.keys(RULES));
});

it.each(MONTH)('agrees with every firm on %s', async (date, morning, evening, night, event) => {
  await passTo(Date.parse(`${date}T10:00:00Z`));
  await move(morning);
  await close(position.lots);
  if (event === 'payout') {
    await onAll(({ account, firm }) => (firm.payOut(PAYOUT), account.transfer({ amount: -PAYOUT })));
    await compare('after the payout');
  }
  if (event !== 'rest') await open(2);
  await move(evening);
  await stack.time.sleep(700);

  await crossMidnight(midnightAfter(date, SERVER), event === "down at the server's midnight");
  await compare("after the server's midnight");
  if (night !== 0) {
    await passTo(midnightAfter(date, SERVER) + 30 * 60_000);
    await move(night);
    await close(1);
    await stack.time.sleep(700);
  }
  await crossMidnight(midnightAfter(date, PRAGUE), event === "down at Prague's midnight");
  await compare("after Prague's midnight");
});

it('went far enough to lock the trailing floor, and to tell the ways of counting days apart', () => {
  const firmOf = (name: string) => traders.find(({ preset }) => preset === name).firm;
  expect(firmOf('alpha-one').highestBalance).toBeGreaterThan(106_000);
  expect(firmOf('the5ers-high-stakes').daysDone).toBeLessThan(firmOf('ftmo-2-step').daysDone);
});

it("closes each account on touching its buffer, and leaves it above the firm's floor", async () => {
  await passTo(Date.parse('2051-04-07T10:00:00Z'));
  const closesAt = ({ firm: { rule, opening, dailyFloor, maximumFloor } }: Trader) =>
    Math.floor(Math.max(dailyFloor + rule.dailyLoss(opening) * BUFFER, maximumFloor + rule.maxLoss * BUFFER));
  const fallTo = (equity: (trader: Trader) => number) =>
    onAll((trader) => eventually(() => quote(trader, points + equity(trader) - trader.firm.equity)));

  await fallTo((trader) => closesAt(trader) + 1);
  await compare('a dollar above the buffer');
  await fallTo(closesAt);
  await onAll(async (trader) => {
    const { preset, account, firm } = trader;
    await eventually(async () => expect(await account.positions(), preset).toEqual([]));
    const { balance } = await bodyOf(account.get());
    expect(balance, preset).toBe(closesAt(trader));
    expect(balance, preset).toBeGreaterThan(Math.max(firm.dailyFloor, firm.maximumFloor));
  });
});
