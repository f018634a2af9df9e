import fs from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { MAX_RECENT_RECORDS } from '../../src/host/paper/history.js';
import { paperAccount } from '../../src/host/paper/paper.fixture.js';
import { readBooks } from './books.mjs';
import { keepReplacedBooks } from './replaced-books.mjs';

it('reads every order once, under the comment that it was sent with, from books that were archived', async () => {
  const account = await paperAccount();
  const { renameSync } = fs;
  onTestFinished(() => void (fs.renameSync = renameSync));
  keepReplacedBooks(account.dir);
  account.inject('comment_replaced');

  const labels = Array.from({ length: MAX_RECENT_RECORDS / 2 + 2 }, (_, nth) => `t${nth}`);
  for (const comment of labels) {
    // The history is archived at this start.
    if (comment === labels.at(-1)) await account.reboot();
    const { order } = await account.send({ comment });
    await account.send({ type: 'sell', position: order, comment });
  }

  expect(fs.readFileSync(account.path, 'utf8')).toContain('"archived"');
  const { orders, deals, spells, sends } = readBooks(account.path);
  expect(orders.map(({ label }) => label)).toEqual(labels.flatMap((label) => [label, label]));
  expect([deals.length, sends, spells.length]).toEqual([orders.length, orders.length, labels.length]);
});
