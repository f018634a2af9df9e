import { expect, it } from 'vitest';
import { gapMessage } from './gap-message.js';

const GAP = { from: new Date('2027-03-02T10:00:00Z'), to: new Date('2027-03-02T10:00:40Z') };
const LANE = { hook: 'Trend', tag: 'ema', symbol: 'EURUSD', account: 'Main' };

it('gives the gap and the lanes by name', () => {
  expect(gapMessage(GAP, [LANE, { ...LANE, tag: '' }])).toBe(
    'Fillgate could take no alerts from 2027-03-02 10:00:00 to 2027-03-02 10:00:40 UTC (40 s). ' +
      'An exit alert sent in that time may be lost. Check that these should still be open: ' +
      'EURUSD on "Main" (hook "Trend", strategy "ema"); EURUSD on "Main" (hook "Trend").',
  );
});

it('counts the lanes that a notice has no room for', () => {
  const message = gapMessage(GAP, Array(100).fill(LANE));
  expect(message.length).toBeLessThanOrEqual(1000);
  expect(message).toMatch(new RegExp(`; and ${100 - message.match(/EURUSD/g).length} more\\.$`));
});
