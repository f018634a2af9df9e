/** What it costs to hold many accounts to a loss limit while the price of each one's position moves. */
import { setTimeout as sleep } from 'node:timers/promises';
import { bodyOf } from '../support/client.mjs';
import { atMost, cpuS, round } from './measure.mjs';
import { ORDER } from './orders.mjs';
import { statementCount } from './processes.mjs';

const ACCOUNTS = 1000;
/** An account's open profit is stored once a minute, so a shorter run would miss that. */
const MEASURED_S = 70;

export async function followedAccounts({ stack, paperAccounts }) {
  const accounts = await paperAccounts(ACCOUNTS, { balance: 100_000, prices: {} });
  for (const account of accounts) {
    await bodyOf(account.placeOrder({ ...ORDER, volume: 1 }));
    await bodyOf(account.put('/limits', { daily_loss: { percent: 4 } }));
  }
  await sleep(5000);

  const totals = async () => [cpuS(stack.gateway.pid), cpuS(stack.host.pid), await statementCount(stack)];
  const before = await totals();
  await sleep(MEASURED_S * 1000);
  const [gateway, host, queried] = (await totals()).map((total, index) => (total - before[index]) / MEASURED_S);

  // The figures mean nothing unless the limits were being watched.
  const last = accounts.at(-1);
  const startedMs = performance.now();
  await last.setPrice('EURUSD', 0.9, 0.9001);
  while (!(await bodyOf(last.get('/kill-switch'))).engaged) {
    if (performance.now() - startedMs > 10_000) throw new Error('A loss limit did not hold.');
    await sleep(5);
  }

  return {
    figures: {
      [`${ACCOUNTS} accounts`]: {
        'gateway, cores': round(gateway),
        'host and paper broker, cores': round(host),
        'queries a second': round(queried),
        'gap to kill switch, ms': round(performance.now() - startedMs),
      },
    },
    targets: { [`gateway and host with ${ACCOUNTS} loss limits, cores`]: atMost(gateway + host, 0.5) },
  };
}
