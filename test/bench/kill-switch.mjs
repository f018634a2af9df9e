/** How long the kill switch takes to flatten an account. */
import { bodyOf } from '../support/client.mjs';
import { atMost, latencies, percentile, round } from './measure.mjs';
import { orderCalls } from './orders.mjs';
import { costPer } from './processes.mjs';

const POSITIONS = 100;
const WARM_UP = 4;
const ROUNDS = 5;

export async function killSwitch({ stack, floor, paperAccounts }) {
  const [account] = await paperAccounts(1);
  const { rest } = await orderCalls(stack, [account]);
  const [floorsMs, flatsMs, costs] = [[], [], []];
  for (let n = 0; n < WARM_UP + ROUNDS; n++) {
    await Promise.all(Array.from({ length: POSITIONS }, () => rest(0)));
    floorsMs.push((await latencies({ floor }, { blocks: 1, blockSize: 400 })).floor.medianMs);
    const engage = async () => {
      const startedMs = performance.now();
      const { flat } = await bodyOf(account.post('/kill-switch', {}));
      flatsMs.push(performance.now() - startedMs);
      if (!flat) throw new Error('The kill switch did not say "flat".');
    };
    costs.push(await costPer(stack, floor, POSITIONS, engage));
    if ((await account.positions()).length > 0) throw new Error('The account is not flat.');
    await bodyOf(account.delete('/kill-switch'));
  }
  const medianOf = (name) =>
    percentile(
      costs.slice(WARM_UP).map((cost) => cost[name]),
      0.5,
    );
  console.log('Processor time for each close, in ms, and SQL statements:');
  console.table({ 'a close': Object.fromEntries(Object.keys(costs[0]).map((name) => [name, medianOf(name)])) });
  const [floorMs, flatMs] = [floorsMs, flatsMs].map((samples) => percentile(samples.slice(WARM_UP), 0.5));
  return {
    figures: { floor: { ms: round(floorMs) }, [`kill switch on ${POSITIONS} positions`]: { ms: round(flatMs) } },
    targets: { 'kill switch, until flat / floor': atMost(flatMs / floorMs, 250) },
  };
}
