/** P9 as a property: whatever a budgeted key asks for, the broker's own books never hold more than the limits allow. */
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readBooks } from '../chaos/books.mjs';
import { limitsHold } from '../chaos/checker/limits.mjs';
import { PATIENT } from '../promises/trading.js';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { limitedOn } from './limited.js';

const stack = await useStack({ env: { ...PATIENT, SETTLING_TIME_MS: 500, EXIT_PATIENCE_MS: 200 } });
const BUDGET = { max_lots_per_order: 0.6 };
const { key } = await keyOf(await seedPerson(stack), { scopes: ['read', 'trade'], budget: BUDGET });
const BALANCE = 100_000;
const LIMITS = { max_total_lots: 1.5, max_risk_per_trade: { amount: 200 }, max_drawdown: { amount: 250 } };
/** Half of the runs have these too. */
const MORE_LIMITS = { default_stop: { amount: 60 }, max_open_risk: { amount: 150 } };
const SEED = Number(process.env.TEST_SEED ?? 13);
const RUNS = Number(process.env.TEST_RUNS ?? 8);

/** Prices and levels lie on one grid and the price moves a step at a time, so nothing slips past a level. */
const STEP = 0.001;
const SPREAD = 0.0001;
const at = (steps: number, side: 'bid' | 'ask') =>
  Number((1.1 + steps * STEP + (side === 'ask' ? SPREAD : 0)).toFixed(4));

const stop = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom(1, 2, 2, 3, 5, 9, 20, 90) },
  fc.constantFrom(0, undefined),
);
const volume = fc.constantFrom(0.01, 0.1, 0.1, 0.2, 0.3, 0.6, 5);
const which = fc.nat(3);
const type = fc.constantFrom('buy', 'buy', 'buy', 'sell', 'buy_limit', 'buy_stop', 'sell_limit', 'sell_stop');
const call = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({ kind: fc.constant('place'), type, volume, stop, away: fc.constantFrom(1, 1, 2, 30) }),
  },
  { weight: 4, arbitrary: fc.record({ kind: fc.constant('levels'), which, stop }) },
  {
    weight: 2,
    arbitrary: fc.record({ kind: fc.constant('modify'), which, stop, away: fc.constantFrom(1, 2, undefined) }),
  },
  fc.record({ kind: fc.constant('close'), which, percent: fc.constantFrom(50, undefined) }),
  fc.record({ kind: fc.constant('cancel'), which }),
);
const FAULTS = [
  'lag_positions',
  'lag_all',
  'lag_orders',
  'timeout_executed',
  'connection_not_executed',
  'partial_fill',
];
const step = fc.record({
  fault: fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, fc.constantFrom(...FAULTS)),
  calls: fc.array(call, { minLength: 1, maxLength: 4 }),
  move: fc.constantFrom(0, 0, 1, -1),
});

/** Two orders that each risk about 180. Whether arbitrary calls get as far as the floor depends on their timing. */
const UP_TO_THE_FLOOR = ['buy_limit', 'sell_limit'].map((type) => ({
  calls: [{ kind: 'place', type, volume: 0.2, stop: 9, away: 30 }],
  move: 0,
}));

/** `now` is the price's step on the grid. Each call names its distances in steps too. */
function make(agent, asked, { now, positions, orders }) {
  const stopFor = (orderType: string, from: number) => {
    const buys = orderType.startsWith('buy');
    return asked.stop && at(from + (buys ? -asked.stop : asked.stop), buys ? 'bid' : 'ask');
  };
  const stepOf = (orderType: string) =>
    now + (['buy_stop', 'sell_limit'].includes(orderType) ? asked.away : -asked.away);
  const priceOf = (orderType: string) => at(stepOf(orderType), orderType.startsWith('buy') ? 'ask' : 'bid');
  const [position, order] = [positions, orders].map((listed) => listed[asked.which % listed.length]);

  if (asked.kind === 'place') {
    const isPending = asked.type.includes('_');
    const terms = {
      price: isPending ? priceOf(asked.type) : undefined,
      sl: stopFor(asked.type, isPending ? stepOf(asked.type) : now),
    };
    return agent.placeOrder({ symbol: 'EURUSD', type: asked.type, volume: asked.volume, ...terms });
  }
  if (asked.kind === 'levels')
    return position && agent.patch(`/positions/${position.ticket}`, { sl: stopFor(position.type, now), tp: 0 });
  if (asked.kind === 'close') return position && agent.close(position.ticket, { percent: asked.percent });
  if (asked.kind === 'cancel') return order && agent.delete(`/orders/${order.ticket}`);
  const price = order && asked.away && priceOf(order.type);
  return order && agent.patch(`/orders/${order.ticket}`, { price, sl: stopFor(order.type, now), tp: 0 });
}

async function play(margin_mode: string, steps, withMore: boolean) {
  const limits = { ...LIMITS, ...(withMore && MORE_LIMITS) };
  const account = await limitedOn(stack, limits, { margin_mode, balance: BALANCE });
  const agent = account.as(key);
  const answers = [];
  let now = 0;
  for (const { fault, calls, move } of steps) {
    if (fault) await account.inject(fault, { ms: 400 });
    const [positions, orders] = await Promise.all([account.positions(), account.orders()]);
    const made = await Promise.all(calls.map((asked) => make(agent, asked, { now, positions, orders })));
    answers.push(...made.filter(Boolean).map(({ body }) => body));
    // An order that is still on its way would slip.
    await eventually(async () => expect((await bodyOf(account.get('/requests?state=pending'))).items).toEqual([]));
    now += move;
    await account.setPrice('EURUSD', at(now, 'bid'), at(now, 'ask'));
  }
  return { answers, books: readBooks(join(stack.dataDir, 'host', 'paper', `${account.id}.jsonl`)) };
}

it.concurrent.each(['hedging', 'netting'])('holds on a %s account', { timeout: 30_000 * RUNS }, async (margin_mode) => {
  const seen = new Set<string>();
  const limits = { maxTotalLots: LIMITS.max_total_lots, maxRisk: 200, floor: BALANCE - LIMITS.max_drawdown.amount };
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 14, maxLength: 14 }), fc.boolean(), async (steps, withMore) => {
      const { answers, books } = await play(margin_mode, steps, withMore);
      const violations = [];
      limitsHold({ limits, books }, (what, evidence) => violations.push({ what, evidence }));
      expect(violations).toEqual([]);
      if (withMore) expect(books.risks.filter(({ ofAll }) => ofAll > MORE_LIMITS.max_open_risk.amount)).toEqual([]);
      expect(books.orders.filter(({ opens, filledLots }) => opens && filledLots > BUDGET.max_lots_per_order)).toEqual(
        [],
      );
      for (const { rule, state, sent } of answers) seen.add(rule ?? `${sent?.action} ${state}`);
    }),
    { seed: SEED, numRuns: RUNS + 1, examples: [[UP_TO_THE_FLOOR, false]], endOnFailure: true },
  );
  // Otherwise the calls would not have put the limits to the test.
  const expected = [
    'deal completed',
    'pending completed',
    'sltp completed',
    'max_risk_per_trade',
    'max_drawdown',
    'max_open_risk',
  ];
  expect([...seen]).toEqual(expect.arrayContaining(expected));
});
