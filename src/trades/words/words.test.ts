import { describe, expect, it } from 'vitest';
import { readMessage } from '../../hooks/messages/read-message.js';
import { validate } from '../../platform/api/validate.js';
import { ChangeWords, OpenWords } from './fields.js';
import { openInstruction, protectionChangeOf } from './to-instruction.js';

const nowMs = Date.parse('2027-03-10T12:00Z');
const BUY = { symbol: 'EURUSD', side: 'buy', lots: 0.1, sl: { pips: 20 } };

const open = (words) => openInstruction(validate(OpenWords, words), { nowMs });
const change = (words) => protectionChangeOf(validate(ChangeWords, words), { nowMs });
const alert = (words) => readMessage(JSON.stringify(words), { format: 'fillgate', units: {} }, nowMs);

const PROTECTIONS = [
  ...['pips', 'points', 'percent', 'distance', 'price'].map((unit) => ({ sl: { [unit]: 2 } })),
  { sl: { price: 1.09, buffer_pips: 3 } },
  { sl: { price: 1.09, buffer_pips: 0 } },
  ...['pips', 'points', 'percent', 'distance', 'r'].flatMap((unit) => {
    const level = { [unit]: 2 };
    return [
      { tp: level },
      { tp: [level] },
      { tp: { ...level, part: 50 } },
      { tp: [{ ...level, part: 50 }, { price: 1.2, part: 50 }] }, // prettier-ignore
      { trailing: { distance: level, start: level, step: 0 } },
      { break_even: { trigger: level, offset: 1 } },
    ];
  }),
  { trailing: { distance: 20, start: 0 } },
  { trailing: { distance: 20, start: { pips: 0 } } },
  { break_even: { trigger: 15 } },
  { break_even: {} },
  { tp: [{ r: 1, part: 33.3 }, { r: 2, part: 33.3 }, { r: 3 }] }, // prettier-ignore
  { close_at: 'in 2 hours' },
  { close_at: 'Friday 21:00 Europe/London' },
  { close_at: '2027-03-12T21:00Z' },
];

describe('the same words give the same instruction in a call and in an alert', () => {
  it.each([
    ...PROTECTIONS,
    { side: ' Short ', symbol: 'FX:EURUSD', tag: 'a' },
    { lots: undefined, risk: { percent: 0.5 } },
    { lots: undefined, risk: { amount: 50 } },
    { entry: { type: 'limit', offset_pips: 10, expires: 'day' } },
    { entry: { type: 'stop', offset_points: 10, expires: 3600 } },
    { entry: { type: 'stop_limit', price: 1.12, limit: 1.119, expires: '2027-03-12T21:00Z' } },
    { entry: { type: 'limit', price: 1.09, expires: 'Friday 21:00 Europe/London' } },
  ])('opening with %j', (more) => {
    const words = { ...BUY, ...more };
    expect(alert({ action: 'open', ...words })).toEqual({ message: open(words) });
  });

  const cleared = ['sl', 'tp', 'trailing', 'break_even', 'close_at'].map((name) => ({ [name]: 'Clear' }));
  it.each([...PROTECTIONS, ...cleared])('changing %j', (words) => {
    const subject = { action: 'modify', symbol: 'EURUSD' };
    expect(alert({ ...subject, ...words })).toEqual({ message: { ...subject, ...change(words) } });
  });
});

it('keeps R, a buffer and the moment for execution to work out', () => {
  const words = {
    sl: { price: 1.09, buffer_pips: 3 },
    tp: [{ r: 1, part: 50 }],
    trailing: { distance: { r: 1 }, start: { distance: 0.002 } },
    break_even: {},
    close_at: 'Friday 21:00 Europe/Berlin',
  };
  expect(change(words)).toEqual({
    sl: { unit: 'price', value: 1.09, bufferPips: 3 },
    tp: [{ unit: 'r', value: 1, part: 50 }],
    trailing: { distance: 1, unit: 'r', start: { unit: 'distance', value: 0.002 } },
    breakEven: { coversCosts: true },
    closeAtMs: Date.parse('2027-03-12T20:00Z'),
  });
});

it.each([
  [{ sl: { r: 1 } }, 'sl'],
  [{ sl: { pips: 20, buffer_pips: 1 } }, 'sl.buffer_pips'],
  [{ sl: { pips: 1e300 } }, 'sl.pips'],
  [{ sl: { distance: 1e-300 } }, 'sl.distance'],
  [{ sl: undefined, tp: { r: 2 } }, 'sl'],
  [{ sl: undefined, trailing: { distance: 5, start: { r: 1 } } }, 'sl'],
  [{ sl: undefined, break_even: { trigger: { r: 1 } } }, 'sl'],
  [{ tp: { r: 0 } }, 'tp'],
  [{ tp: { r: 1, pips: 5 } }, 'tp'],
  [{ tp: [{ r: 1 }, { r: 2 }] }, 'tp'],
  [{ tp: [{ r: 1, part: 100 }, { r: 2 }] }, 'tp'],
  [{ trailing: { distance: { price: 1.1 } } }, 'trailing.distance'],
  [{ trailing: { distance: 0 } }, 'trailing.distance'],
  [{ close_at: 'Friday 21:00' }, 'close_at'],
  [{ close_at: '2027-03-12T21:00' }, 'close_at'],
  [{ close_at: '2029-03-12T21:00Z' }, 'close_at'],
  [{ close_at: 'clear' }, 'close_at'],
])('both refuse %j, naming %s', (more, field) => {
  const words = { ...BUY, ...more };
  expect(() => open(words)).toThrow(field);
  expect(alert({ action: 'open', ...words }).problem).toContain(`\`${field}`);
});

it('gives a last rung without a part what the others leave', () => {
  const { tp } = change({ tp: [{ r: 1, part: 33.3 }, { r: 2, part: 33.3 }, { r: 3 }] }); // prettier-ignore
  expect(tp.map(({ part }) => part)).toEqual([33.3, 33.3, 33.4]);
});

it('both refuse a change to a closing time that has passed', () => {
  const words = { close_at: 'today 11:00 UTC' };
  expect(() => change(words)).toThrow('close_at has passed: it means 2027-03-10T11:00');
  expect(alert({ action: 'modify', symbol: 'EURUSD', ...words }).problem).toContain('`close_at` has passed');
});

it("counts an alert's time of day from when it fired, however late it arrives", () => {
  const { message } = alert({ action: 'open', ...BUY, sent_at: '2027-03-10T11:58:50Z', close_at: '11:59 UTC' });
  expect(message.closeAtMs).toBe(Date.parse('2027-03-10T11:59Z'));
});

it('still closes on a reverse whose plot gave no closing time', () => {
  const { message } = alert({ action: 'reverse', ...BUY, close_at: 'NaN' });
  expect(message).toMatchObject({ action: 'reverse', unreadable: expect.stringContaining('`close_at`') });
});
