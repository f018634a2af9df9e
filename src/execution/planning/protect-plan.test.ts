import { expect, it } from 'vitest';
import { aPosition } from '../../orders/requests/requests.fixture.js';
import { planProtection } from './protect-plan.js';

const ASKED = { sl: 1.09, tp: 1.12 };

it.each([
  ['levels as asked', ASKED, {}, 'protected'],
  ['levels that were dropped', {}, { failedAttempts: 2 }, ASKED],
  ['a stop that cannot be set', {}, { failedAttempts: 3 }, 'no_stop'],
  ['a target that cannot be set', { sl: 1.09 }, { failedAttempts: 3 }, 'no_target'],
  ['levels that slipped', { sl: 1.0901, tp: 1.1201 }, {}, ASKED],
  ['the same, after one attempt', { sl: 1.0901, tp: 1.1201 }, { failedAttempts: 1 }, 'protected'],
  ['levels that a later alert changed', { sl: 1.08 }, { modified: true }, 'protected'],
  ['no stop, whatever a later alert changed', { tp: 1.12 }, { modified: true }, ASKED],
  ['a stop that has trailed', { sl: 1.095, tp: 1.12 }, { onlyTightens: true }, 'protected'],
  ['a stop that is to trail and is missing', { tp: 1.12 }, { onlyTightens: true }, ASKED],
])('answers %s', (_, levels, facts, expected) => {
  const plan = planProtection(aPosition('1', levels), ASKED, { failedAttempts: 0, ...facts });
  expect(plan.intent ? { sl: plan.intent.sl, tp: plan.intent.tp } : plan).toEqual(expected);
});
