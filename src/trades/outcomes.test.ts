import { expect, it } from 'vitest';
import type { AccountOutcome } from './instruction.dto.js';
import { overallState } from './outcomes.js';

it.each([
  ['done done', 'done'],
  ['done nothing_to_do', 'done'],
  ['nothing_to_do nothing_to_do', 'nothing_to_do'],
  ['done refused', 'partial'],
  ['partial', 'partial'],
  ['nothing_to_do failed', 'not_done'],
  ['refused failed', 'not_done'],
  ['done unknown', 'running'],
  ['refused queued', 'running'],
  ['refused awaiting_approval', 'awaiting_approval'],
  ['done refused:restored', 'unknown'],
])('takes accounts that are %s for %s', (accounts, state) => {
  const outcomes = accounts.split(' ').map((each) => {
    const [state, reason = null] = each.split(':');
    return { state, reason, message: null } as AccountOutcome;
  });
  expect(overallState(outcomes)).toBe(state);
});
