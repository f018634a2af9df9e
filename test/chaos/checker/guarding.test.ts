import { describe, expect, it } from 'vitest';
import { check } from './checker.mjs';

const asked = (label, terms) => ({
  label,
  kind: 'open',
  calls: [{ calledAtMs: 990, answeredAtMs: 1020, status: 200, stored: { id: label } }],
  ...terms,
});
const order = (ticket, label, type, sentAtMs, position) => ({
  ticket,
  label,
  type,
  sentAtMs,
  position,
  filledLots: 0.01,
});

/** A made-up account: a closing time that came during an outage, and a ladder with a trailing stop. */
function soundAccount() {
  const outage = { fromMs: 2000, shownAtMs: 2100, toldAtMs: 4100, endingAtMs: 4100, toMs: 4200 };
  Object.assign(outage, { clearedAtMs: 4300, toldBackAtMs: 4700, watchedUntilMs: 4700 });
  const ride = {
    position: 2,
    fromMs: 1020,
    movedAtMs: 10_000,
    watchedUntilMs: 10_500,
    isDone: true,
    sl: 3,
    wantedSl: 3,
  };
  const instructions = [asked('timed', { closeAtMs: 3000 }), asked('ride', { closeAtMs: 90_000, ride })];
  const orders = [
    order(1, 'timed', 'buy', 1010, 1),
    order(2, 'ride', 'buy', 1010, 2),
    order(3, 'ride', 'sell', 10_100, 2),
  ];
  const spell = { ticket: 1, fromMs: 1010, toMs: 4400, reducedAtMs: [] };
  return {
    ...{ outage, ride, orders, spell, instructions, outages: [outage] },
    ...{ trades: [], alerts: [], log: [], requests: [], switches: [], batches: [], probes: [], triggers: [] },
    readings: instructions.map(({ label }) => ({ id: label, label, createdAtMs: 1000, outcome: { state: 'done' } })),
    disturbances: [{ fromMs: 2000, toMs: 4200 }],
    endedAtMs: 60_000,
    limits: { entryMs: 2000, exitMs: 5000, noticeMs: 7000 },
    books: { sends: 0, orders, positions: [], spells: [spell], deals: [{ order: 2, position: 2, opens: true }] },
  };
}

function violationsAfter(change) {
  const account = soundAccount();
  change(account);
  const found = check([account]).flatMap(({ promise, violations }) =>
    violations.map(({ what }) => `${promise} ${what}`),
  );
  // The made-up orders have no requests, which checker.test.ts is about.
  return found.filter((what) => what !== 'P3 No request owns up to a fill');
}

const neverSeen = (sign) => (a) =>
  Object.assign(a.outage, { [sign]: undefined, endingAtMs: 32_000, watchedUntilMs: 62_000 });

describe('finds', () => {
  it.each([
    ["P10 The account's status did not show an outage", neverSeen('shownAtMs')],
    ['P10 No notice told of an outage', neverSeen('toldAtMs')],
    ['P10 No notice told of an outage', (a) => (a.outage.toldAtMs = 9001)],
    ["P10 The account's status still showed an outage that had ended", neverSeen('clearedAtMs')],
    ['P10 No notice told that an outage had ended', neverSeen('toldBackAtMs')],
    ['P10 A closing time was not taken up again after an outage', (a) => (a.spell.toMs = 14_201)],
    ['P1 A rung closed its part several times', (a) => a.orders.push(order(4, 'ride', 'sell', 10_200, 2))],
    ['P5 A plan did not act on its price', (a) => Object.assign(a.ride, { isDone: false, watchedUntilMs: 30_001 })],
    ['P5 A plan moved its stop to the wrong price', (a) => (a.ride.sl = 3.01)],
  ])('%s (%#)', (violation, change) => {
    expect(violationsAfter(change)).toContain(violation);
  });
});

describe('allows', () => {
  it.each([
    ['a sound account', () => {}],
    [
      'a notice that another fault held up',
      (a) => [(a.outage.toldAtMs = 14_000), a.disturbances.push({ fromMs: 3000, toMs: 5000 })],
    ],
  ])('%s', (_what, change) => {
    expect(violationsAfter(change)).toEqual([]);
  });
});

it('counts a wait as judged only if no fault would have excused it', () => {
  const judged = (disturbances) =>
    check([{ ...soundAccount(), disturbances }]).find(({ promise }) => promise === 'P5').judged;
  expect([judged([]), judged([{ fromMs: 2000, toMs: 4200 }]), judged([{ fromMs: 2000, toMs: 9000 }])]).toEqual([
    2, 1, 0,
  ]);
});
