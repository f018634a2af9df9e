/** The process in which the part `day` runs. It sends its parent a sample after each round of traffic. */
import { promisify } from 'node:util';
import { Clock } from '../../dist/clock/clock.js';
import { SimulatedStack } from '../support/simulated/stack.mjs';
import { startStack } from '../support/stack.mjs';
import { DAY_MS, LAST, ROUND_TIMES_MS, SETTLED, SHOWN } from './day-schedule.mjs';
import { collectionSizes, heapKb, storedSizes } from './day-sizes.mjs';
import { startTraffic } from './day-traffic.mjs';

const stack = await startStack(
  {
    env: {
      RETENTION_DAYS: 7,
      AUDIT_RETENTION_DAYS: 90,
      ALLOW_PRIVATE_ADDRESSES: '127.0.0.1/32',
      LOG_LEVEL: 'error',
    },
  },
  new SimulatedStack(),
);
try {
  const round = await startTraffic(stack);
  // Its first use adds some megabytes to the heap, which must not fall between two samples.
  collectionSizes();
  const startMs = Clock.nowMs();
  for (const [nth, atMs] of ROUND_TIMES_MS.entries()) {
    // Each recurring task runs once after a jump, and so deletes what has grown old meanwhile.
    await stack.time.skipTo(startMs + atMs);
    await round(nth).catch((cause) => {
      throw new Error(`Round ${nth} failed, on day ${Math.floor(atMs / DAY_MS) + 1}.\n${stack.logs()}`, { cause });
    });
    const errors = stack.processes.map(({ log }) => log).join('');
    if (errors) throw new Error(`Errors were logged:\n${errors}`);
    const sizes = await storedSizes(stack);
    if (SHOWN.includes(nth)) sizes['heap, kB'] = heapKb();
    // It takes seconds.
    if (nth === SETTLED || nth === LAST) Object.assign(sizes, collectionSizes());
    await promisify(process.send).call(process, sizes);
  }
} finally {
  await stack.stop();
  process.disconnect();
}
