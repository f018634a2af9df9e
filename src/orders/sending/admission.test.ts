import { expect, it } from 'vitest';
import { aRequest, closeOf, targeting } from '../requests/requests.fixture.js';
import {
  closesOfSamePosition,
  earlierStopChange,
  inSendingOrder,
  nextToSend,
  refuseEntry,
  symbolBusy,
} from './admission.js';

it('bars an entry only for an unknown entry on the same symbol', () => {
  const harmless = [
    aRequest({ stage: 'queued' }),
    aRequest({ stage: 'sending' }),
    aRequest({ stage: 'unknown', symbol: 'GBPUSD' }),
    aRequest({ stage: 'unknown', exposure: 'exit' }),
  ];
  expect(refuseEntry(aRequest(), harmless)).toBeUndefined();
  expect(refuseEntry(aRequest(), [...harmless, aRequest({ id: 'req_2', stage: 'unknown' })]).body).toMatchObject({
    error: 'symbol_busy',
    not_sent: true,
    blocking: [{ request: 'req_2', state: 'unknown' }],
  });
});

it('sends a row of exits without a new look, and anything else one at a time', () => {
  const [exit, entry] = [aRequest({ exposure: 'exit' }), aRequest()];
  const sending = aRequest({ exposure: 'exit', stage: 'sending' });
  expect(nextToSend([exit, exit, entry, entry])).toEqual([exit, exit]);
  expect(nextToSend([entry, entry])).toEqual([entry]);
  expect(nextToSend([sending, exit])).toEqual([sending]);
  expect(nextToSend(Array(30).fill(exit))).toHaveLength(10);
  expect(nextToSend([])).toEqual([]);
});

it('lines up what is being sent, then exits, then the rest, without entries behind an unknown one', () => {
  const unresolved = [
    aRequest({ id: 'req_6', symbol: 'GBPUSD' }),
    aRequest({ id: 'req_1', stage: 'unknown' }),
    aRequest({ id: 'req_2' }),
    aRequest({ id: 'req_3', exposure: 'neutral' }),
    aRequest({ id: 'req_4', exposure: 'exit' }),
    aRequest({ id: 'req_5', stage: 'sending' }),
  ];
  expect(inSendingOrder(unresolved).map(({ id }) => id)).toEqual(['req_5', 'req_4', 'req_3', 'req_6']);
});

it('lets a close clash with either position of a close-by, and with nothing else', () => {
  const closeBy = aRequest({
    intent: { kind: 'close_by', ...targeting('1'), position_by: '2', identifier_by: '2', comment: '' },
  });
  const clashes = (identifier) => closesOfSamePosition(aRequest({ intent: closeOf(identifier) }), [closeBy]).length;
  expect(['1', '2', '3'].map(clashes)).toEqual([1, 1, 0]);
});

it('says when to retry only if no blocker is unknown', () => {
  expect(symbolBusy([aRequest()], '').extra.retryAfterS).toBe(1);
  expect(symbolBusy([aRequest(), aRequest({ stage: 'unknown' })], '').extra.retryAfterS).toBeUndefined();
});

it('holds a tightened stop behind earlier changes to the same stop only', () => {
  const levels = (id, position, change) =>
    aRequest({ id, intent: { kind: 'levels', ...targeting(position), ...change } });
  const tighten = levels('req_5', '7', { sl: 1.09 });
  const passed = [
    aRequest(),
    levels('req_2', '8', { sl: 0 }),
    levels('req_2', '7', { tp: 2 }),
    levels('req_6', '7', { sl: 0 }),
    tighten,
  ];
  expect(earlierStopChange(tighten, passed)).toBeUndefined();
  expect(
    earlierStopChange(tighten, [...passed, levels('req_4', '7', { sl: 1 }), levels('req_3', '7', { sl: 0 })]).id,
  ).toBe('req_3');
});
