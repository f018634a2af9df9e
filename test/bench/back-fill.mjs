/** Orders while a long history is being recorded, against the same orders while none is. */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { bodyOf } from '../support/client.mjs';
import { eventually } from '../support/eventually.mjs';
import { writeBooks } from '../support/past-trades.mjs';
import { atMost, cpuS, percentile, round } from './measure.mjs';
import { orderCalls } from './orders.mjs';

const RECORD_TABLES = ['fills', 'trades', 'result_days', 'account_records'];
const ROUNDS = 3;
/** Without a pause, recording the orders themselves would be as much work as a back-fill. */
const RUN = { orders: 300, pauseMs: 20 };
/** Far enough apart for a back-fill to be going again, and unevenly, so as not to fall into step with its pages. */
const LONE = { orders: 15, pauseMs: 1100, spreadMs: 600 };
const ALONE_MS = 5000;
const PATIENCE = { timeoutMs: 900_000, intervalMs: 0 };

/** Leaves the accounts stopped and without a record, as accounts that have traded for long before they were added. */
export async function givePaperHistories(stack, histories) {
  for (const [account] of histories) await stop(account);
  await stack.host.stop();
  for (const [{ id }, history] of histories) {
    const settings = { balance: 1e9, margin_mode: 'hedging', leverage: 100 };
    const [{ login }] = await stack.sql('SELECT login FROM accounts WHERE id = ?', [id]);
    const held = ['held', [{ symbol: 'EURUSD', bid: 1.1, ask: 1.1001 }]];
    const path = join(stack.dataDir, 'host', 'paper', `${id}.jsonl`);
    writeBooks(path, { login: String(login), settings }, { entries: [...history.entries, held] });
    for (const table of RECORD_TABLES) await stack.sql(`DELETE FROM ${table} WHERE account_id = ?`, [id]);
  }
  await stack.host.start();
}

/**
 * Stopping `long` is what holds its back-fill, so `twin` takes its orders meanwhile. The two take turns, and every
 * second order goes to `other`. All three end stopped, but for `long` on paper.
 */
export async function backFill(stack, driver, { long, twin, other }, history) {
  await stop(long);
  await Promise.all([start(twin), start(other)]);
  const calls = new Map();
  calls.set(twin, await orderCalls(stack, [twin, other]));
  await timeOrders(calls.get(twin), { orders: 400, pauseMs: 0 });
  const lone = { without: await timeOrders(calls.get(twin), LONE) };

  const [during, without] = [[], []];
  for (let turn = 0; turn < ROUNDS; turn++) {
    await start(twin);
    await timeOrders(calls.get(twin), { orders: 20, pauseMs: 0 });
    without.push(...(await timeOrders(calls.get(twin), RUN)));
    await stop(twin);

    const fills = await recordedFills(stack, long);
    await start(long);
    if (turn === 0) calls.set(long, await orderCalls(stack, [long, other]));
    await eventually(async () => {
      await timeOrders(calls.get(long), { orders: 2, pauseMs: 100 });
      if ((await recordedFills(stack, long)) === fills) throw new Error('The back-fill has not begun.');
    });
    during.push(...(await whileBackFilling(stack, long, () => timeOrders(calls.get(long), RUN))));
    if (turn < ROUNDS - 1) await stop(long);
  }
  lone.during = await whileBackFilling(stack, long, () => timeOrders(calls.get(long), LONE));
  await sleep(LONE.pauseMs);
  const alone = await timePerFill(stack, long, () => whileBackFilling(stack, long, () => sleep(ALONE_MS)));
  const asked = await timePerFill(stack, long, () => askUntilRecorded(stack, long));
  await expectToAddUp(stack, long, history);
  for (const account of driver === 'paper' ? [other] : [other, long]) await stop(account);

  const result = { figures: {}, targets: {} };
  const compare = (name, [duringMs, withoutMs], limits) => {
    result.figures[name] = {};
    for (const [measure, [share, limit]] of Object.entries(limits)) {
      const [a, b] = [percentile(duringMs, share), percentile(withoutMs, share)];
      Object.assign(result.figures[name], { [`${measure} ms`]: round(a), [`${measure} without`]: round(b) });
      if (limit) result.targets[`${name}, ${measure} / without a back-fill`] = atMost(a / b, limit);
    }
  };
  for (const [index, name] of ['its own order', 'another order'].entries()) {
    const own = [during, without].map((timesMs) => timesMs.filter((_, n) => n % 2 === index));
    compare(`${driver}, ${name}`, own, { median: [0.5, 1.2], p99: [0.99, 1.5] });
  }
  compare(`${driver}, a lone order`, [lone.during, lone.without], { median: [0.5, 1.2], p99: [0.99] });
  const fills = 2 * history.trades.length;
  for (const [name, perFill] of Object.entries({ 'left alone': alone, 'asked for': asked })) {
    result.figures[`${driver}, back-fill of ${history.trades.length} trades, ${name}`] = {
      seconds: round(fills * perFill.seconds, 0),
      'gateway cpu s': round(fills * perFill.cpuS, 0),
    };
  }
  return result;
}

/** The two accounts take turns. */
async function timeOrders({ rest }, { orders, pauseMs, spreadMs = 0 }) {
  const timesMs = [];
  for (let n = 0; n < orders; n++) {
    if (pauseMs > 0) await sleep(pauseMs + (spreadMs * n) / orders);
    const startedMs = performance.now();
    await rest(n % 2);
    timesMs.push(performance.now() - startedMs);
  }
  return timesMs;
}

/** Read from the table, since a question through the API would itself read some of the history. */
async function progressOf(stack, { id }) {
  const [row] = await stack.sql(
    `SELECT (SELECT SUM(fill_count) FROM result_days WHERE account_id = ?) AS fills,
      (SELECT complete FROM account_records WHERE account_id = ?) AS complete`,
    [id, id],
  );
  return { fills: Number(row.fills), isComplete: row.complete === 1 };
}

const recordedFills = async (stack, account) => (await progressOf(stack, account)).fills;

async function whileBackFilling(stack, account, work) {
  const before = await progressOf(stack, account);
  const result = await work();
  const after = await progressOf(stack, account);
  if (after.fills === before.fills) throw new Error('The back-fill stood still while orders were timed.');
  if (after.isComplete) throw new Error('The back-fill ended while orders were timed.');
  return result;
}

/** The seconds that each fill takes, and those of the gateway's processor time. */
async function timePerFill(stack, account, work) {
  const { pid } = stack.gateway;
  const [before, startedMs, startedS] = [await recordedFills(stack, account), performance.now(), cpuS(pid)];
  await work();
  const [seconds, usedS] = [(performance.now() - startedMs) / 1000, cpuS(pid) - startedS];
  const fills = (await recordedFills(stack, account)) - before;
  return { seconds: seconds / fills, cpuS: usedS / fills };
}

/** Each question reads some more of the history, and does not rest. */
export function askUntilRecorded(stack, { id }) {
  return eventually(async () => {
    const { gaps } = await bodyOf(stack.api.get(`/v1/trades?account=${id}&limit=1`));
    if (gaps) throw new Error(`The back-fill has not ended: ${JSON.stringify(gaps)}`);
  }, PATIENCE);
}

/** The timed orders are open and have cost nothing, so the balance is the history's. */
async function expectToAddUp(stack, account, { trades, balance }) {
  const { net, transfers, gaps, ...report } = await bodyOf(
    stack.api.get(`/v1/performance?account=${account.id}&from=0`),
  );
  const [{ open }] = await stack.sql('SELECT COUNT(*) AS open FROM trades WHERE account_id = ? AND closed_at IS NULL', [
    account.id,
  ]);
  const found = { closed: report.trades, open: Number(open), balance: round(net + transfers), gaps };
  const expected = { closed: trades.length, open: await account.sends(), balance };
  if (JSON.stringify(found) !== JSON.stringify(expected))
    throw new Error(`The record has ${JSON.stringify(found)}, and the broker ${JSON.stringify(expected)}.`);
}

async function moveTo(account, action, wanted) {
  await bodyOf(account.post(action));
  const hasArrived = async () => {
    const { status } = await bodyOf(account.get('/status'));
    if (status !== wanted) throw new Error(`The account is ${status}, not ${wanted}.`);
  };
  await eventually(hasArrived, { timeoutMs: 60_000 });
}

export const start = (account) => eventually(() => moveTo(account, '/start', 'connected'), { timeoutMs: 60_000 });
const stop = (account) => moveTo(account, '/stop', 'stopped');
