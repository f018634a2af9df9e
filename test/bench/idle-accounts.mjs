/** What accounts that do nothing cost, and whether they slow one that trades. */
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { nameKeyOf } from '../../dist/accounts/unique-names.js';
import { newId } from '../../dist/platform/ids.js';
import { bodyOf } from '../support/client.mjs';
import { eventually } from '../support/eventually.mjs';
import { atMost, cpuS, latencies, residentMb, round } from './measure.mjs';
import { orderCalls } from './orders.mjs';
import { mariaDbPid, statementCount } from './processes.mjs';

const [FEW, MANY] = [10, 10_000];
/** Longer than a minute, which is how often hosts report equity. */
const IDLE_S = 62;
/** Longer than the wait between a terminal's connecting and the check of its record. */
const QUIET = { forS: 4, queries: 100 };
const PATIENCE = { timeoutMs: 180_000 };

export async function idleAccounts({ stack, floor, paperAccounts }) {
  const { rest } = await orderCalls(stack, await paperAccounts(FEW));
  const measure = () => latencies({ floor, rest }, { blocks: 5, blockSize: 100 });
  await latencies({ floor, rest }, { blocks: 1, blockSize: 1500 });
  const few = await measure();

  // Their prices move, as those of real accounts do.
  const [model] = await paperAccounts(1, { prices: {} });
  // Asking for its trades has its first deposit recorded.
  await bodyOf(stack.api.get(`/v1/trades?account=${model.id}`));
  await stack.host.stop();
  await storeCopies(stack, model, MANY - FEW - 1);
  const opening = await costOf(stack, async () => {
    await stack.host.start();
    await untilQuiet(stack);
  });
  await expectConnected(stack, MANY);
  const many = await measure();

  // A gateway that starts runs every recurring task, the hourly ones too.
  await stack.gateway.stop();
  const start = await costOf(stack, async () => {
    await stack.gateway.start();
    await stack.ready();
    await untilQuiet(stack);
  });
  const idle = await costOf(stack, () => sleep(IDLE_S * 1000));
  await expectConnected(stack, MANY);

  const coresOver = (...costs) => sum(costs.map(({ cpu }) => cpu.gateway)) / sum(costs.map(({ seconds }) => seconds));
  const orderRatio = many.rest.medianMs / many.floor.medianMs / (few.rest.medianMs / few.floor.medianMs);
  const orderRow = (run) => ({ 'floor, ms': round(run.floor.medianMs), 'order, ms': round(run.rest.medianMs) });
  console.table({ [`${FEW} accounts`]: orderRow(few), [`${MANY} accounts`]: orderRow(many) });
  return {
    figures: { "the host's start": rowOf(opening), "the gateway's start": rowOf(start), idle: rowOf(idle) },
    targets: {
      [`gateway with ${MANY} idle accounts, MB`]: atMost(idle.mb.gateway, 500),
      'the same during either start, MB': atMost(Math.max(opening.mb.gateway, start.mb.gateway), 500),
      [`gateway with ${MANY} idle accounts, cores`]: atMost(coresOver(idle), 0.25),
      'the same with its start and every recurring task, cores': atMost(coresOver(start, idle), 0.25),
      [`order with ${MANY} accounts / with ${FEW}`]: atMost(orderRatio, 1.2),
    },
  };
}

/** Copies an account's rows and paper books, which is quicker than a call for each. Its host must be stopped. */
export async function storeCopies(stack, model, count) {
  const ids = Array.from({ length: count }, () => newId('acc'));
  const copyRows = async (table, owner, changesFor = () => ({})) => {
    for (const row of await stack.sql('SELECT * FROM ?? WHERE ?? = ?', [table, owner, model.id])) {
      const copies = ids.map((id) => Object.values({ ...row, [owner]: id, ...changesFor(id) }).map(asStored));
      await stack.sql('INSERT INTO ?? (??) VALUES ?', [table, Object.keys(row), copies]);
    }
  };
  for (const table of ['account_records', 'fills', 'result_days']) await copyRows(table, 'account_id');
  await copyRows('accounts', 'id', (id) => ({ name: `Copy ${id}`, name_key: nameKeyOf(`Copy ${id}`) }));
  const booksOf = (id) => join(stack.dataDir, 'host', 'paper', `${id}.jsonl`);
  for (const id of ids) copyFileSync(booksOf(model.id), booksOf(id));
}

/** The driver parses a JSON column. */
const asStored = (value) => (Array.isArray(value) || value?.constructor === Object ? JSON.stringify(value) : value);

/** Waits until the gateway has checked each account's trade record, which it does when a terminal connects. */
export function untilQuiet(stack) {
  return eventually(async () => {
    const before = await statementCount(stack);
    await sleep(QUIET.forS * 1000);
    const queries = (await statementCount(stack)) - before;
    if (queries > QUIET.queries) throw new Error(`The gateway still made ${queries} queries in ${QUIET.forS} s.`);
  }, PATIENCE);
}

/** The figures mean nothing unless every terminal is running. */
async function expectConnected(stack, count) {
  const [{ accounts }] = (await stack.cli('hosts', 'list', '--json')).json;
  if (accounts.connected !== count) throw new Error(`Of ${count} accounts, ${accounts.connected} are connected.`);
}

/** Each process's processor time over `work`, and the most memory that it had at any second. */
export async function costOf(stack, work) {
  const mariaDb = { pid: await mariaDbPid(stack), running: true };
  const processes = Object.entries({ gateway: stack.gateway, host: stack.host, MariaDB: mariaDb });
  const each = (read) =>
    Object.fromEntries(processes.map(([name, { pid, running }]) => [name, running ? read(pid, name) : 0]));

  const [queriesBefore, cpuBefore, startedMs] = [await statementCount(stack), each(cpuS), performance.now()];
  let mb = each(residentMb);
  const sampling = setInterval(() => (mb = each((pid, name) => Math.max(mb[name], residentMb(pid)))), 1000);
  await work().finally(() => clearInterval(sampling));
  return {
    seconds: (performance.now() - startedMs) / 1000,
    cpu: each((pid, name) => cpuS(pid) - cpuBefore[name]),
    mb,
    queries: (await statementCount(stack)) - queriesBefore,
  };
}

export function rowOf({ seconds, cpu, mb, queries }) {
  const columns = Object.keys(cpu).flatMap((name) => [
    [`${name}, cores`, round(cpu[name] / seconds, 3)],
    [`${name}, MB`, round(mb[name], 0)],
  ]);
  return { seconds: round(seconds, 0), ...Object.fromEntries(columns), queries };
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
