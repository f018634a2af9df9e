import { expect, it } from 'vitest';
import { check } from './checker/checker.mjs';
import { checkCopies } from './checker/copies.mjs';
import { DEFENCES, patched } from './defences.mjs';
import { FAULT_KINDS, planFaults } from './faults.mjs';
import { storm } from './storm.mjs';

// No verdict depends on speed: on a slow machine more entries expire, which breaks no promise, and exits get ample time.
it('keeps every promise under one fault of each kind', { timeout: 420_000 }, async () => {
  const run = await storm({
    seed: 1,
    trades: 600,
    faults: FAULT_KINDS.length,
    seconds: Infinity,
    accounts: 8,
    copiers: { followers: 3, ageS: 20 },
    every: { intention: 0, leader: 0 },
    exitMs: 30_000,
  });
  const verdicts = [...check(run.accounts), ...checkCopies(run.accounts)];

  const violations = verdicts.flatMap(({ promise, violations }) => violations.map((each) => ({ promise, ...each })));
  expect(violations.slice(0, 3), run.logs.slice(-5000)).toEqual([]);
  expect(run.faults.map(({ kind }) => kind).sort()).toEqual(FAULT_KINDS.toSorted());
  const read = run.accounts.flatMap(({ readings }) => readings.map(({ id }) => id.slice(0, 3)));
  expect(new Set(read)).toEqual(new Set(['ins', 'trg']));
  // The others count cases that only chance brings about.
  const untested = verdicts.filter(({ judged }) => judged === 0).map(({ promise }) => promise);
  expect(untested.filter((promise) => !['P8', 'C4'].includes(promise))).toEqual([]);
});

it('plans the same faults from the same seed', () => {
  expect(planFaults(7, 100)).toEqual(planFaults(7, 100));
  expect(planFaults(7, 100)).not.toEqual(planFaults(8, 100));
});

it('still finds the text of every defence that `--without` takes out', () => {
  for (const patch of Object.values(DEFENCES).flatMap(({ patches }) => patches)) {
    expect(patched(patch)).not.toContain(patch[1]);
  }
  expect(() => patched(['cli/main.js', 'no such text', ''])).toThrow('must hold this once');
});
