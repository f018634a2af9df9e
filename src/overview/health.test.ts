import { expect, it } from 'vitest';
import { judgeReadiness } from './health.js';

const host = (...causes: string[]) => [{ causes }];
const STUCK = host('disk_failing', 'journal_unwritable');

it.each([
  ['ok', [host('algo_trading_off'), []], undefined],
  ['degraded', [host('disk_full')], expect.stringContaining('disk is full')],
  ['degraded', [STUCK, host()], expect.stringContaining('refuses writes')],
  ['unavailable', [STUCK], expect.stringContaining('Nothing is sent')],
  ['unavailable', [], 'No terminal host can be reached.'],
])('is %s with the hosts %j', (status, hosts, message) => {
  const readiness = judgeReadiness(true, true, hosts);
  expect([readiness.status, readiness.message]).toEqual([status, message]);
});
