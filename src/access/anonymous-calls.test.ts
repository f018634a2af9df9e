import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { AnonymousCallThrottle, credentialLookup } from './anonymous-calls.js';

it('lets a lone call go on at once, and a flood one call in a turn, with other areas in between', async () => {
  const throttleAnonymous = new AnonymousCallThrottle();
  const gone: string[] = [];
  const calls = ['api', 'api', 'api', 'api', 'signIn'].map((group) =>
    throttleAnonymous.wait(group).then(() => gone.push(group)),
  );
  await Promise.resolve();
  expect(gone).toEqual(['api']);
  await Promise.all(calls);
  expect(gone).toEqual(['api', 'api', 'signIn', 'api', 'api']);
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
