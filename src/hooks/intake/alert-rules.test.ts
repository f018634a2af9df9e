import { describe, expect, it } from 'vitest';
import { idsAfter } from '../../platform/ids.js';
import { timingOf } from './age.js';
import { AlertRules } from './alert-rules.js';
import { examine } from './arrival.js';

const NOW_MS = Date.UTC(2027, 2, 2);
const BUY = { action: 'open', symbol: 'EURUSD', side: 'buy' };
const CLOSE = { action: 'close', symbol: 'EURUSD' };
const HOOK = {
  id: 'hk_1',
  status: 'active',
  format: 'fillgate',
  units: {},
  maxAgeS: 30,
  repeatWindowS: 20,
  quota: 2,
  targets: [{ account: 'acc_1', shortName: null, enabled: true, settings: {} }],
};

/** What becomes of messages that arrive as one batch. */
function outcomes(messages: object[], used = {}, open = []) {
  const rules = new AlertRules(HOOK, [], { entry: 0, exit: 0, test: 0, ...used }, idsAfter(undefined), open);
  return messages.map((message) => {
    const outcome = rules.apply(examine(HOOK, { text: JSON.stringify(message), receivedMs: NOW_MS, source: 'url' }));
    return outcome.over
      ? 'over'
      : (outcome.alert.reason ?? outcome.deliveries[0].job.barred?.reason ?? outcome.alert.state);
  });
}

describe('within one batch', () => {
  it('finds repeats', () => {
    const named = { ...CLOSE, event_id: 'a' };
    expect(outcomes([named, named, { ...named, side: 'buy' }])).toEqual(['accepted', 'duplicate', 'conflict']);
    expect(outcomes([BUY, BUY, CLOSE, BUY])).toEqual(['accepted', 'duplicate', 'accepted', 'accepted']);
  });

  it('counts entries, and leaves free the id of one that is over', () => {
    const [a, b] = ['a', 'b'].map((event_id) => ({ ...BUY, event_id }));
    expect(outcomes([a, a, b, b], { entry: 1 })).toEqual(['accepted', 'duplicate', 'over', 'over']);
  });
});

describe('over the quota', () => {
  const strategy = (position) => ({ action: 'strategy', symbol: 'EURUSD', position });

  it("a strategy's flip only closes, and its reduction is an exit", () => {
    const flip = strategy({ from: 'long', from_size: 1, to: 'short', size: 1 });
    const reduction = strategy({ from: 'long', from_size: 2, to: 'long', size: 1 });
    expect(outcomes([flip, reduction], { entry: 2 })).toEqual(['quota', 'accepted']);
  });

  it('exits have a ceiling of their own, and the kill switch has none', () => {
    const messages = [CLOSE, { action: 'close_all' }, { action: 'kill_switch' }];
    expect(outcomes(messages, { entry: 1e6, exit: 5999 })).toEqual(['accepted', 'over', 'accepted']);
  });

  it('that ceiling holds back no exit of a lane that is open', () => {
    const open = [{ tag: '', symbol: 'EURUSD.m', chartNames: ['FX:EURUSD'] }];
    const others = [{ ...CLOSE, tag: 'other' }, { ...CLOSE, symbol: 'GBPUSD' }, BUY];
    const exits = [CLOSE, { action: 'close_all' }, { ...BUY, action: 'reverse' }];
    expect(outcomes([...others, ...exits], { entry: 1e6, exit: 1e6 }, open)).toEqual([
      'over',
      'over',
      'over',
      'accepted',
      'accepted',
      'quota',
    ]);
  });
});

it.each([
  [undefined, 30_000, false],
  [-30_000, 0, false],
  [-30_001, -1, true],
  [60_000, 30_000, false],
  [60_001, 30_000, true],
])('an entry sent at %s ms from its arrival may open for %s ms; stale: %s', (offsetMs, leftMs, isStale) => {
  const { enterByMs, stale } = timingOf({ ...BUY, sentAtMs: offsetMs && NOW_MS + offsetMs }, NOW_MS, 30);
  expect([enterByMs - NOW_MS, stale !== undefined]).toEqual([leftMs, isStale]);
});
