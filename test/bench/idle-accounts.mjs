/** What accounts that do nothing cost, and whether they slow one that trades. */
import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, cpuS, latencies, residentMb, round } from './measure.mjs';
import { orderCalls } from './orders.mjs';

const [FEW, MANY] = [10, 1000];
const IDLE_S = 20;
const AFTER_START_S = 15;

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
  const start = await restart(stack);

  const row = (run) => ({
    'floor, median ms': round(run.floor.medianMs),
    'order, median ms': round(run.rest.medianMs),
  });
  return {
    figures: { [`${FEW} accounts`]: row(few), [`${MANY} accounts`]: row(many), 'a start with them': start },
    targets: {
      [`gateway with ${MANY} idle accounts, MB`]: atMost(mb, 500),
      [`gateway with ${MANY} idle accounts, cores`]: atMost(cores, 0.25),
      [`order with ${MANY} accounts / with ${FEW}`]: atMost(many.rest.medianMs / few.rest.medianMs, 1.2),
    },
  };
}

/** A gateway that starts brings every account's trade record up to date, though nothing has happened. */
async function restart(stack) {
  await stack.gateway.stop();
  const questions = async () => Number((await stack.sql("SHOW GLOBAL STATUS LIKE 'Questions'"))[0].Value);
  const [before, startedMs] = [await questions(), performance.now()];
  await stack.gateway.start();
  await stack.ready();
  const readyS = (performance.now() - startedMs) / 1000;
  await sleep(AFTER_START_S * 1000);
  return {
    'ready in s': round(readyS, 1),
    [`cpu s by ${AFTER_START_S} s later`]: cpuS(stack.gateway.pid),
    queries: (await questions()) - before,
  };
}
