import { expect, it } from 'vitest';
import { readAllTrades } from './trades-csv';

it("keeps a trade that closed between two pages once, and any page's gap", async () => {
  const gap = { account: 'main', reason: 'offline' };
  const pages = {
    first: { items: [{ id: 'a', state: 'open' }], next: 'second', gaps: [gap] },
    second: { items: [], next: 'third' },
    third: { items: [{ id: 'a', state: 'closed' }], next: null },
  };
  expect(await readAllTrades(async (before = 'first') => pages[before])).toEqual({
    trades: [{ id: 'a', state: 'closed' }],
    gaps: [gap],
  });
});

it('refuses a list that is too long for one file', async () => {
  await expect(readAllTrades(async () => ({ items: [], next: 'more' }))).rejects.toThrow('at most 50,000 trades');
});
