import { describe, expect, it } from 'vitest';
import { decide, metBy } from './firing.js';
import { AccountWatch } from './watching/account-watch.js';

const GAP_MS = 10_000;
const GAUGE = { watches: 'price', symbol: 'EURUSD', above: 1.12, below: 1.1 } as const;
const MAKER = { makerId: 'key', groupKey: null, createdAt: new Date(1000), expiresAt: new Date(1e9) };
const trigger = (id: string, fields: object) => ({
  id,
  ...GAUGE,
  above: null,
  below: null,
  action: 'open',
  ...MAKER,
  ...fields,
});
const [UP, DOWN] = [trigger('up', { above: 1.12 }), trigger('down', { below: 1.1 })];
const inGroup = (...triggers) => triggers.map((each) => ({ ...each, groupKey: 'g' }));

/** `ticks` are `[atMs, bid]`, and a lone time is an interruption. All are decided together, `lateMs` after the last. */
function outcomes(waiting, ticks: number[][], lateMs = 0) {
  const watch = new AccountWatch(GAP_MS, 0);
  for (const [atMs, bid] of ticks) {
    if (bid) watch.note(GAUGE, bid, atMs);
    else watch.interrupt(atMs);
  }
  const met = watch.crossings.flatMap((crossing) => metBy(crossing, waiting));
  const decisions = decide(met, waiting, ticks.at(-1)[0] + lateMs - GAP_MS);
  return Object.fromEntries(decisions.map(({ trigger, state }) => [trigger.id, state]));
}

// prettier-ignore
describe('a batch of prices', () => {
  it('fires on a touch that has gone again', () => {
    expect(outcomes([UP, DOWN], [[50_000, 1.11], [50_001, 1.12], [50_002, 1.11]])).toEqual({ up: 'firing' });
  });

  it('fires the member of a group that it met first', () => {
    const whipsaw = [[50_000, 1.11], [50_001, 1.09], [50_002, 1.13]];
    expect(outcomes(inGroup(UP, DOWN), whipsaw)).toEqual({ down: 'firing', up: 'cancelled' });
  });

  it('does not fire what was made after it, or had expired', () => {
    const waiting = [{ ...UP, createdAt: new Date(50_002) }, { ...UP, id: 'old', expiresAt: new Date(50_001) }];
    expect(outcomes(waiting, [[50_000, 1.11], [50_001, 1.13]])).toEqual({});
  });
});

// prettier-ignore
describe('an entry', () => {
  it.each([
    ['fires on the first price after it was made', [[1050, 1.13]], 0, 'firing'],
    ['is missed on a first price long after that', [[50_000, 1.13]], 0, 'missed'],
    ['is missed after the shortest interruption', [[1100, 1.11], [1101], [1102, 1.13]], 0, 'missed'],
    ['is missed after a pause of the process', [[50_000, 1.11], [61_000, 1.13]], 0, 'missed'],
    ['is missed if a terminal that is back shows its old price first', [[50_000], [90_000, 1.11], [90_400, 1.13]], 0, 'missed'],
    ['fires once it has been seen unmet again', [[50_000], [50_001, 1.11], [54_000, 1.13]], 0, 'firing'],
    ['is missed if its crossing could not be stored in time', [[50_000, 1.11], [50_001, 1.13]], 11_000, 'missed'],
  ])('%s', (_, ticks, lateMs, state) => {
    expect(outcomes([UP], ticks, lateMs)).toEqual({ up: state });
  });

  it("that is missed cancels its group's other entries, and leaves its exits", () => {
    const waiting = inGroup(UP, DOWN, { ...DOWN, id: 'exit', action: 'close' });
    expect(outcomes(waiting, [[50_000, 1.13]])).toEqual({ up: 'missed', down: 'cancelled' });
  });
});

it('believes that nothing is open only once a terminal that was away has caught up', () => {
  const gauge = { watches: 'profit', symbol: null, above: null, below: 500 } as const;
  const watch = new AccountWatch(GAP_MS, 0);
  watch.interrupt(50_000);
  for (const atMs of [60_000, 60_100]) watch.note(gauge, null, atMs);
  expect(watch.crossings).toEqual([]);
  watch.note(gauge, null, 64_000);
  expect(watch.crossings).toMatchObject([{ value: null }]);
});
