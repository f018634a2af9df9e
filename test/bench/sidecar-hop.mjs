/** What the MT5 driver and its sidecar add to an order: the same orders on an mt5 account and on a paper one. */
import { randomUUID } from 'node:crypto';
import { atMost, latencies, percentile, post, round } from './measure.mjs';
import { ORDER } from './orders.mjs';

const WARM_UP = { blocks: 1, blockSize: 100 };
const RUN = { blocks: 6, blockSize: 50 };
/** These ride along with another call. Every other call of the package is one trip to the sidecar. */
const LOGIN_CHECK = ['terminal_info', 'account_info'];

/** Both kinds of account, because on a netting one an order also reads the position before and after. */
export async function sidecarHop({ stack }) {
  const [hedging, netting] = [await measure(stack, 'hedging'), await measure(stack, 'netting')];
  const row = ({ paperMs, mt5Ms, standInMs, addedMs, trips }) => ({
    'median ms on paper': round(paperMs),
    'on mt5': round(mt5Ms),
    'of which in the stand-in': round(standInMs),
    'added by driver and sidecar': round(addedMs),
    'in so many hops': trips,
  });
  return {
    figures: { 'order, hedging': row(hedging), 'order, netting': row(netting) },
    targets: {
      'one sidecar hop, hedging, ms': atMost(hedging.addedMs / hedging.trips, 1),
      'one sidecar hop, netting, ms': atMost(netting.addedMs / netting.trips, 1),
    },
  };
}

async function measure(stack, margin_mode) {
  const settings = { balance: 1e9, margin_mode };
  const [paper, mt5] = await Promise.all([stack.paperAccount(settings), stack.mt5Account(settings)]);
  const placeOn = (account) => async () => {
    const headers = { authorization: `Bearer ${stack.key}`, 'idempotency-key': randomUUID() };
    const body = await post(`${stack.url}/v1/accounts/${account.id}/orders`, headers, ORDER);
    if (body.state !== 'completed') throw new Error(`An order did not fill: ${JSON.stringify(body)}`);
  };
  const calls = { paper: placeOn(paper), mt5: placeOn(mt5) };

  await latencies(calls, WARM_UP);
  mt5.broker.timings = [];
  const latency = await latencies(calls, RUN);
  // Or its polls would weigh on the next measurement.
  await mt5.post('/stop');

  const placed = WARM_UP.blocks * WARM_UP.blockSize + RUN.blocks * RUN.blockSize;
  if (mt5.sends() !== placed) throw new Error(`${placed} orders were placed, but the broker saw ${mt5.sends()}.`);
  const [paperMs, mt5Ms] = [latency.paper.medianMs, latency.mt5.medianMs];
  const { standInMs, trips } = standInShare(mt5.broker.timings);
  return { paperMs, mt5Ms, standInMs, trips, addedMs: mt5Ms - paperMs - standInMs };
}

/**
 * The time spent inside the fake package from one send to the next, and in how many trips. It includes the paper
 * broker's work, which an order on paper has too. The median leaves out the few rounds in which the driver polled.
 */
function standInShare(timings) {
  const rounds = [];
  let calls = [];
  for (const call of timings) {
    calls.push(call);
    if (call.name !== 'order_send') continue;
    rounds.push(calls);
    calls = [];
  }
  const median = (of) => percentile(rounds.map(of), 0.5);
  return {
    standInMs: median((calls) => calls.reduce((sumMs, { ms }) => sumMs + ms, 0)),
    trips: median((calls) => calls.filter(({ name }) => !LOGIN_CHECK.includes(name)).length),
  };
}
