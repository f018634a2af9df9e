/** `npm run bench`. Its method and current figures are in docs/performance.md. */
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { startMt5Stack } from '../mt5/start-stack.mjs';
import { freePort } from '../support/ports.mjs';
import { Program } from '../support/program.mjs';
import { latencies, post, rates } from './measure.mjs';
import { sidecarHop } from './sidecar-hop.mjs';

const ACCOUNTS = 50;
const ORDER = { symbol: 'EURUSD', type: 'buy', volume: 0.01 };

const stack = await startMt5Stack({ env: { RATE_LIMIT_PER_MINUTE: 100_000_000 } });
let floor;
try {
  floor = await startFloor();
  const accounts = [];
  while (accounts.length < ACCOUNTS) accounts.push(await stack.paperAccount({ balance: 1e9 }));
  const idleMb = residentMb(stack.gateway.pid);

  const { calls, placed } = orderCalls(accounts);
  console.error('Warming up...');
  await rates(calls, { clients: ACCOUNTS, rounds: 1, roundMs: 5000 });
  console.error('Measuring...');
  const latency = await latencies(calls, { blocks: 20, blockSize: 100 });
  const rate = await rates(calls, { clients: ACCOUNTS, rounds: 3, roundMs: 3000 });

  const sends = (await Promise.all(accounts.map((account) => account.sends()))).reduce((a, b) => a + b);
  if (sends !== placed()) throw new Error(`${placed()} orders were placed, but the brokers saw ${sends}.`);
  // Last, so that no terminal is being polled during the rest.
  const hop = await sidecarHop(stack, ORDER);
  await report({ latency, rate, idleMb, sends, hop });
} finally {
  await floor?.kill();
  await stack.stop();
}

async function startFloor() {
  const port = await freePort();
  const program = new Program({
    name: 'floor',
    script: join(import.meta.dirname, 'floor.mjs'),
    args: [],
    env: { DATABASE_URL: stack.env.DATABASE_URL, PORT: port },
    cwd: stack.folder,
    isReady: ({ stdout }) => stdout.includes('listening'),
  });
  await program.start();
  return Object.assign(program, { url: `http://127.0.0.1:${port}/` });
}

/** Each takes the index of an account. An answer that is not a fill ends the run. */
function orderCalls(accounts) {
  const authorization = `Bearer ${stack.key}`;
  let placed = 0;
  const expectFill = (body) => {
    if (body?.state !== 'completed') throw new Error(`An order did not fill: ${JSON.stringify(body)}`);
    placed++;
  };
  const calls = {
    async floor() {
      if (!(await post(floor.url, {}, ORDER)).id) throw new Error('The floor stored no row.');
    },
    async rest(index) {
      const url = `${stack.url}/v1/accounts/${accounts[index].id}/orders`;
      expectFill(await post(url, { authorization, 'idempotency-key': randomUUID() }, ORDER));
    },
    async mcp(index) {
      const params = {
        name: 'place_order',
        arguments: { account: accounts[index].id, idempotency_key: randomUUID(), ...ORDER },
      };
      const answer = await post(
        `${stack.url}/mcp`,
        { authorization },
        { jsonrpc: '2.0', id: 1, method: 'tools/call', params },
      );
      expectFill(answer.result?.structuredContent.body);
    },
  };
  return { calls, placed: () => placed };
}

function residentMb(pid) {
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' })) / 1024;
}

async function report({ latency, rate, idleMb, sends, hop }) {
  const round = (value, digits = 2) => Number(value.toFixed(digits));
  const [{ version, flush }] = await stack.sql(
    'SELECT VERSION() AS version, @@innodb_flush_log_at_trx_commit AS flush',
  );
  console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}, ${version}`);
  console.log(`innodb_flush_log_at_trx_commit = ${flush}; ${sends} orders, each sent once`);

  const row = (name) => ({
    'median ms': round(latency[name].medianMs),
    'p99 ms': round(latency[name].p99Ms),
    [`a second, ${ACCOUNTS} at once`]: round(rate[name], 0),
  });
  console.table({ floor: row('floor'), 'order over REST': row('rest'), 'order over MCP': row('mcp') });
  const hopRow = ({ paperMs, mt5Ms, standInMs, addedMs, trips }) => ({
    'median ms on paper': round(paperMs),
    'on mt5': round(mt5Ms),
    'of which in the stand-in': round(standInMs),
    'added by driver and sidecar': round(addedMs),
    'in so many hops': trips,
  });
  console.table({ 'order, hedging': hopRow(hop.hedging), 'order, netting': hopRow(hop.netting) });

  const atMost = (value, limit) => ({ measured: round(value), target: `at most ${limit}`, met: value <= limit });
  const atLeast = (value, limit) => ({ measured: round(value), target: `at least ${limit}`, met: value >= limit });
  console.table({
    'median order / floor': atMost(latency.rest.medianMs / latency.floor.medianMs, 6),
    'orders a second / floor': atLeast(rate.rest / rate.floor, 0.2),
    'MCP above REST, ms': atMost(latency.mcp.medianMs - latency.rest.medianMs, 1),
    'one sidecar hop, hedging, ms': atMost(hop.hedging.addedMs / hop.hedging.trips, 1),
    'one sidecar hop, netting, ms': atMost(hop.netting.addedMs / hop.netting.trips, 1),
    [`idle gateway with ${ACCOUNTS} accounts, MB`]: atMost(idleMb, 250),
  });
}
