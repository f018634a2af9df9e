import { expect, it } from 'vitest';
import { RETCODE } from '../../trading/retcodes.js';
import { setbackOf } from './setback.js';

it('tells nobody to try again, whatever the broker answered', () => {
  const told = (retcode) => setbackOf({ stage: 'rejected', result: { kind: 'answer', retcode } }).message;
  expect(told(RETCODE.MARKET_CLOSED)).toMatch(/MARKET_CLOSED\. The market is closed\.$/);
  expect(Object.values(RETCODE).map(told).join()).not.toMatch(/again/i);
});
