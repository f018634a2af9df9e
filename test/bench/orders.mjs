/** Orders over REST and MCP: one at a time, and on many accounts at once. */
import { randomUUID } from 'node:crypto';
import { createConnection } from 'mysql2/promise';
import { atLeast, atMost, latencies, percentile, post, rates, residentMb, round } from './measure.mjs';
import { costPerCall } from './processes.mjs';

export const ORDER = { symbol: 'EURUSD', type: 'buy', volume: 0.01 };
const ACCOUNTS = 50;

export async function orders({ stack, floor, paperAccounts }) {
  const accounts = await paperAccounts(ACCOUNTS);
  const idleMb = residentMb(stack.gateway.pid);
  const { rest, mcp, expectEachSentOnce } = await orderCalls(stack, accounts);
  const calls = { floor, rest, mcp };

  const costOf = (call, count, clients) => costPerCall(stack, floor, call, { count, clients });
  // Before any order, since the gateway records trades whenever orders pause.
  await costOf(floor, 5000, ACCOUNTS);
  const [floorAlone, floorAtOnce] = [await costOf(floor, 2000, 1), await costOf(floor, 5000, ACCOUNTS)];

  await rates(calls, { clients: ACCOUNTS, rounds: 1, roundMs: 5000 });
  const latency = await latencies(calls, { blocks: 10, blockSize: 100 });
  const rate = await rates(calls, { clients: ACCOUNTS, rounds: 3, roundMs: 2500 });
  const statements = await statementsOfLoneOrder(stack, rest);
  const costs = {
    'floor, alone': floorAlone,
    'order, alone': await costOf(rest, 1000, 1),
    [`floor, ${ACCOUNTS} at once`]: floorAtOnce,
    [`order, ${ACCOUNTS} at once`]: await costOf(rest, 3000, ACCOUNTS),
  };
  await expectEachSentOnce();
  console.log('Processor time for each call, in ms, and SQL statements with all background work:');
  console.table(costs);

  const row = (name) => ({
    'median ms': round(latency[name].medianMs),
    'p99 ms': round(latency[name].p99Ms),
    [`a second, ${ACCOUNTS} at once`]: round(rate[name], 0),
  });
  return {
    figures: { floor: row('floor'), 'order over REST': row('rest'), 'order over MCP': row('mcp') },
    targets: {
      'median order / floor': atMost(latency.rest.medianMs / latency.floor.medianMs, 4.5),
      'p99 order / floor': atMost(latency.rest.p99Ms / latency.floor.p99Ms, 4),
      'orders a second / floor': atLeast(rate.rest / rate.floor, 0.45),
      'SQL statements for a lone order': atMost(statements, 5),
      'median over MCP / over REST': atMost(latency.mcp.medianMs / latency.rest.medianMs, 1.1),
      [`idle gateway with ${ACCOUNTS} accounts, MB`]: atMost(idleMb, 250),
    },
  };
}

/** By MariaDB's own count. It is the median, since background work falls into a few of the orders. */
async function statementsOfLoneOrder(stack, rest) {
  const connection = await createConnection(stack.env.DATABASE_URL);
  const questions = async () => Number((await connection.query("SHOW GLOBAL STATUS LIKE 'Questions'"))[0][0].Value);
  const counts = [];
  while (counts.length < 101) {
    const before = await questions();
    await rest(0);
    // The server counts the question itself too.
    counts.push((await questions()) - before - 1);
  }
  await connection.end();
  return percentile(counts, 0.5);
}

/** `rest` and `mcp` take the index of an account. An answer that is not a fill ends the run. */
export async function orderCalls(stack, accounts) {
  const authorization = `Bearer ${stack.key}`;
  const sends = async () => (await Promise.all(accounts.map((account) => account.sends()))).reduce((a, b) => a + b);
  let placed = await sends();
  const expectFill = (body) => {
    if (body?.state !== 'completed') throw new Error(`An order did not fill: ${JSON.stringify(body)}`);
    placed++;
  };
  return {
    async rest(index) {
      const url = `${stack.url}/v1/accounts/${accounts[index].id}/orders`;
      expectFill(await post(url, { authorization, 'idempotency-key': randomUUID() }, ORDER));
    },
    async mcp(index) {
      const params = {
        name: 'place_order',
        arguments: { account: accounts[index].id, idempotency_key: randomUUID(), ...ORDER },
      };
      const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
      expectFill((await post(`${stack.url}/mcp`, { authorization }, call)).result?.structuredContent.body);
    },
    async expectEachSentOnce() {
      const seen = await sends();
      if (seen !== placed) throw new Error(`${placed} orders were placed, but the brokers saw ${seen}.`);
    },
  };
}
