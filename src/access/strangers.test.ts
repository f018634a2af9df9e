import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Pace, credentialLookup } from './strangers.js';

it('holds no call of a short burst, spaces out the rest, and holds none for more than 2 s', () => {
  const pace = new Pace();
  const delaysMs = Array.from({ length: 2000 }, () => pace.delayMs(10_000));
  expect([0, 249, 250, 251, 749, 1999].map((nth) => delaysMs[nth])).toEqual([0, 0, 4, 8, 2000, 2000]);
  expect(pace.delayMs(12_004)).toBe(0);
});

it('asks for unproved credentials in one query at a time, and for a proved one at once and afresh', async () => {
  const valid = new Set(['old', 'new']);
  const queries: { hashes: string[]; answer: () => void }[] = [];
  const lookUp = credentialLookup(
    (hashes) =>
      new Promise<string[]>((resolve) => {
        queries.push({ hashes, answer: () => resolve(hashes.filter((hash) => valid.has(hash))) });
      }),
    (hash) => hash,
  );
  const ask = async (hash: string) => {
    const found = lookUp(hash);
    await nextTurn();
    await nextTurn();
    return { found };
  };
  await ask('old');
  queries.pop().answer();
  await nextTurn();

  for (const hash of ['a', 'b', 'c']) await ask(hash);
  const [fresh, revoked] = [await ask('new'), await ask('old')];
  expect(queries.map(({ hashes }) => hashes)).toEqual([['a'], ['old']]);

  valid.delete('old');
  for (const { answer } of queries.splice(0)) answer();
  await nextTurn();
  expect(queries.map(({ hashes }) => hashes)).toEqual([['b', 'c', 'new']]);
  queries[0].answer();
  expect([await fresh.found, await revoked.found]).toEqual([['new'], []]);
});
