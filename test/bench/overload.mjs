/** Entries at three times what the gateway can send, whether or not they are answered, with exits among them. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { atLeast, atMost, percentile, post, rates, residentMb, round } from './measure.mjs';
import { ORDER, orderCalls } from './orders.mjs';

const ACCOUNTS = 50;
const OVERLOAD_S = 30;
const EXIT_EVERY_MS = 500;

export async function overload({ stack, paperAccounts }) {
  const accounts = await paperAccounts(ACCOUNTS);
  const { rest } = await orderCalls(stack, accounts);
  await rates({ rest }, { clients: ACCOUNTS, rounds: 1, roundMs: 8000 });
  const capacity = (await rates({ rest }, { clients: ACCOUNTS, rounds: 1, roundMs: 4000 })).rest;
  const closable = await Promise.all(accounts.map((account) => account.positions()));

  const call = async (index, path, body) => {
    const startedMs = performance.now();
    const headers = { authorization: `Bearer ${stack.key}`, 'idempotency-key': randomUUID() };
    const url = `${stack.url}/v1/accounts/${accounts[index % ACCOUNTS].id}${path}`;
    const answer = await post(url, headers, body).catch(() => ({ error: 'no answer' }));
    return { outcome: answer.state ?? answer.error, ms: performance.now() - startedMs };
  };

  const [entries, exits, memoryMb] = [[], [], []];
  const startedMs = performance.now();
  for (let elapsedMs = 0; elapsedMs < OVERLOAD_S * 1000; elapsedMs = performance.now() - startedMs) {
    while (entries.length < (3 * capacity * elapsedMs) / 1000) entries.push(call(entries.length, '/orders', ORDER));
    if (exits.length < elapsedMs / EXIT_EVERY_MS) {
      exits.push(call(exits.length, `/positions/${closable[exits.length % ACCOUNTS].pop().ticket}/close`, {}));
    }
    if (memoryMb.length < elapsedMs / 5000) memoryMb.push(residentMb(stack.gateway.pid));
    await sleep(5);
  }
  memoryMb.push(residentMb(stack.gateway.pid));

  const [entered, exited] = [await Promise.all(entries), await Promise.all(exits)];
  const timesOf = (calls, outcome) => calls.filter((each) => each.outcome === outcome).map(({ ms }) => ms);
  const rows = (name, calls) =>
    [...new Set(calls.map(({ outcome }) => outcome))].map((outcome) => {
      const timesMs = timesOf(calls, outcome);
      const [median, p99] = [0.5, 0.99].map((share) => round(percentile(timesMs, share), 0));
      return [`${name}: ${outcome}`, { calls: timesMs.length, 'median ms': median, 'p99 ms': p99 }];
    });
  console.log(
    `Capacity ${round(capacity, 0)} a second. MB every 5 s: ${memoryMb.map((mb) => round(mb, 0)).join(', ')}`,
  );
  return {
    figures: Object.fromEntries([...rows('entries', entered), ...rows('exits', exited)]),
    targets: {
      'overload: median refusal, ms': atMost(percentile(timesOf(entered, 'engine_busy'), 0.5) ?? Infinity, 250),
      'overload: share of exits filled': atLeast(timesOf(exited, 'completed').length / exited.length, 1),
      'overload: slowest exit, s': atMost(Math.max(...exited.map(({ ms }) => ms)) / 1000, 5),
      'overload: memory at the end / half way': atMost(memoryMb.at(-1) / memoryMb[3], 1.1),
    },
  };
}
