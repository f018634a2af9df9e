import { expect, it } from 'vitest';
import { completeUntilMs } from '../calendar.js';
import { readFeedWeek, withFeedWeek } from './feed-week.js';

const MONDAY = Date.parse('2027-01-04T10:00Z');
const item = (title: string, date?: string, fields = {}) => ({
  title,
  country: 'USD',
  date,
  impact: 'High',
  ...fields,
});
const JOBS = item('Jobs', '2027-01-08T08:30:00-05:00');
const RATES = item('Rates', '2027-01-06T14:00:00-05:00');

function after(...answers: [nowMs: number, items: unknown[]][]) {
  let stored = { events: [], complete: [], undated: [], feed: null };
  for (const [nowMs, items] of answers)
    stored = { ...stored, ...withFeedWeek(stored, readFeedWeek(JSON.stringify(items), nowMs), nowMs) };
  return {
    ...stored,
    listed: stored.events.map(({ title, atMs }) => `${title} ${new Date(atMs).toISOString().slice(5, 16)}`),
  };
}

it.each([
  ['<html>Request Denied</html>', 'something other than a calendar'],
  ['{"error":1}', 'something other than a calendar'],
  ['[]', 'no event that has a date'],
  [JSON.stringify([item('Jobs'), item('Rates', ''), null, 7]), 'no event that has a date'],
  [JSON.stringify([item('Jobs', '2026-12-31T08:30:00-05:00')]), 'a week that is over'],
  [JSON.stringify([item('Jobs', '2027-03-01T08:30:00-05:00')]), 'far ahead'],
  [JSON.stringify([{ ...JOBS, impact: 3 }]), 'no impact that is known'],
])('takes nothing from %s', (body, why) => expect(readFeedWeek(body, MONDAY)).toContain(why));

it('moves an event, and drops one that is no longer listed', () => {
  const moved = { ...JOBS, date: '2027-01-07T08:30:00-05:00' };
  expect(after([MONDAY, [JOBS, RATES]], [MONDAY, [moved]]).listed).toEqual(['Jobs 01-07T13:30']);
});

it('keeps the time of an event that has lost its date, and names one that never had one', () => {
  const answer = [RATES, item('Jobs'), item('Speech', 'soon')];
  const { listed, undated } = after([MONDAY, [JOBS, RATES]], [MONDAY, answer], [MONDAY, answer]);
  expect(listed).toEqual(['Rates 01-06T19:00', 'Jobs 01-08T13:30']);
  expect(undated).toEqual([{ currency: 'USD', impact: 'high', title: 'Speech' }]);
});

it("keeps last week's final event over the turn of the week", () => {
  const late = item('Vote', '2027-01-09T23:55:00-05:00');
  const { listed } = after(
    [MONDAY, [late]],
    [Date.parse('2027-01-10T05:01Z'), [item('Jobs', '2027-01-15T08:30-05:00')]],
  );
  expect(listed).toEqual(['Vote 01-10T04:55', 'Jobs 01-15T13:30']);
});

it('tolerates an impact and a currency that it does not know', () => {
  const { events } = after([MONDAY, [JOBS, { ...RATES, impact: 'Whatever', country: 'World' }]]);
  expect(events[0]).toMatchObject({ impact: 'low', currency: 'ALL' });
});

it('is relied on for two days, and at most until noon on Sunday in New York', () => {
  const until = (nowMs: number) => new Date(completeUntilMs(after([nowMs, [JOBS]]), nowMs)).toISOString();
  expect(until(MONDAY)).toBe('2027-01-06T10:00:00.000Z');
  expect(until(Date.parse('2027-01-09T20:00Z'))).toBe('2027-01-10T17:00:00.000Z');
});
