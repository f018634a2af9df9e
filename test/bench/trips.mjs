/** What the round trips and commits alone cost, which no tuning of Fillgate's own code can save. */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../support/ports.mjs';
import { QUIET_MS } from './alerts.mjs';
import { latencies, percentile, post, rates, round } from './measure.mjs';

export async function trips({ stack, floor }) {
  const { DATABASE_URL, REDIS_URL } = stack.env;
  const env = { DATABASE_URL, REDIS_URL, PORT: await freePort(), HOST_PORT: await freePort() };
  for (const ROLE of ['host', 'gateway']) {
    const script = join(import.meta.dirname, 'bare-server.mjs');
    const isReady = ({ stdout }) => stdout.includes('listening');
    await stack.createProgram({ name: `bare ${ROLE}`, script, args: [], env: { ...env, ROLE }, isReady }).start();
  }
  const [order, alert, sweep] = ['order', 'alert', 'sweep'].map(
    (route) => () => post(`http://127.0.0.1:${env.PORT}/${route}`, {}, {}),
  );

  await rates({ floor, order, alert }, { clients: 1, rounds: 1, roundMs: 4000 });
  const busy = await latencies({ floor, order, alert }, { blocks: 10, blockSize: 100 });
  const swept = await latencies({ sweep }, { blocks: 1, blockSize: 9 });
  const ms = {
    floor: busy.floor.medianMs,
    "an order's trips": busy.order.medianMs,
    "an alert's trips": busy.alert.medianMs,
    "an alert's trips, after a pause": await medianAfterPause(alert),
    'the floor, after a pause': await medianAfterPause(floor),
    'the trips of 100 closes': swept.sweep.medianMs,
  };
  const row = (value) => ({ 'median ms': round(value), '/ floor': round(value / ms.floor, 1) });
  return { figures: Object.fromEntries(Object.entries(ms).map(([name, value]) => [name, row(value)])), targets: {} };
}

/** As alerts are timed. Processes that have slept answer more slowly. */
async function medianAfterPause(call) {
  const timesMs = [];
  while (timesMs.length < 100) {
    await sleep(QUIET_MS);
    const startedMs = performance.now();
    await call();
    timesMs.push(performance.now() - startedMs);
  }
  return percentile(timesMs, 0.5);
}
