import { pino } from 'pino';
import { expect, it } from 'vitest';
import { Accounts } from './accounts.js';

it('lets other calls in while it reads the equity of accounts that answer at once', async () => {
  let reads = 0;
  const terminal = {
    state: { status: 'connected', detail: null, clock: null },
    start: async () => {},
    stop: async () => {},
    account: async () => (reads++, { balance: 100, equity: 90 }),
  };
  const accounts = new Accounts({
    journal: {},
    log: pino({ level: 'silent' }),
    terminals: { open: () => terminal },
    notify: { state() {} },
  });
  const ids = Array.from({ length: 500 }, (_, n) => `acc_${n}`);
  for (const account of ids) await accounts.start({ account, generation: 1, spec: {}, restart: false });
  // Each account is also read once when it connects.
  await expect.poll(() => reads).toBe(ids.length);

  reads = 0;
  const readings = accounts.readEquity();
  await new Promise(setImmediate);
  expect(reads).toBeLessThanOrEqual(10);
  expect(await readings).toEqual(ids.map((account) => ({ account, balance: 100, equity: 90 })));
  await accounts.close();
});
