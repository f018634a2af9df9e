import { expect, it } from 'vitest';
import { firstRiskOf } from './risk-multiples.js';

const deal = (order, type, entry, price, volume = 1) => ({ order, type, entry, price, volume });
const ORDERS = [
  { ticket: '1', sl: 1.09 },
  { ticket: '2', sl: 1.125 },
  { ticket: '3', sl: 0 },
];
const OPENING = deal('1', 'buy', 'in', 1.1);

it.each([
  ['the average of its fills', 'buy', [OPENING, deal('1', 'buy', 'in', 1.104, 3)], 0.013],
  ['its first entry, whatever was added', 'buy', [OPENING, deal('3', 'buy', 'in', 1.2)], 0.01],
  ['the order that reversed it', 'sell', [OPENING, deal('2', 'sell', 'inout', 1.12, 2)], 0.005],
  ['nothing while that reversal does not show', 'sell', [OPENING], undefined],
  ['nothing if it opened without a stop', 'buy', [deal('3', 'buy', 'in', 1.1)], undefined],
  ['nothing if it filled beyond its stop', 'buy', [deal('1', 'buy', 'in', 1.08)], undefined],
])("counts a position's first risk from %s", (_, type, deals, risk) => {
  expect(firstRiskOf({ type }, deals, ORDERS)?.toNumber()).toBe(risk);
});
