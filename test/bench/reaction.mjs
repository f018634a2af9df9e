/** How soon a price that crosses a trailing step, a rung or a loss limit leads to its order_send, and a breach in MT5 to its notice. */
import { setTimeout as sleep } from 'node:timers/promises';
import { createHook } from '../hooks/hook-client.mjs';
import { bodyOf } from '../support/client.mjs';
import { seedPerson } from '../support/people.mjs';
import { atMost, percentile, round } from './measure.mjs';
import { ORDER } from './orders.mjs';

const SAMPLES = 15;
const OPEN = { action: 'open', symbol: 'EURUSD', side: 'buy', lots: 1 };
const CLOSE = { action: 'close', symbol: 'EURUSD' };
const GIVE_UP_MS = 10_000;

export async function reaction({ stack }) {
  const drivers = { paper: () => stack.paperAccount({ balance: 1e6 }), MT5: () => stack.mt5Account({ balance: 1e6 }) };
  const [figures, targets] = [{}, {}];
  for (const [driver, open] of Object.entries(drivers)) {
    const cases = Object.entries({ 'trailing step': trailingSteps, rung: rungs, 'loss limit': lossLimits });
    for (const [name, measure] of cases) {
      const account = await open();
      await setBid(account, 1.1);
      const timesMs = await measure(stack, account);
      const medianMs = percentile(timesMs, 0.5);
      figures[`${name}, ${driver}`] = { 'median ms': round(medianMs), 'slowest ms': round(Math.max(...timesMs)) };
      targets[`${name} to order_send, ${driver}, median ms`] = atMost(medianMs, 150);
    }
    const account = await open();
    await setBid(account, 1.1);
    const timesMs = await manualBreaches(stack, account);
    const slowestMs = Math.max(...timesMs);
    figures[`breach in MT5, ${driver}`] = {
      'median ms': round(percentile(timesMs, 0.5)),
      'slowest ms': round(slowestMs),
    };
    targets[`breach in MT5 to its notice, ${driver}, slowest ms`] = atMost(slowestMs, 1000);
  }
  return { figures, targets };
}

async function trailingSteps(stack, account) {
  const hook = await createHook(stack, { targets: [account] });
  await hook.run({ ...OPEN, sl: { pips: 50 }, trailing: { distance: 50 } });
  const timesMs = [];
  for (let nth = 1; nth <= SAMPLES; nth++) timesMs.push(await timeSend(account, 1.1 + nth / 1000));
  return timesMs;
}

async function rungs(stack, account) {
  const hook = await createHook(stack, { targets: [account] });
  const tp = [10, 100].map((pips) => ({ pips, part: 50 }));
  const timesMs = [];
  for (let nth = 0; nth < SAMPLES; nth++) {
    await hook.run({ ...OPEN, tp, event_id: `open ${nth}` });
    timesMs.push(await timeSend(account, 1.102));
    await hook.run({ ...CLOSE, event_id: `close ${nth}` });
    await setBid(account, 1.1);
  }
  return timesMs;
}

async function lossLimits(stack, account) {
  // Only a person may take a limit away, or lift the switch that it has engaged.
  const owner = await seedPerson(stack);
  const timesMs = [];
  for (let nth = 1; nth <= SAMPLES; nth++) {
    // The order comes first, since under a loss limit it would need a stop. Each round loses 1,010.
    await bodyOf(account.placeOrder({ ...ORDER, volume: 1 }));
    await bodyOf(account.put('/limits', { daily_loss: { amount: nth * 1010 - 100 } }));
    timesMs.push(await timeSend(account, 1.09));
    while ((await account.positions()).length > 0) await sleep(10);
    await bodyOf(owner.put(`/v1/accounts/${account.id}/limits`, {}));
    await bodyOf(owner.delete(`/v1/accounts/${account.id}/kill-switch`));
    await setBid(account, 1.1);
  }
  return timesMs;
}

async function manualBreaches(stack, account) {
  await bodyOf(account.put('/limits', { max_lots_per_order: 0.5, max_risk_per_trade: { percent: 1 } }));
  const byHand = account.broker ? (trade) => account.broker.paper.tradeByHand(trade) : account.manual;
  const told = async () =>
    (await bodyOf(stack.api.get('/v1/notices'))).items.filter(
      (notice) => notice.account === account.id && notice.kind === 'manual_breach',
    ).length;
  const timesMs = [];
  for (let nth = 1; nth <= SAMPLES; nth++) {
    // So that the trade falls anywhere between two polls.
    await sleep(500 + Math.random() * 300);
    const startedMs = performance.now();
    await byHand({ action: 'open', symbol: 'EURUSD', type: 'buy', volume: 1, sl: 1.09 });
    while ((await told()) < nth) {
      if (performance.now() - startedMs > GIVE_UP_MS) throw new Error('A breach in MT5 raised no notice.');
      await sleep(5);
    }
    timesMs.push(performance.now() - startedMs);
  }
  return timesMs;
}

export const setBid = (account, bid) => account.setPrice('EURUSD', round(bid, 5), round(bid + 0.0001, 5));

/** From before the price is set until the broker has counted a send. It errs long, by the time that a look takes. */
export async function timeSend(account, bid) {
  // Longer than a managed stop rests after a move, and so that the price falls anywhere between two polls.
  await sleep(1200 + Math.random() * 300);
  const sends = await account.sends();
  const startedMs = performance.now();
  await setBid(account, bid);
  while ((await account.sends()) === sends) {
    if (performance.now() - startedMs > GIVE_UP_MS) throw new Error(`Nothing was sent at ${bid}.`);
    await sleep(2);
  }
  return performance.now() - startedMs;
}
