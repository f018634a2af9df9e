/** What the MT5 driver and its sidecar add to an order: the same orders on an mt5 account and on a paper one. */
import { randomUUID } from 'node:crypto';
import { latencies, percentile, post } from './measure.mjs';

/** Netting, so that the list of positions, which the driver polls, does not grow with the run. */
const SETTINGS = { balance: 1e9, margin_mode: 'netting' };
const WARM_UP = { blocks: 1, blockSize: 200 };
const RUN = { blocks: 10, blockSize: 50 };

export async function sidecarHop(stack, order) {
  const [paper, mt5] = await Promise.all([stack.paperAccount(SETTINGS), stack.mt5Account(SETTINGS)]);
  const placeOn = (account) => async () => {
    const headers = { authorization: `Bearer ${stack.key}`, 'idempotency-key': randomUUID() };
    const body = await post(`${stack.url}/v1/accounts/${account.id}/orders`, headers, order);
    if (body.state !== 'completed') throw new Error(`An order did not fill: ${JSON.stringify(body)}`);
  };
  const calls = { paper: placeOn(paper), mt5: placeOn(mt5) };

  await latencies(calls, WARM_UP);
  mt5.broker.timings = [];
  const latency = await latencies(calls, RUN);

  const placed = WARM_UP.blocks * WARM_UP.blockSize + RUN.blocks * RUN.blockSize;
  if (mt5.sends() !== placed) throw new Error(`${placed} orders were placed, but the broker saw ${mt5.sends()}.`);
  return { paperMs: latency.paper.medianMs, mt5Ms: latency.mt5.medianMs, ...standInShare(mt5.broker.timings) };
}

/**
 * The time spent inside the fake package from one send to the next, and in how many calls. It includes the paper
 * broker's work, which an order on paper has too. The median leaves out the few rounds in which the driver polled.
 */
function standInShare(timings) {
  const rounds = [];
  let round = [];
  for (const { name, ms } of timings) {
    round.push(ms);
    if (name !== 'order_send') continue;
    rounds.push(round);
    round = [];
  }
  const median = (measure) => percentile(rounds.map(measure), 0.5);
  return { standInMs: median((timesMs) => timesMs.reduce((a, b) => a + b)), calls: median(({ length }) => length) };
}
