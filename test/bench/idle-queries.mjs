/** How many statements a gateway sends to MySQL while nothing happens. The server must have no other client. */
import { setTimeout as sleep } from 'node:timers/promises';
import { createHook } from '../hooks/hook-client.mjs';
import { bodyOf } from '../support/client.mjs';
import { atMost, round } from './measure.mjs';
import { statementCount } from './processes.mjs';

const ACCOUNTS = 5;
const SETTLE_S = 10;
const IDLE_S = 60;

export async function idleQueries({ stack, paperAccounts }) {
  // Their prices move, as those of real accounts do.
  const [targeted, limited] = await paperAccounts(ACCOUNTS, { prices: {} });
  await createHook(stack, { targets: [targeted] });
  await bodyOf(limited.put('/limits', { daily_loss: { percent: 4 }, max_drawdown: { percent: 8, trailing: true } }));
  await sleep(SETTLE_S * 1000);

  const before = await statementCount(stack);
  await sleep(IDLE_S * 1000);
  // The second reading counts itself.
  const queries = (await statementCount(stack)) - before - 1;
  return {
    figures: {
      [`${ACCOUNTS} accounts, a hook and loss limits`]: {
        seconds: IDLE_S,
        queries,
        'a second': round(queries / IDLE_S),
      },
    },
    targets: { 'idle gateway, queries a second': atMost(queries / IDLE_S, 5) },
  };
}
