import { expect, it } from 'vitest';
import { DEFAULT_RULES, DEFAULT_TERMS } from './terms.js';
import { rulesWiden, termsWiden } from './widening.js';

const rules = (changes: object) => ({ ...DEFAULT_RULES, ...changes });
const terms = (changes: object) => ({ ...DEFAULT_TERMS, ...changes });

it.each([
  [{ maxAgeS: 5 }, { maxAgeS: 6 }],
  [{ maxMove: { unit: 'pips', value: 2 } }, { maxMove: { unit: 'pips', value: 3 } }],
  [{}, { maxMove: null }],
  [{ filters: { symbols: ['EURUSD'] } }, {}],
  [{ filters: { symbols: ['EURUSD'] } }, { filters: { symbols: ['EURUSD', 'XAUUSD'] } }],
  [{ filters: { excludeSymbols: ['XAUUSD'] } }, {}],
  [{ filters: { excludeSymbols: ['EURUSD', 'XAUUSD'] } }, { filters: { excludeSymbols: ['XAUUSD'] } }],
  [{ filters: { side: 'buy' } }, {}],
  [{ filters: { magics: ['7'] } }, {}],
  [{ filters: { sources: ['hand'] } }, { filters: { sources: ['hand', 'mcp'] } }],
])('widens from %j to %j, and not on the way back', (narrow, wide) => {
  expect(rulesWiden(rules(narrow), rules(wide))).toBe(true);
  expect([rulesWiden(rules(wide), rules(narrow)), rulesWiden(rules(narrow), rules(narrow))]).toEqual([false, false]);
});

it.each([
  [{}, { maxMove: { unit: 'pips', value: 0.1 } }],
  [{ filters: { side: 'buy' } }, { filters: { side: 'sell' } }],
  [{ filters: { symbols: ['EURUSD'] } }, { filters: { symbols: ['XAUUSD'] } }],
])('widens both ways between %j and %j', (one, other) => {
  expect([rulesWiden(rules(one), rules(other)), rulesWiden(rules(other), rules(one))]).toEqual([true, true]);
});

it.each([
  [{}, false, false],
  [{ maxLots: 11 }, true, false],
  [{ sizing: { mode: 'equity', multiplier: 2 } }, true, false],
  [{ sizing: { mode: 'fixed', multiplier: 0.01 } }, true, true],
  [{ reverse: true }, true, true],
  [{ copyLevels: false }, true, true],
])("a follower's change to %j widens: %s, and back: %s", (changes, there, back) => {
  expect([termsWiden(DEFAULT_TERMS, terms(changes)), termsWiden(terms(changes), DEFAULT_TERMS)]).toEqual([there, back]);
});
