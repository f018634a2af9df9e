/** An order on an account with every limit on, beside one with none. Both hold 20 to 40 positions with stops. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { bodyOf } from '../support/client.mjs';
import { seedPerson } from '../support/people.mjs';
import { atMost, latencies, percentile, post, round } from './measure.mjs';
import { ORDER } from './orders.mjs';

const HELD = 20;
const BALANCE = 1e9;
const DAY_MS = 86_400_000;
const EVERY_LIMIT = {
  max_lots_per_order: 1,
  max_lots_per_symbol: 50,
  max_total_lots: 50,
  max_open_positions: 500,
  allowed_symbols: ['EURUSD'],
  require_stop: true,
  max_risk_per_trade: { percent: 1 },
  max_spread_points: 50,
  max_entries_per_day: 100_000,
  default_stop: { percent: 1 },
  max_open_risk: { percent: 2 },
  no_opposite_positions: true,
  pause_after_losses: { losses: 50 },
  min_hold_seconds: 60,
  max_requests_per_day: 100_000,
  on_manual_breach: 'close',
  initial_balance: BALANCE,
  daily_loss: { percent: 4, of: 'initial', basis: 'balance' },
  max_drawdown: { percent: 8, trailing: true, lock_at_initial: true, on_payout: 'keep' },
  profit_target: { percent: 10 },
  min_trading_days: { days: 4 },
  best_day: { percent: 50 },
  news: [{ impact: 'high', minutes_before: 2, minutes_after: 2, action: 'flatten' }],
  trading_hours: [{ days: ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'], from: '00:00', to: '24:00' }],
  blackouts: [{ from: '2000-01-01T00:00:00Z', to: '2000-01-02T00:00:00Z' }],
  zone: 'Europe/Prague',
  // It would refuse every order from Friday night to Sunday night.
  ...([1, 2, 3, 4].includes(new Date().getUTCDay()) && { flatten_before_weekend: '22:00' }),
};

export async function turnEveryLimitOn(stack, account) {
  // As many events as a real week has, from tomorrow on.
  const events = Array.from({ length: 100 }, (_, nth) => {
    const time = new Date(Date.now() + DAY_MS + nth * 3_600_000).toISOString();
    return `${time},USD,High,Event ${nth}`;
  });
  const file = ['Time,Currency,Impact,Title', ...events].join('\n');
  const owner = await seedPerson(stack);
  await bodyOf(owner.post(`/v1/workspaces/${stack.workspace}/news/uploads`, { file }));
  // On a Saturday those events all lie in the next week, and the upload then says nothing about today.
  const complete_until = new Date(Date.now() + 7 * DAY_MS);
  await bodyOf(owner.put(`/v1/workspaces/${stack.workspace}/news/completeness`, { complete_until }));
  await bodyOf(account.put('/limits', EVERY_LIMIT));
}

export async function guard({ stack, paperAccounts }) {
  const [none, every] = await paperAccounts(2, { balance: BALANCE });
  await turnEveryLimitOn(stack, every);
  const order =
    ({ id }) =>
    async () => {
      const headers = { authorization: `Bearer ${stack.key}`, 'idempotency-key': randomUUID() };
      const answer = await post(`${stack.url}/v1/accounts/${id}/orders`, headers, { ...ORDER, sl: 1.05 });
      if (answer.state !== 'completed') throw new Error(`An order did not fill: ${JSON.stringify(answer)}`);
    };

  const rounds = [];
  for (let nth = 0; nth < 60; nth++) {
    rounds.push(await latencies({ none: order(none), every: order(every) }, { blocks: 2, blockSize: HELD / 2 }));
    // The price rises before each round's closes, or their losses would pause the entries.
    const [bid, ask] = [0, 0.0001].map((spread) => round(1.1003 + nth * 0.0003 + spread, 5));
    for (const account of [none, every]) {
      await account.setPrice('EURUSD', bid, ask);
      await Promise.all((await account.positions()).slice(0, -HELD).map(({ ticket }) => account.close(ticket)));
    }
  }
  const [noneMs, everyMs] = ['none', 'every'].map((name) =>
    percentile(
      rounds.slice(20).map((each) => each[name].medianMs),
      0.5,
    ),
  );
  const breachesMs = [];
  for (const account of await paperAccounts(10, { balance: 10_000 })) breachesMs.push(await timeBreach(account));

  return {
    figures: { 'order, no limits': { ms: round(noneMs) }, 'order, every limit': { ms: round(everyMs) } },
    targets: {
      'order with every limit / with none': atMost(everyMs / noneMs, 1.25),
      'gap to kill switch, worst of 10, ms': atMost(Math.max(...breachesMs), 1000),
    },
  };
}

async function timeBreach(account) {
  // The order comes first, since under a loss limit it would need a stop.
  await bodyOf(account.placeOrder({ ...ORDER, volume: 1 }));
  await bodyOf(account.put('/limits', { daily_loss: { percent: 4 } }));
  // So that the gap falls anywhere between two looks.
  await sleep(1000 + Math.random() * 500);
  const startedMs = performance.now();
  await account.setPrice('EURUSD', 1.09, 1.0901);
  while (!(await bodyOf(account.get('/kill-switch'))).engaged && performance.now() - startedMs < 10_000)
    await sleep(10);
  return performance.now() - startedMs;
}
