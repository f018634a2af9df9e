/** Alerts: how soon one is answered, how soon it reaches the broker, on many accounts, and in a burst. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { createHook } from '../hooks/hook-client.mjs';
import { atMost, latencies, percentile, post, round } from './measure.mjs';

const OPEN = { action: 'open', symbol: 'FX:EURUSD', side: 'buy', lots: 0.01 };
const CLOSE = { action: 'close', symbol: 'FX:EURUSD' };
const FAN_OUT = 100;
const BURST = 2000;
/** Long enough for an alert's work to end, so that looking for its outcome does not compete with it. */
export const QUIET_MS = 25;

export async function alerts({ stack, floor, paperAccounts }) {
  const accounts = await paperAccounts(FAN_OUT);
  const hookOn = (targets) => createHook(stack, { targets, quota: 10_000, maxAgeS: 600 });
  const [single, wide] = [await hookOn(accounts.slice(0, 1)), await hookOn(accounts)];

  const fire = async (hook, message) => {
    const [firedAtMs, startedMs] = [Date.now(), performance.now()];
    const { alert, state } = await post(stack.url + hook.path, {}, { ...message, event_id: randomUUID() });
    if (state !== 'accepted') throw new Error(`An alert was ${state}.`);
    return { alert, firedAtMs, answerMs: performance.now() - startedMs };
  };
  const run = async (hook, message, quietMs) => {
    const fired = await fire(hook, message);
    await sleep(quietMs);
    const { deliveries } = await hook.outcome(fired.alert);
    if (!deliveries.every(({ state }) => state === 'done')) throw new Error(`Not done: ${JSON.stringify(deliveries)}`);
    return fired;
  };
  /** The time of the send is the paper broker's own stamp on the position. */
  const roundTrip = async (hook, targets, quietMs) => {
    const { firedAtMs, answerMs } = await run(hook, OPEN, quietMs);
    const positions = (await Promise.all(targets.map((account) => account.positions()))).flat();
    if (positions.length !== targets.length) throw new Error(`${targets.length} targets hold ${positions.length}.`);
    await run(hook, CLOSE, quietMs);
    return { answerMs, lastSendMs: Math.max(...positions.map(({ time_utc }) => Date.parse(time_utc))) - firedAtMs };
  };

  for (let n = 0; n < 6; n++) await roundTrip(wide, accounts, 0);
  await latencies({ floor }, { blocks: 1, blockSize: 3000 });
  for (let n = 0; n < 150; n++) await roundTrip(single, accounts.slice(0, 1), 0);

  const [floors, singles, wides] = [[], [], []];
  for (let block = 0; block < 5; block++) {
    floors.push((await latencies({ floor }, { blocks: 1, blockSize: 200 })).floor.medianMs);
    for (let n = 0; n < 20; n++) singles.push(await roundTrip(single, accounts.slice(0, 1), QUIET_MS));
    wides.push(await roundTrip(wide, accounts, 1000));
  }

  const burstHook = await hookOn(accounts.slice(0, 1));
  const burst = await Promise.all(Array.from({ length: BURST }, (_, n) => fire(burstHook, n % 2 ? CLOSE : OPEN)));
  const [{ count: stored }] = await stack.sql('SELECT COUNT(*) AS count FROM deliveries WHERE owner_id = ?', [
    burstHook.id,
  ]);
  if (stored !== BURST) throw new Error(`${stored} of ${BURST} alerts were stored.`);

  const median = (samples, field) => percentile(field ? samples.map((each) => each[field]) : samples, 0.5);
  const floorMs = median(floors);
  const ms = {
    floor: floorMs,
    'answer to an alert': median(singles, 'answerMs'),
    'alert to order_send': median(singles, 'lastSendMs'),
    [`alert to the last send on ${FAN_OUT} accounts`]: median(wides, 'lastSendMs'),
    [`slowest answer in a burst of ${BURST}`]: Math.max(...burst.map(({ answerMs }) => answerMs)),
  };
  const [, answer, toSend, toLastSend, slowest] = Object.values(ms);
  return {
    figures: Object.fromEntries(Object.entries(ms).map(([name, value]) => [name, { ms: round(value) }])),
    targets: {
      'answer to an alert / floor': atMost(answer / floorMs, 2),
      'alert to order_send / floor': atMost(toSend / floorMs, 10),
      [`alert to ${FAN_OUT} accounts / floor`]: atMost(toLastSend / floorMs, 300),
      'slowest answer in a burst, s': atMost(slowest / 1000, 3),
    },
  };
}
