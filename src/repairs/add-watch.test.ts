import { expect, it } from 'vitest';
import { followAdd } from './add-watch.js';

const NONE = { sl: 0, tp: 0 };
const HELD = { identifier: '1', volume: 1, sl: 1.09, tp: 1.12 };
const WATCH = { kind: 'watch_add', order: NONE, position: HELD, seenAtMs: 0 };

/** A buy limit of 2 lots without levels, of which `unfilled` are still listed. */
function follow(watch, position, unfilled?: number) {
  const intent = { kind: 'place', symbol: 'EURUSD', type: 'buy_limit', volume: 2 };
  const lists = {
    positions: [{ symbol: 'EURUSD', type: 'buy', ...HELD, ...position }],
    orders: unfilled ? [{ ticket: '2', volume_current: unfilled, ...NONE }] : [],
  };
  return followAdd({ intent, ticket: '2', sentTp: 0, watch }, { lists, watchedLevels: [NONE], since: [], readAtMs: 1 });
}

it('puts the levels back after each part of a fill, under new keys', () => {
  const owed = { kind: 'set_levels', sl: 1.09, tp: 1.12, lots: 1 };
  const first = follow(WATCH, { volume: 1.5, ...NONE }, 1.5);
  expect(first).toMatchObject({ ...owed, round: undefined });

  const repaired = follow(first.thenWatch, { volume: 1.5 }, 1.5);
  expect(follow(repaired, { volume: 3, ...NONE })).toEqual({ ...owed, identifier: '1', round: 1 });
});

it('leaves levels that were removed while the position kept its lots', () => {
  expect(follow(WATCH, NONE, 2)).toMatchObject({ kind: 'watch_add', position: NONE });
});
