import { appendFileSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { RETCODE } from '../../trading/retcodes.js';
import { BooksFile } from './books-file.js';
import { paperAccount, request } from './paper.fixture.js';

async function everything(account) {
  return { ...(await account.lists()), info: await account.terminal.account(), paper: account.terminal.paperState() };
}

async function busyAccount() {
  const account = await paperAccount({ commission_per_lot: 7, fifo_close: true });
  await account.close(await account.open({ volume: 0.3, sl: 1.09 }), { volume: 0.1 });
  await account.open({ symbol: 'USDJPY', type: 'sell' });
  await account.place({ type: 'buy_limit', price: 1.05 });
  account.inject('lag_all', 60_000);
  await account.send();
  account.inject('comment_cut', 60_000);
  return account;
}

describe('the books', () => {
  it('are the same after a restart, and go on numbering', async () => {
    const account = await busyAccount();
    const last = await account.send();
    const before = await everything(account);
    account.settings.balance = 5;
    await account.reboot();
    expect(await everything(account)).toEqual(before);
    expect(await account.send()).toMatchObject({ order: String(+last.order + 1), deal: String(+last.deal + 1) });
  });

  it('hold a send before it returns or hangs', async () => {
    const account = await paperAccount();
    account.inject('hang_executed');
    void account.terminal.send(request());
    const { books } = BooksFile.load(account.path);
    expect([books.sends, books.positions.size, books.faults]).toEqual([1, 1, []]);
  });

  it('hold a trade whole or not at all, wherever its write is torn', async () => {
    const account = await busyAccount();
    const before = await everything(account);
    const sizeBefore = statSync(account.path).size;
    await account.send();
    const bytes = readFileSync(account.path);

    for (const length of [sizeBefore + 1, (sizeBefore + bytes.length) >> 1, bytes.length - 1]) {
      await account.reboot(() => writeFileSync(account.path, bytes.subarray(0, length)));
      expect(await everything(account)).toEqual(before);
      await account.send();
      await account.reboot();
      expect(account.terminal.paperState().sends).toBe(before.paper.sends + 1);
    }
  });

  it.each(['slow', 'late_fill', 'placed_then_filled'])('execute a %s send once across restarts', async (kind) => {
    const account = await paperAccount();
    account.inject(kind, 5000);
    void account.terminal.send(request());
    await account.reboot();
    expect(await account.terminal.positions()).toEqual([]);
    await account.reboot(() => (account.nowMs += 5000));
    expect(await account.terminal.positions()).toHaveLength(1);
    await account.reboot(() => (account.nowMs += 5000));
    expect(await everything(account)).toMatchObject({ deals: [{ entry: 'in' }], paper: { sends: 1 } });
  });

  it('do not grow with every change of a position', async () => {
    const account = await busyAccount();
    const { ticket } = await account.open();
    const sizeBefore = statSync(account.path).size;
    for (let nth = 0; nth < 1000; nth++)
      await account.send({ action: 'sltp', position: ticket, sl: 1 + (nth % 2) / 100 });
    account.pass(1000);
    expect(statSync(account.path).size).toBeLessThanOrEqual(sizeBefore);

    await account.send();
    const before = await everything(account);
    await account.reboot();
    expect(await everything(account)).toEqual(before);
  });

  it('give no answer that they could not write, and catch up when they can', async () => {
    const account = await paperAccount();
    await account.reboot();
    rmSync(account.dir, { recursive: true });
    await expect(account.send()).rejects.toThrow('ENOENT');
    mkdirSync(account.dir);
    expect(await account.retcode()).toBe(RETCODE.DONE);
    await account.reboot();
    expect(await account.terminal.positions()).toHaveLength(2);
  });

  it('let an exit out while they cannot be written, say so, and are saved without another change', async () => {
    const account = await paperAccount();
    const position = await account.open();
    await account.reboot();
    rmSync(account.dir, { recursive: true });
    expect((await account.close(position)).retcode).toBe(RETCODE.DONE);
    expect(account.terminal.state).toMatchObject({ status: 'connected', causes: ['disk_failing'] });
    mkdirSync(account.dir);
    account.pass(1000);
    expect(account.terminal.state.detail).toBeNull();
    expect(BooksFile.load(account.path).books.positions.size).toBe(0);
  });

  it.each([
    ['are damaged', (path) => appendFileSync(path, 'garbage\n[["sends",1]]\n')],
    ['come from a later version', (path) => writeFileSync(path, String(readFileSync(path)).replace(':1,', ':2,'))],
  ])('are left alone if they %s, and stop no other account', async (_, spoil) => {
    const account = await paperAccount();
    let spoiled;
    const rebooting = account.reboot(() => {
      spoil(account.path);
      spoiled = readFileSync(account.path);
    });
    await expect(rebooting).rejects.toMatchObject({ code: 'terminal_error' });
    expect(readFileSync(account.path)).toEqual(spoiled);
    const other = account.driver.open('acc_other', { login: '2', settings: account.settings }, account.listener);
    expect(other.state.status).toBe('stopped');
  });

  it('are rid of a rewrite that was killed half-way', async () => {
    const account = await paperAccount();
    await account.reboot(() => writeFileSync(`${account.path}.123456`, '{"format"'));
    expect(readdirSync(account.dir)).toEqual(['acc_test.jsonl']);
  });

  // Never regenerate this file: it stands for the books that users already have.
  it('of version 1 can be read', async () => {
    const account = await paperAccount();
    await account.reboot(() => writeFileSync(account.path, readFileSync(new URL('books-v1.jsonl', import.meta.url))));
    expect(await everything(account)).toMatchObject({
      positions: [{ ticket: '50000001', volume: 0.2, sl: 1.09 }],
      orders: [{ type: 'buy_limit' }, { type: 'buy' }],
      info: { balance: 9995.13 },
      paper: { sends: 8, faults: [{ kind: 'comment_cut' }], heldPrices: [{ symbol: 'EURUSD', bid: 1.1 }] },
    });
    account.pass(120_000);
    expect(await account.terminal.positions()).toHaveLength(4);
    expect(account.terminal.paperState().faults).toEqual([]);
  });
});
