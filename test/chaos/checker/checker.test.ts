import { describe, expect, it } from 'vitest';
import { check } from './checker.mjs';

const view = (id, label, order, rest = {}) => ({
  id,
  label,
  order,
  state: 'completed',
  action: 'deal',
  lots: 0.02,
  createdAtMs: 1000,
  handedAtMs: 1005,
  ...rest,
});
const call = (rest) => ({ door: 'rest', calledAtMs: 990, answeredAtMs: 1020, status: 200, ...rest });
const order = (ticket, label, opens) => ({ ticket, label, opens, state: 'filled', filledLots: 0.02, sentAtMs: 1010 });
const alert = (kind, key) => ({
  kind,
  key,
  label: key,
  firedAtMs: 900,
  calls: [call({ alert: { id: `alr_${key}`, state: 'accepted' } })],
});
const logged = (key) => ({ id: `alr_${key}`, key, state: 'accepted', delivery: { state: 'done', reason: null } });
const spell = (ticket, toMs, rest = {}) => ({ ticket, symbol: 'EURUSD', fromMs: 800, toMs, reducedAtMs: [], ...rest });
const notFound = () => ({ status: 404, body: { error: 'no_such_account' } });

/** A made-up account on which all went well, with names for its parts. */
function soundAccount() {
  const requests = [view('in', 't1', 1), view('out', 't2', 2), view('h1', 'e1', 3), view('h2', 'e2', 4)];
  requests.push(view('lim', 't3', 5, { action: 'pending' }), view('can', '', 5, { action: 'remove' }));
  const [first, replay] = [call({ view: view('in', 't1', 1) }), call({ view: view('in', 't1', 1), replayed: true })];
  const entry = { kind: 'market', label: 't1', calls: [first, replay] };
  const exit = { kind: 'close', label: 't2', calls: [call({ view: view('out', 't2', 2), atLimit: true })] };
  const limit = { kind: 'limit', label: 't3', calls: [call({ view: requests[4] })] };
  const cancel = { kind: 'cancel', label: 't4', input: { order: 5 }, calls: [call({ view: requests[5] })] };
  const orders = [order(1, 't1', true), order(2, 't2', false), order(3, 'e1', true), order(4, 'e2', false)];
  orders.push({ ...order(5, 't3', false), state: 'canceled', filledLots: 0 });
  return {
    name: 'a0',
    first,
    replay,
    entry,
    exit,
    orders,
    requests,
    trades: [entry, exit, limit, cancel],
    alerts: [alert('open', 'e1'), alert('close', 'e2')],
    log: [logged('e1'), logged('e2')],
    switches: [{ calls: [call({})], calledAtMs: 1090, engagedAtMs: 1100, flat: true, liftedAtMs: 1200 }],
    batches: [{ symbol: 'EURUSD', calledAtMs: 1030, answeredAtMs: 1050, done: true }],
    instructions: [],
    triggers: [],
    readings: [],
    disturbances: [],
    outages: [{ fromMs: 1, shownAtMs: 2, toldAtMs: 3, toMs: 4, clearedAtMs: 5, toldBackAtMs: 6 }],
    endedAtMs: 60_000,
    probes: [{ foreign: notFound(), missing: notFound() }],
    limits: { entryMs: 2000, alertMs: 4000, exitMs: 5000, maxTotalLots: 0.04, maxRisk: 50, floor: 900 },
    books: {
      sends: 6,
      orders,
      positions: [],
      rises: [{ lots: 0.04 }],
      risks: [{ ofOne: 50, worstBalance: 900.01 }],
      spells: [spell(1, 1040)],
    },
  };
}

function violationsAfter(change) {
  const account = soundAccount();
  change(account);
  return check([account]).flatMap(({ promise, violations }) => violations.map(({ what }) => `${promise} ${what}`));
}

/** Every answer about the entry, and its last reading, say this. */
function tell(account, status, outcome) {
  for (const each of account.entry.calls) Object.assign(each, { status, view: { ...each.view, ...outcome } });
  Object.assign(account.requests[0], outcome);
}

const refuse = (asked, status, error, rest = {}) => asked.calls.push(call({ status, error, ...rest }));
/** A position that the kill switch, which stays on, closes only then. */
function closeLate(account, toMs, handedAtMs = []) {
  Object.assign(account.switches[0], { flat: false, liftedAtMs: undefined });
  account.books.spells.push(spell(7, toMs));
  const failed = (atMs) => view('k', 'kill_switch', 0, { state: 'not_sent', target: 7, handedAtMs: atMs });
  account.requests.push(...handedAtMs.map(failed));
}
/** An `open` that only closed, and the same lots opened for the `close` that it overtook. Returns what a test may spoil. */
function swapAlerts(account) {
  const [open, close] = [alert('open', 'e3'), { ...alert('close', 'e4'), firedAtMs: 890 }];
  const [first, second] = [order(6, 'e3', false), { ...order(7, 'e3', true), sentAtMs: 1020 }];
  account.alerts.push(open, close);
  account.log.push(logged('e3'), logged('e4'));
  account.orders.push(first, second);
  account.requests.push(view('h3', 'e3', 6), view('h4', 'e3', 7));
  return { close, first, second };
}
const UNFILLED = { order: undefined, lots: undefined };
const PRESUMED = { ...UNFILLED, state: 'not_executed', settlement: 'presumed' };

it('finds every promise put to the test, and kept, on a sound account', () => {
  const verdicts = check([soundAccount()]);
  expect(verdicts.map(({ promise }) => promise).join(' ')).toBe('P1 P2 P3 P4 P5 P6 P7 P8 P9 P10');
  expect(verdicts.filter(({ judged, violations }) => judged === 0 || violations.length > 0)).toEqual([]);
});

it('lets an unknown close hold up a partial one', () => {
  const found = violationsAfter((a) => {
    a.exit.input = { volume: 0.01 };
    a.exit.calls.unshift(call({ status: 409, error: 'symbol_busy', blockedByUnknown: true }));
  });
  expect(found.filter((what) => what.startsWith('P5'))).toEqual([]);
});

it('does not count the lots that an overtaken close opens as a second order', () => {
  expect(violationsAfter(swapAlerts).filter((what) => what.startsWith('P1'))).toEqual([]);
});

it.each([
  [1200, []],
  [1000, ['P1 A close opened a position']],
  [1600, ['P1 A close opened a position']],
])('judges a close that was sent at 1010 and opened at 1500, with a close by hand at %i', (atMs, expected) => {
  const sell = { symbol: 'EURUSD', side: 'sell' };
  const found = violationsAfter((a) => {
    a.orders[1].opens = true;
    a.books.deals = [
      { ...sell, order: 9, reason: 'client', atMs },
      { ...sell, order: 2, reason: 'expert', atMs: 1500 },
    ];
  });
  expect(found.filter((what) => what.startsWith('P1'))).toEqual(expected);
});

describe('finds', () => {
  it.each([
    ['P1 One key made several orders', (a) => a.orders.push(order(9, 't1', true))],
    ['P1 One key made several orders', (a) => a.orders.push(order(9, 't2', false))],
    ['P1 One key made several orders', (a) => a.orders.push(order(9, 'e1', true))],
    ['P1 One key made several orders', (a) => (swapAlerts(a).first.opens = true)],
    ['P1 One key made several orders', (a) => (swapAlerts(a).second.filledLots = 0.04)],
    ['P1 One key made several orders', (a) => (swapAlerts(a).close.firedAtMs = 901)],
    ['P1 One key made several orders', (a) => swapAlerts(a) && a.orders.push(order(8, 'e4', false))],
    ['P1 A close opened a position', (a) => (a.orders[3].opens = true)],
    ['P1 A close opened a position', (a) => a.orders.push(order(9, 'kill_switch', true))],
    ['P1 The broker got more sends than requests', (a) => a.books.sends++],

    ['P9 The account held more lots than its limit', (a) => a.books.rises.push({ lots: 0.06 })],
    ['P9 One trade had more money at risk than its limit', (a) => a.books.risks.push({ ofOne: 50.01 })],
    ['P9 The stops would have taken the account to its floor', (a) => a.books.risks.push({ worstBalance: -Infinity })],

    ['P3 The kill switch said "flat" with something open', (a) => a.books.spells.push(spell(7, 1101))],
    ['P3 Closing a symbol said "done" with something open', (a) => (a.books.spells[0].toMs = 1051)],
    [
      'P5 An unknown close kept a position from being closed',
      (a) => refuse(a.exit, 409, 'symbol_busy', { blockedByUnknown: true }),
    ],
    ['P5 An exit waited too long to go out', (a) => (a.requests[1].handedAtMs = 6001)],
    [
      "P5 An alert's exit left a position open too long",
      (a) => a.books.spells.push(spell(7, 6021, { symbol: 'USDJPY' })),
    ],
    ['P6 The kill switch left something open too long', (a) => closeLate(a, 6091)],
    ['P6 The kill switch left something open too long', (a) => closeLate(a, Infinity, [1095])],

    ['P2 A request is gone', (a) => a.requests.shift()],
    ['P2 A request has no outcome', (a) => (a.requests[0].state = 'unknown')],
    ['P2 A request has no outcome', (a) => (a.requests[0].state = 'placed')],
    ['P2 An alert is gone', (a) => a.log.pop()],
    ['P2 An alert has no outcome', (a) => (a.log[1].delivery.state = 'running')],
    ['P2 An alert has no outcome', (a) => delete a.log[1].delivery],
    ['P2 The last exit alert left a position open', (a) => a.books.positions.push({ symbol: 'USDJPY' })],

    ['P3 The books do not bear out "completed"', (a) => a.orders.shift()],
    ['P3 The books do not bear out "completed"', (a) => (a.orders[0].filledLots = 0.01)],
    ['P3 The books do not bear out "completed"', (a) => (a.requests[2].order = 1)],
    ['P3 No request owns up to a fill', (a) => Object.assign(a.requests[3], UNFILLED, { state: 'rejected' })],
    ['P3 A client was wrongly told "not_sent"', (a) => (a.first.view.state = 'not_sent')],
    ['P3 A client was wrongly told "rejected"', (a) => tell(a, 422, { state: 'rejected' })],
    ['P3 A client was wrongly told "not_executed"', (a) => tell(a, 409, { ...PRESUMED, settlement: 'evidence' })],
    ['P3 A client was wrongly told "completed"', (a) => (a.orders[4].state = 'placed')],
    ['P3 A trade that was turned away made an order', (a) => (a.entry.calls = [call({ status: 423 })])],
    ["P3 The books do not bear out an alert's outcome", (a) => (a.log[0].delivery.state = 'refused')],
    ["P3 The books do not bear out an alert's outcome", (a) => a.orders.splice(2, 1)],
    ['P3 The broker answered more than it was sent', (a) => a.books.sends--],

    ['P4 An entry was sent 300 ms after its deadline', (a) => (a.orders[0].sentAtMs = 3300)],
    ['P4 An entry was sent 300 ms after its deadline', (a) => (a.orders[2].sentAtMs = 5200)],
    [
      'P4 An entry was sent 980 ms after its deadline',
      (a) => (a.orders[0].sentAtMs = a.requests[0].createdAtMs = 4000),
    ],

    ['P5 A limit refused an exit', (a) => refuse(a.exit, 429, 'rate_limited')],
    ['P5 A limit refused an exit', (a) => refuse(a.exit, 503, 'engine_busy')],
    ['P5 A limit refused an exit', (a) => refuse(a.exit, 423, 'kill_switch_engaged')],
    ['P5 A limit refused an exit', (a) => (a.exit.calls[0].view.error = 'busy')],
    ['P5 A limit refused an exit', (a) => refuse(a.exit, 422, 'limit_exceeded')],
    ['P5 A limit refused an exit', (a) => refuse(a.alerts[1], 429, 'quota')],
    ['P5 A limit refused an exit', (a) => refuse(a.switches[0], 429, 'rate_limited')],
    ['P5 An entry blocked an exit', (a) => refuse(a.exit, 409, 'symbol_busy', { blocking: ['in'] })],

    ['P6 An entry was sent under the kill switch', (a) => (a.orders[0].sentAtMs = 1101)],
    ['P6 An entry was sent under the kill switch', (a) => (a.orders[2].sentAtMs = 1199)],
    ['P6 An entry was sent under the kill switch', (a) => (a.orders[4].sentAtMs = 1150)],

    ['P7 One key made several requests', (a) => (a.replay.view.id = 'other')],
    ['P7 One key made several requests', (a) => delete a.replay.replayed],
    ['P7 One key made several requests', (a) => a.requests.push(view('unheard of', 't1', 1))],
    ['P7 A final outcome changed', (a) => (a.replay.view.state = 'executed')],
    ['P7 A status does not go with its state', (a) => (a.replay.status = 202)],
    ['P7 A known key was turned away', (a) => refuse(a.entry, 409, 'key_reused')],
    ['P7 A known key was turned away', (a) => refuse(a.exit, 404, 'no_such_position', { calledAtMs: 1021 })],
    ['P7 One event id was accepted twice', (a) => a.log.push(logged('e1'))],
    ['P7 A repeat was taken for another message', (a) => (a.alerts[0].calls[0].alert.reason = 'conflict')],

    ["P8 A stranger could tell this workspace's id from a made-up one", (a) => (a.probes[0].foreign.status = 200)],
    ["P8 A stranger could tell this workspace's id from a made-up one", (a) => (a.probes[0].foreign.body.hint = 1)],
    ['P8 The account has a trade that none of its clients asked for', (a) => a.orders.push(order(9, 'stranger', true))],
    ['P8 The account has a trade that none of its clients asked for', (a) => a.requests.push(view('x', 'a1-t1', 1))],
  ])('%s (%#)', (violation, change) => {
    expect(violationsAfter(change)).toContain(violation);
  });
});

describe('allows', () => {
  it.each([
    ['a wrong outcome that is marked presumed', (a) => tell(a, 409, PRESUMED)],
    [
      'a presumed outcome that is corrected',
      (a) => Object.assign(a.first, { status: 409, view: view('in', 't1', 0, PRESUMED) }),
    ],
    [
      'an unknown that settles',
      (a) => Object.assign(a.first, { status: 202, view: view('in', 't1', 0, { state: 'unknown' }) }),
    ],
    ['an order from a call that got no answer', (a) => (a.entry.calls = [call({ status: 0 }), call({ status: 423 })])],
    ['a refusal that raced the first answer', (a) => refuse(a.entry, 423, 'kill_switch_engaged')],
    ['a replay that is rate limited', (a) => refuse(a.entry, 429, 'rate_limited', { calledAtMs: 5000 })],
    ['a close that waits for another close', (a) => refuse(a.exit, 409, 'symbol_busy', { blocking: ['h2'] })],
    [
      'an exit that is late, or under the kill switch',
      (a) => ([a.orders[1].sentAtMs, a.orders[3].sentAtMs] = [1150, 9e6]),
    ],
    ['closes that keep failing, with growing pauses', (a) => closeLate(a, 13_500, [1095, 6500, 12_400])],
    ['a close that a fault held up', (a) => [closeLate(a, 15_000), a.disturbances.push({ fromMs: 2000, toMs: 6000 })]],
    ['an entry once lifting has been asked for', (a) => (a.orders[0].sentAtMs = 1200)],
    ['a probe that met an outage', (a) => (a.probes[0].missing = { status: 503, body: {} })],
  ])('%s', (_what, change) => {
    expect(violationsAfter(change)).toEqual([]);
  });
});

describe('allows for a fault only what the docs do', () => {
  const restored = (change) => (a) => [(a.restores = [{ fromMs: 800, toMs: 5000 }]), change(a)];
  const stepped = (toMs, sentAtMs) => (a) => {
    a.clockSteps = [{ fromMs: 0, toMs, stepMs: -2500 }];
    a.orders[0].sentAtMs = sentAtMs;
  };
  const overLimit = (overdueLots) => (a) => a.books.rises.push({ lots: 0.08, overdueLots });
  const loseUnsent = (a) => {
    const lost = call({ status: 503, view: view('lost', 't1', 0, { state: 'not_sent', ...UNFILLED }) });
    a.entry.calls.unshift(lost);
  };

  const leaveLots = (addedAtMs) => (a) => {
    a.switches = [];
    Object.assign(a.books.spells[0], { toMs: 2000, reducedAtMs: [1040] });
    a.books.deals = [{ position: 1, opens: true, atMs: addedAtMs }];
  };
  const closeUntagged = (toMs) => (a) => {
    a.switches = [];
    a.books.spells.push(spell(3, toMs, { symbol: 'USDJPY' }));
    a.books.deals = [{ position: 3, opens: true, label: 'e1' }];
    Object.assign(a.requests[2], { state: 'executed', settlement: 'operator', settledAtMs: 12_000 });
  };
  const closeNetted = (toMs) => (a) => {
    Object.assign(a, { netting: true, switches: [] });
    a.books.spells.push(spell(9, toMs, { symbol: 'USDJPY' }));
    Object.assign(a.requests[2], { state: 'executed', settlement: 'evidence', settledAtMs: 30_000 });
  };
  const TOO_LONG = "P5 An alert's exit left a position open too long";

  it.each([
    ['lots that were added while a symbol was closed', leaveLots(1035), undefined],
    ['lots from before that', leaveLots(1020), 'P3 Closing a symbol said "done" with something open'],
    ['an exit that waits for a person to settle its entry', closeUntagged(17_000), undefined],
    ['one that waits longer', closeUntagged(17_001), TOO_LONG],
    ['a netted exit that waits 10 s for an unsettled entry', closeNetted(16_020), undefined],
    ['a netted exit that waits longer', closeNetted(16_021), TOO_LONG],
    ['an alert lost in a restore', restored((a) => a.log.shift()), undefined],
    ['an unsent request that a restore forgot', restored(loseUnsent), undefined],
    ['an unsent request that is gone without one', loseUnsent, 'P2 A request is gone'],
    ['a sent request that a restore forgot', restored((a) => a.requests.shift()), 'P2 A request is gone'],
    [
      'a key that trades again after a restore',
      restored((a) => a.orders.push(order(9, 't1', true))),
      'P1 One key made several orders',
    ],
    ["an entry late by a gateway's step", stepped(1000, 5500), undefined],
    ['an entry later than that', stepped(1000, 5751), 'P4 An entry was sent 2751 ms after its deadline'],
    ['a late entry after the step', stepped(900, 5500), 'P4 An entry was sent 2500 ms after its deadline'],
    ['lots that filled after the settling time', overLimit(0.04), undefined],
    ['more lots than those', overLimit(0.02), 'P9 The account held more lots than its limit'],
  ])('%s', (_what, change, violation) => {
    if (violation) expect(violationsAfter(change)).toContain(violation);
    else expect(violationsAfter(change)).toEqual([]);
  });
});
