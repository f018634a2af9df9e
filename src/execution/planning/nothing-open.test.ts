import { expect, it } from 'vitest';
import { PLAIN_WORDING } from '../instructions/owner.js';
import { OWNER, aHolding, aLane } from '../lanes/lanes.fixture.js';
import { nothingOpen } from './nothing-open.js';

const lane = (fields, holding = {}) => aLane([aHolding('1', holding)], fields);
const told = (...lanes) =>
  nothingOpen(
    {
      owner: OWNER,
      instruction: { action: 'close', symbol: 'EURUSD', tag: 'ema' },
      firing: { id: 'alr_z', receivedMs: 0 },
    },
    lanes,
    PLAIN_WORDING,
  ).message;

it('names no lane of another owner, nor one that is believed gone', () => {
  expect(told(lane({ owner: { id: 'other' } }), lane({}, { missingSinceMs: 1 }), aLane([]))).toBe(
    'Its lane (tag `ema`) holds nothing that it applies to.',
  );
});

it('shows the side and the kind of what its own lane holds', () => {
  const own = lane({ tag: 'ema' }, { side: 'sell', pending: true, identifier: undefined });
  expect(told(own)).toMatch(/holds: pending sell EURUSD \(tag `ema`\)\.$/);
});

it('names five lanes at most, the likeliest first', () => {
  const others = [...'abcdef'].map((tag) => lane({ tag, symbol: 'GBPUSD', chartNames: ['GBPUSD'] }));
  expect(told(...others, lane({}), lane({ tag: 'EMA' }))).toMatch(
    /holds: buy EURUSD \(tag `EMA`\); buy EURUSD \(no tag\); .*`c`\); and 3 more .* Letter case counts/,
  );
});
