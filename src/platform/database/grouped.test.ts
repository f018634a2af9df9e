import { expect, it, vi } from 'vitest';
import { grouped } from './grouped.js';

function writer(answer: (items: string[]) => Promise<unknown>) {
  const statements: string[] = [];
  const write = grouped(async (items: string[]) => {
    statements.push(items.join(''));
    await answer(items);
    return items.map((item) => item.toUpperCase());
  });
  const outcomes = async (items: string) =>
    (await Promise.allSettled([...items].map(write))).map(({ value, reason }) => value ?? reason.code);
  return { statements, write, outcomes };
}

const failure = (code: string, fatal = false) => Promise.reject(Object.assign(new Error(code), { code, fatal }));

it('fails only the write that MySQL refuses', async () => {
  const { statements, outcomes } = writer(async (items) => items.includes('b') && failure('ER_DUP_ENTRY'));
  expect(await outcomes('abc')).toEqual(['A', 'ER_DUP_ENTRY', 'C']);
  expect(statements).toEqual(['abc', 'a', 'b', 'c']);
});

it('repeats nothing after a lost connection, since the group may have committed', async () => {
  const { statements, outcomes } = writer(() => failure('ECONNRESET', true));
  expect(await outcomes('ab')).toEqual(['ECONNRESET', 'ECONNRESET']);
  expect(statements).toEqual(['ab']);
});

it('does not let a statement that is stuck hold up later writes', async () => {
  const { statements, write, outcomes } = writer(async (items) => items.includes('a') && new Promise(() => {}));
  void write('a');
  await vi.waitFor(() => expect(statements).toEqual(['a']));
  expect(await outcomes('bc')).toEqual(['B', 'C']);
  expect(statements).toEqual(['a', 'bc']);
});
