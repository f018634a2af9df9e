/** What accounts that do nothing cost, and whether they slow one that trades. */
import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, cpuS, latencies, residentMb, round } from './measure.mjs';
import { orderCalls } from './orders.mjs';

const [FEW, MANY] = [10, 1000];
const IDLE_S = 20;

export async function idleAccounts({ stack, floor, paperAccounts }) {
  const { rest } = await orderCalls(stack, await paperAccounts(FEW));
  const measure = () => latencies({ floor, rest }, { blocks: 5, blockSize: 100 });
  await latencies({ floor, rest }, { blocks: 1, blockSize: 1500 });
  const few = await measure();

  // Their prices move, as those of real accounts do.
  await paperAccounts(MANY - FEW, { prices: {} });
  const { pid } = stack.gateway;
  const beforeS = cpuS(pid);
  await sleep(IDLE_S * 1000);
  const [cores, mb] = [(cpuS(pid) - beforeS) / IDLE_S, residentMb(pid)];
  const many = await measure();

  const row = (run) => ({
    'floor, median ms': round(run.floor.medianMs),
    'order, median ms': round(run.rest.medianMs),
  });
  return {
    figures: { [`${FEW} accounts`]: row(few), [`${MANY} accounts`]: row(many) },
    targets: {
      [`gateway with ${MANY} idle accounts, MB`]: atMost(mb, 500),
      [`gateway with ${MANY} idle accounts, cores`]: atMost(cores, 0.25),
      [`order with ${MANY} accounts / with ${FEW}`]: atMost(many.rest.medianMs / few.rest.medianMs, 1.2),
    },
  };
}
