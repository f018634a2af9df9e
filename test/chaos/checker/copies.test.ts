import { describe, expect, it } from 'vitest';
import { checkCopies } from './copies.mjs';

let lastOrder = 100;
const deal = (atMs, position, side, lots, rest = {}) => ({
  order: ++lastOrder,
  symbol: 'EURUSD',
  label: '',
  byCopier: false,
  sentAtMs: atMs,
  ...{ atMs, position, side, lots, ...rest },
});
/** The follower's position has the number of the leader's, plus 50. */
const copy = (atMs, of, side, lots, rest = {}) =>
  deal(atMs, of + 50, side, lots, { label: String(of), byCopier: true, ...rest });

/** At half size: one position is closed, one is added to and halved, and all is closed after the rest. */
function soundRun() {
  const led = [deal(1000, 1, 'buy', 0.1), deal(2000, 1, 'sell', 0.1), deal(3000, 2, 'sell', 0.2)];
  led.push(deal(4000, 2, 'sell', 0.2), deal(5000, 2, 'buy', 0.2), deal(61_000, 2, 'buy', 0.2));
  const deals = [copy(1100, 1, 'buy', 0.05), copy(2100, 1, 'sell', 0.05), copy(3100, 2, 'sell', 0.1)];
  deals.push(copy(4100, 2, 'sell', 0.1), copy(5100, 2, 'buy', 0.1), copy(61_100, 2, 'buy', 0.1));
  return {
    name: 'follower',
    led,
    deals,
    books: { deals: [], levelsMoved: [51] },
    own: [deal(500, 9, 'buy', 0.07)],
    follows: { leader: 'leader', sizing: { mode: 'lots', multiplier: 0.5 }, funds: 1, ageMs: 4000, pauses: [] },
    switches: [{ engagedAtMs: 2200, liftedAtMs: 2900 }],
    disturbances: [],
    limits: { exitMs: 5000 },
    restedAtMs: 60_000,
    endedAtMs: 62_000,
  };
}

function verdictsAfter(change) {
  const run = soundRun();
  change(run);
  const inOrder = (deals) => deals.toSorted((a, b) => a.atMs - b.atMs);
  run.books.deals = inOrder([...run.own, ...run.deals]);
  return checkCopies([{ name: 'leader', books: { deals: inOrder(run.led) } }, run]);
}
const violationsAfter = (change) =>
  verdictsAfter(change).flatMap(({ promise, violations }) => violations.map(({ what }) => `${promise} ${what}`));

const sized = (run, mode, multiplier, funds = 1) => Object.assign(run.follows, { sizing: { mode, multiplier }, funds });
const sendAt = (moved, atMs) => Object.assign(moved, { atMs, sentAtMs: atMs });

/** The leader hedges its first position for a while, and the follower holds the net. */
function hedge(run, reopenedAtMs = 1600) {
  run.led.push(deal(1200, 3, 'sell', 0.1), deal(1500, 3, 'buy', 0.1));
  run.deals.push(copy(1300, 3, 'sell', 0.05, { position: 51 }), copy(reopenedAtMs, 3, 'buy', 0.05, { position: 51 }));
}

it('finds every verdict put to the test, and kept, in a sound run', () => {
  const verdicts = verdictsAfter(() => {});
  expect(verdicts.map(({ promise }) => promise).join(' ')).toBe('C1 C2 C3 C4 C5 C6');
  expect(verdicts.filter(({ judged, violations }) => judged === 0 || violations.length > 0)).toEqual([]);
});

const DOUBLED = "C1 A follower opened more than its share of the leader's fills";
const TOO_MUCH = 'C2 A follower holds more than its share';
const TOO_LONG = 'C2 A follower held more than its share for too long';
const LATE = 'C3 A copy was sent long past its age limit';
const TOO_FEW = 'C6 Too few copies were made to judge by';

describe('finds', () => {
  it.each([
    [DOUBLED, (run) => run.deals.push(copy(1200, 1, 'buy', 0.05), copy(2200, 1, 'sell', 0.05))],
    [DOUBLED, (run) => (run.deals[0].lots = run.deals[1].lots = 0.06)],
    [DOUBLED, (run) => (run.deals[0].label = '7')],
    [DOUBLED, (run) => (run.deals[0].symbol = 'GBPUSD')],
    [DOUBLED, (run) => sendAt(run.deals[0], 900)],
    [DOUBLED, (run) => (run.follows.reverse = true)],
    [DOUBLED, (run) => sized(run, 'equity', 1, 0.3)],
    [DOUBLED, (run) => sized(run, 'fixed', 0.09)],
    [DOUBLED, (run) => (hedge(run), run.deals.push(copy(1700, 3, 'buy', 0.05)))],
    ['C2 A follower is open after its leader closed', (run) => run.deals.splice(1, 1)],
    ['C2 A follower is open after its leader closed', (run) => run.deals.pop()],
    [TOO_MUCH, (run) => ([run.deals[4].lots, run.deals[5].lots] = [0.09, 0.11])],
    [TOO_LONG, (run) => sendAt(run.deals[1], 22_001)],
    [TOO_LONG, (run) => sendAt(run.deals[4], 25_001)],
    [LATE, (run) => (run.led[0].atMs = -4901)],
    [LATE, (run) => (hedge(run, 7501), sendAt(run.deals[1], 7600))],
    ['C4 A fill made during a pause was copied', (run) => run.follows.pauses.push({ fromMs: 3900, toMs: 4050 })],
    [
      'C4 A position was copied again after the follower had closed its copy',
      (run) => {
        run.deals.push(deal(3200, 52, 'buy', 0.01));
        run.led[3].atMs = sendAt(run.deals[3], 4201).atMs;
      },
    ],
    ['C4 A copy was sent under the kill switch', (run) => (run.switches[0].liftedAtMs = 3101)],
    ["C5 The copier traded on a follower's own position", (run) => (run.deals[1].position = 9)],
    ["C5 The levels of a follower's own position were moved", (run) => run.books.levelsMoved.push(9)],
    [TOO_FEW, (run) => run.deals.splice(0, 2)],
    [TOO_FEW, (run) => run.led.push(...Array.from({ length: 28 }, (_, nth) => deal(6000, 10 + nth, 'buy', 0.1)))],
    [TOO_FEW, (run) => [1, 4, 5].forEach((nth) => (run.deals[nth].byCopier = false))],
  ])('%s (%#)', (violation, change) => {
    expect(violationsAfter(change)).toContain(violation);
  });
});

describe('allows', () => {
  it.each([
    ['a share by equity', (run) => sized(run, 'equity', 2, 0.25)],
    ['a fixed size for each order', (run) => sized(run, 'fixed', 0.1)],
    ['the lots that the close of a hedge opens', (run) => hedge(run)],
    ['a fill that was not copied', (run) => run.led.push(deal(6000, 4, 'buy', 0.1))],
    ['a copy at the end of its slack', (run) => (run.led[0].atMs = -4900)],
    ["a follower's own close", (run) => (run.deals[1].byCopier = false)],
    [
      'a close that a fault held up',
      (run) => (sendAt(run.deals[1], 50_000), run.disturbances.push({ fromMs: 2000, toMs: 30_000 })),
    ],
    [
      'a reversed follower',
      (run) => {
        run.follows.reverse = true;
        for (const each of run.deals) each.side = each.side === 'buy' ? 'sell' : 'buy';
      },
    ],
    [
      'a leader that turns round in one deal',
      (run) => {
        run.led.splice(1, 2, deal(3000, 1, 'sell', 0.3));
        for (const each of run.led) each.position = 1;
        for (const each of run.deals) each.label = '1';
      },
    ],
  ])('%s', (_what, change) => {
    expect(violationsAfter(change)).toEqual([]);
  });
});
