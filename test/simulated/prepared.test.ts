import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { open, untilConnected } from '../promises/trading.js';
import { startStack } from '../support/index.js';
import { accountClient, bodyOf, useSimulatedStack } from '../support/simulated/index.js';

const earlier = await startStack();
afterAll(() => earlier.stop());
const { id } = await earlier.paperAccount();
const position = await open(accountClient(earlier.url, earlier.key, id));
await Promise.all([earlier.gateway.kill(), earlier.host.kill()]);

const stack = await useSimulatedStack({
  at: Date.now(),
  env: { SECRET_KEY: earlier.env.SECRET_KEY },
  async prepare({ dataDir, env }) {
    cpSync(join(earlier.dataDir, 'host'), join(dataDir, 'host'), { recursive: true });
    const database = new URL(env.DATABASE_URL).pathname.slice(1);
    for (const [table] of (await earlier.sql('SHOW TABLES')).map(Object.values)) {
      await earlier.sql('CREATE TABLE ??.?? LIKE ??', [database, table, table]);
      await earlier.sql('INSERT INTO ??.?? SELECT * FROM ??', [database, table, table]);
    }
  },
});

it('goes on from the database and the data folder that other processes were killed on', async () => {
  const account = accountClient(stack.url, earlier.key, id);
  expect(await untilConnected(account)).toMatchObject([{ ticket: position }]);
  expect(await bodyOf(account.close(position))).toMatchObject({ state: 'completed' });
});
