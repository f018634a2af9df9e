import { describe, expect, it } from 'vitest';
import { check } from './checker.mjs';

const answer = (id, rest = {}) => ({ calledAtMs: 990, answeredAtMs: 1020, status: 200, stored: { id, ...rest } });
const asked = (label, terms) => ({ label, calls: [answer(label)], ...terms });
const read = (label, rest) => ({ id: label, label, createdAtMs: 1000, outcome: { state: 'done' }, ...rest });
const order = (label, type, sentAtMs, position) => ({ label, type, sentAtMs, position, filledLots: 0.02 });

/** A made-up account: a trade that a plan and a trigger were to close sooner, and a group of which one fired. */
function soundAccount() {
  const trade = asked('trade', { kind: 'open', closeAtMs: 40_000 });
  trade.calls.push(answer('trade', { replayed: true }));
  const manage = asked('manage', { kind: 'manage', closes: 'trade', closeAtMs: 3000 });
  const exit = asked('exit', { kind: 'trigger', closes: 'trade', atMs: 4000 });
  const up = asked('up', { kind: 'trigger', above: 2, group: 'g', closeAtMs: 30_000 });
  const down = asked('down', { kind: 'trigger', below: 1, group: 'g', closeAtMs: 30_000 });
  const timed = asked('timed', { kind: 'trigger', atMs: 5000, closeAtMs: 30_000 });
  const readings = {
    trade: read('trade'),
    manage: read('manage'),
    exit: read('exit', { state: 'fired', firedAtMs: 4000, outcome: { state: 'nothing_to_do' } }),
    up: read('up', { state: 'fired', firedAtMs: 2010 }),
    down: read('down', { state: 'cancelled', outcome: undefined }),
    timed: read('timed', { state: 'fired', firedAtMs: 5000 }),
  };
  const orders = [order('trade', 'buy', 1010, 1), order('trade', 'sell', 3005, 1)];
  orders.push(order('up', 'buy', 2050, 2), order('timed', 'buy', 5050, 3));
  const spell = { ticket: 1, fromMs: 1010, toMs: 3005, reducedAtMs: [] };
  return {
    ...{ trade, manage, up, down, orders, spell, read: readings },
    ...{ trades: [], alerts: [], log: [], requests: [], switches: [], batches: [], probes: [], disturbances: [] },
    instructions: [trade, manage],
    triggers: [exit, up, down, timed],
    readings: Object.values(readings),
    moves: [2, 1].map((bid, nth) => ({ bid, calledAtMs: 2000 + nth * 20, answeredAtMs: 2005 + nth * 20 })),
    endedAtMs: 60_000,
    limits: { entryMs: 2000, exitMs: 5000 },
    books: { sends: 0, orders, positions: [], spells: [spell] },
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

describe('finds', () => {
  it.each([
    ['P1 One trade or trigger opened several times', (a) => a.orders.push(order('trade', 'buy', 1011))],
    ['P1 One trade or trigger opened several times', (a) => a.orders.push(order('up', 'buy', 2051))],
    ["P1 A plan's close opened a position", (a) => (a.orders[1].opens = true)],
    ['P1 Several triggers of a group fired', (a) => (a.read.down.state = 'fired')],
    ['P1 Several triggers of a group fired', (a) => a.orders.push(order('down', 'buy', 2060))],

    ['P2 An instruction or a trigger is gone', (a) => a.readings.shift()],
    ['P2 An instruction or a trigger is gone', (a) => a.readings.pop()],
    ['P2 An instruction or a trigger has no outcome', (a) => (a.read.manage.outcome.state = 'running')],
    ['P2 An instruction or a trigger has no outcome', (a) => (a.read.down.state = 'waiting')],
    ['P2 An instruction or a trigger has no outcome', (a) => (a.read.up.state = 'firing')],
    ['P2 An instruction or a trigger has no outcome', (a) => delete a.read.exit.outcome],
    ['P2 A timed exit did not fire', (a) => (a.read.exit.state = 'missed')],
    ['P2 A position outlived its closing time', (a) => a.books.positions.push({ symbol: 'USDCHF' })],

    ["P3 The books do not bear out a trade's or a trigger's outcome", (a) => a.orders.shift()],
    ["P3 The books do not bear out a trade's or a trigger's outcome", (a) => (a.read.trade.outcome.state = 'refused')],
    ["P3 The books do not bear out a trade's or a trigger's outcome", (a) => a.orders.push(order('down', 'buy', 2060))],
    ['P3 What was cancelled or turned away made an order', (a) => (a.up.cancelled = true)],
    ['P3 What was cancelled or turned away made an order', (a) => (a.trade.calls = [{ status: 422 }])],
    ['P3 A position was closed before its time', (a) => (a.orders[1].sentAtMs = 2999)],
    ['P3 A trigger fired although its condition was not met', (a) => (a.up.above = 2.1)],
    ['P3 A trigger fired although its condition was not met', (a) => (a.read.up.firedAtMs = 1999)],
    ['P3 A trigger fired although its condition was not met', (a) => (a.orders[3].sentAtMs = 4999)],

    ['P4 A trade or a trigger opened 300 ms too late', (a) => (a.orders[0].sentAtMs = 3300)],
    ['P4 A trade or a trigger opened 310 ms too late', (a) => (a.trade.closeAtMs = 700)],
    ['P4 A trade or a trigger opened 290 ms too late', (a) => (a.orders[2].sentAtMs = 4300)],
    ['P4 A trade or a trigger opened 995 ms too late', (a) => (a.orders[2].sentAtMs = a.read.up.firedAtMs = 15_000)],
    ['P4 A trade or a trigger opened 300 ms too late', (a) => (a.orders[3].sentAtMs = 7300)],

    ['P5 A closing time left a position open too long', (a) => (a.spell.toMs = 8001)],
    ['P5 A closing time left a position open too long', (a) => [(a.spell.toMs = 9001), (a.read.manage.outcome = {})]],
    [
      'P6 A trade or a trigger opened under the kill switch',
      (a) => a.switches.push({ calls: [], calledAtMs: 4000, engagedAtMs: 4010 }),
    ],

    ['P7 One key made several instructions or triggers', (a) => delete a.trade.calls[1].stored.replayed],
    ['P7 One key made several instructions or triggers', (a) => a.readings.push({ ...a.read.down, id: 'twin' })],
    ["P7 An instruction's or a trigger's key was turned away", (a) => a.up.calls.push({ error: 'key_reused' })],
    [
      "P7 An instruction's or a trigger's key was turned away",
      (a) => a.trade.calls.push({ status: 422, calledAtMs: 1021 }),
    ],
  ])('%s (%#)', (violation, change) => {
    expect(violationsAfter(change)).toContain(violation);
  });
});

describe('allows', () => {
  it.each([
    ['a sound account', () => {}],
    ['a presumed entry that filled', (a) => (a.read.trade.outcome = { state: 'failed', reason: 'not_executed' })],
    [
      'a close that a fault held up',
      (a) => [(a.spell.toMs = 15_000), a.disturbances.push({ fromMs: 2000, toMs: 6000 })],
    ],
    ['a closing time that was refused to pass', (a) => [(a.spell.toMs = 9000), (a.read.manage.outcome = {})]],
  ])('%s', (_what, change) => {
    expect(violationsAfter(change)).toEqual([]);
  });
});
